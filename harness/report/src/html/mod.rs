//! The HTML views. Each page holds its own style and script, so it works alone and offline.

mod index;
mod page;
mod pipeline;
mod side_by_side;

pub(super) use index::Index;
pub(super) use page::page;

const BASE_CSS: &str = include_str!("../../assets/base.css");
const BASE_JS: &str = include_str!("../../assets/base.js");
const INDEX_CSS: &str = include_str!("../../assets/index.css");
const INDEX_JS: &str = include_str!("../../assets/index.js");
const PAGE_CSS: &str = include_str!("../../assets/page.css");
const PIPELINE_CSS: &str = include_str!("../../assets/pipeline.css");

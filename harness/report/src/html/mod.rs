//! The HTML views. Each page holds its own style and script, so it works alone and offline.

mod column;
mod index;
mod markup;
mod overview;
mod page;
mod pipeline;
mod side_by_side;
mod walk;

pub(super) use index::Index;
pub(super) use page::page;
pub(super) use walk::Walk;

const BASE_CSS: &str = include_str!("../../assets/base.css");
const BASE_JS: &str = include_str!("../../assets/base.js");
const COLUMNS_JS: &str = include_str!("../../assets/columns.js");
const COPY_JS: &str = include_str!("../../assets/copy.js");
const INDEX_CSS: &str = include_str!("../../assets/index.css");
const INDEX_JS: &str = include_str!("../../assets/index.js");
const PAGE_CSS: &str = include_str!("../../assets/page.css");
const PAGE_JS: &str = include_str!("../../assets/page.js");
const PIPELINE_CSS: &str = include_str!("../../assets/pipeline.css");

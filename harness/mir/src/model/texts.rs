//! Pieces of MIR that are carried along but never looked into, such as symbols and metadata.

use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Within one function, equal handles mean equal text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Text(u32);

#[derive(Clone, Debug, Default)]
pub(crate) struct Texts {
    texts: Vec<Arc<str>>,
    handles: FxHashMap<Arc<str>, Text>,
}

impl Texts {
    pub(crate) fn intern(&mut self, text: &str) -> Text {
        if let Some(&known) = self.handles.get(text) {
            return known;
        }
        let (handle, text) = (Text(self.texts.len() as u32), Arc::from(text));
        self.texts.push(Arc::clone(&text));
        self.handles.insert(text, handle);
        handle
    }

    pub(crate) fn get(&self, text: Text) -> &str {
        &self.texts[text.0 as usize]
    }
}

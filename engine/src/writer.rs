//! What the engine needs of mT5.

use rustc_hash::FxHashSet;
use tagweave_events::tag_key;

/// Something that writes hashtags for texts.
pub trait TagWriter: Send + Sync {
    /// The tags for each text, without `#`, or `None` if they cannot be had in time for a request.
    fn write(&self, texts: &[&str]) -> Option<Vec<Vec<String>>>;

    /// The same with no deadline, for a rebuild.
    fn write_patiently(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
        self.write(texts)
    }
}

/// One list from those of several texts: everyone's first tag, then everyone's second, each tag once.
pub fn merged(lists: Vec<Vec<String>>) -> Vec<String> {
    let mut placed: Vec<_> = lists.into_iter().flat_map(|tags| tags.into_iter().enumerate()).collect();
    placed.sort_by_key(|(place, _)| *place);
    let mut seen = FxHashSet::default();
    placed.into_iter().map(|(_, tag)| tag).filter(|tag| seen.insert(tag_key(tag))).collect()
}

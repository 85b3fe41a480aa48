//! Hashtags: finding them, and telling when two spellings are one tag.

use icu_casemap::CaseMapperBorrowed;
use icu_normalizer::ComposingNormalizerBorrowed;

use super::class::HASH_SIGNS;
use crate::{MAX_TAG_BYTES, MAX_TAGS_PER_POST, Post, TokenKind, tokens};

/// A tag's identity: its NFKC, case-folded form, without a leading `#` or variation selectors.
///
/// ```
/// use tagweave_events::tag_key;
///
/// assert_eq!(tag_key("#Straße"), tag_key("STRASSE"));
/// assert_ne!(tag_key("schön"), tag_key("schon"));
/// ```
pub fn tag_key(spelling: &str) -> String {
    if spelling.is_ascii() {
        return spelling.trim_start_matches('#').to_ascii_lowercase();
    }
    let nfkc = ComposingNormalizerBorrowed::new_nfkc();
    // Selectors go first, because one between a letter and its accent keeps them from composing.
    let plain = spelling.replace(|c| matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}'), "");
    let composed = nfkc.normalize(&plain);
    // Folding can leave a string that is no longer normalised.
    without_sign(&nfkc.normalize(&CaseMapperBorrowed::new().fold_string(&composed))).to_owned()
}

pub(crate) fn without_sign(tag: &str) -> &str {
    tag.trim_start_matches(HASH_SIGNS)
}

/// The hashtags in a text, as they are spelled there and without `#`.
///
/// ```
/// let text = "#3dprint, we are #1 https://example.org/#top";
/// assert!(tagweave_events::hashtags(text).eq(["3dprint"]));
/// ```
pub fn hashtags(text: &str) -> impl Iterator<Item = &str> {
    let has_sign = text.contains('#') || text.contains("＃");
    tokens(if has_sign { text } else { "" }).filter(|token| token.kind == TokenKind::Hashtag).map(|token| token.text)
}

impl Post {
    /// The post's tags, from the platform's list or else from the text.
    ///
    /// Each identity appears once, in its first spelling. Tags beyond the limits are left out, and
    /// so are those with a control character, since a tag is shown to others.
    pub fn tag_spellings(&self) -> Vec<&str> {
        match &self.tags {
            Some(tags) => distinct(tags.iter().map(|tag| without_sign(tag))),
            None => distinct(hashtags(&self.text)),
        }
    }
}

fn distinct<'a>(spellings: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = Vec::new();
    let is_new = |spelling: &&str| {
        let key = tag_key(spelling);
        let new = !key.is_empty() && !seen.contains(&key);
        if new {
            seen.push(key);
        }
        new
    };
    spellings
        .filter(|spelling| spelling.len() <= MAX_TAG_BYTES && !spelling.contains(char::is_control))
        .filter(is_new)
        .take(MAX_TAGS_PER_POST)
        .collect()
}

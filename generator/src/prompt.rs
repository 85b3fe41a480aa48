//! The model card's task format: from a post to tokens, and from tokens back to tags.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use tagweave_events::tag_key;
use tokenizers::{Tokenizer, TruncationParams};

use crate::error::{Error, Result};

const PROMPT: &str = "Generate relevant hashtags for the following social media post:\n\n";

/// The card's limit on a prompt, in tokens, the end token included.
const MAX_SOURCE_TOKENS: usize = 192;

/// Characters of a post that reach the tokenizer. At over 40 a token this is far more than the
/// model reads, and it spares tokenizing the rest of a very long post.
const MAX_POST_CHARS: usize = 8192;

/// The card's `#[\w\u0080-\uFFFF]+`, with Python's meaning of `\w`.
static HASHTAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"#[_\p{L}\p{N}\u0080-\uFFFF]+").expect("the pattern is valid"));

/// The post as the model reads it: no hashtags, and single spaces between words.
pub(crate) fn clean(text: &str) -> String {
    // Python's `\s` also matches the four ASCII separators.
    let is_space = |c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c);
    let text = HASHTAG.replace_all(text, " ");
    text.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The tags in the model's output, without `#`.
pub(crate) fn parse_tags(decoded: &str) -> Vec<String> {
    distinct(HASHTAG.find_iter(decoded).map(|tag| tag.as_str().trim_start_matches('#')))
}

/// The first spelling of each tag, in order.
pub(crate) fn distinct<'a>(tags: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::new();
    tags.into_iter().filter(|tag| seen.insert(tag_key(tag))).map(str::to_owned).collect()
}

/// A checkpoint's tokenizer, set up as the card uses it.
pub(crate) struct Vocabulary(Tokenizer);

impl Vocabulary {
    /// Reads `tokenizer.json`, for a model that knows `size` tokens.
    pub(crate) fn open(path: &Path, size: usize) -> Result<Self> {
        let broken = |cause| Error::checkpoint(path, format!("not a usable tokenizer: {cause}"));
        let mut tokenizer = Tokenizer::from_file(path).map_err(broken)?;
        let limit = TruncationParams { max_length: MAX_SOURCE_TOKENS, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(limit)).map_err(broken)?;
        let pieces = tokenizer.get_vocab_size(false);
        if pieces > size {
            let cause = format!("it has {pieces} tokens, but the model knows only {size}");
            return Err(Error::checkpoint(path, cause));
        }
        Ok(Self(tokenizer))
    }

    /// The tokens of the prompt for a post.
    pub(crate) fn prompt(&self, text: &str) -> Result<Vec<u32>> {
        let prompt: String = PROMPT.chars().chain(clean(text).chars().take(MAX_POST_CHARS)).collect();
        // Without the trim, an empty post gains a token for the prompt's line breaks.
        self.encode(prompt.trim_end())
    }

    pub(crate) fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.0.encode_fast(text, true).map_err(Error::compute)?.get_ids().to_vec())
    }

    pub(crate) fn decode(&self, tokens: &[u32]) -> Result<String> {
        self.0.decode(tokens, true).map_err(Error::compute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_removes_hashtags_and_keeps_links_mentions_and_emoji() {
        let text = " #Sunset over\tLisbon#pt, @ana\x1f🐶 https://example.com #花見\n";
        assert_eq!(clean(text), "over Lisbon , @ana 🐶 https://example.com");
    }

    #[test]
    fn tags_keep_their_order_and_first_spelling() {
        assert_eq!(parse_tags("#Rust and #Straße #rust#ai # #STRASSE"), ["Rust", "Straße", "ai"]);
    }
}

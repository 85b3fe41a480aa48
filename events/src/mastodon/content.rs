//! A status's plain text, and its tags as the author spelled them.

use icu_normalizer::DecomposingNormalizerBorrowed;
use rustc_hash::FxHashSet;

use crate::text::without_sign;
use crate::{hashtags, tag_key};

/// The text of a status's HTML.
///
/// Mastodon splits tags and links over several elements, so only blocks and breaks part words.
pub(super) fn plain_text(html: &str) -> String {
    const BLOCKS: [&str; 12] = ["p", "br", "div", "li", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"];
    let mut text = String::with_capacity(html.len());
    let mut rest = html;
    while let Some((before, after)) = rest.split_once('<') {
        html_escape::decode_html_entities_to_string(before, &mut text);
        let (element, after) = after.split_once('>').unwrap_or_default();
        let name = element.trim_start_matches('/').split([' ', '/']).next().unwrap_or_default();
        rest = after;
        if name == "p" && element.contains("quote-inline") {
            // The link to a quoted post is there for old apps, and the author did not write it.
            rest = after.split_once("</p>").unwrap_or_default().1;
        } else if BLOCKS.contains(&name) && !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
    }
    html_escape::decode_html_entities_to_string(rest, &mut text);
    text.truncate(text.trim_end().len());
    text
}

/// The server's list of tags, each in the spellings that the text has for it.
pub(super) fn spelled_tags<'a>(names: impl Iterator<Item = &'a str>, text: &str) -> Vec<String> {
    let listed: Vec<_> = names.map(|name| (without_sign(name), outline(name))).collect();
    if listed.is_empty() {
        return Vec::new();
    }
    let outlines: FxHashSet<_> = listed.iter().map(|(_, outline)| outline).collect();
    let written = hashtags(text).map(|spelling| (spelling, outline(spelling)));
    let written: Vec<_> = written.filter(|(_, outline)| outlines.contains(outline)).collect();
    let found: FxHashSet<_> = written.iter().map(|(_, outline)| outline).collect();
    let unwritten = listed.iter().filter(|(_, outline)| !found.contains(outline));
    let mut seen = FxHashSet::default();
    let spellings = written.iter().chain(unwritten).map(|&(spelling, _)| spelling);
    spellings.filter(|spelling| !spelling.is_empty() && seen.insert(tag_key(spelling))).map(Into::into).collect()
}

/// What a spelling shares with Mastodon's name for it, which has lost case, accents and strokes.
fn outline(tag: &str) -> String {
    let key = tag_key(tag);
    let letters = DecomposingNormalizerBorrowed::new_nfd().normalize_iter(key.chars());
    let unstroked = |letter| match letter {
        'ð' | 'đ' => 'd',
        'ħ' => 'h',
        'ı' => 'i',
        'ĸ' => 'k',
        'ł' => 'l',
        'ŋ' => 'n',
        'ø' => 'o',
        'ŧ' => 't',
        other => other,
    };
    letters.filter(|&c| c.is_alphanumeric() || c == '_').map(unstroked).collect()
}

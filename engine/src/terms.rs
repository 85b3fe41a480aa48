//! The terms that a text is matched by. Posts and drafts go through the same steps.

use tagweave_events::{Language, Token, TokenKind, is_stop_word, stem, tag_key};

/// The most tokens read from one text, which bounds the work for a very long post.
pub const MAX_TOKENS: usize = 400;

/// Joins the two sides of a slot. No token holds it.
const SLOT_JOINT: char = '\u{1f}';

/// The stem of a word, unless it is a stop word.
pub fn word_term(word: &str, language: Language) -> Option<String> {
    let folded = tag_key(word);
    (!folded.is_empty() && !is_stop_word(&folded, language)).then(|| stem(&folded, language).into_owned())
}

/// The term for a token that is neither a word nor a hashtag. Plain punctuation has none.
pub fn sign_term(token: &Token) -> Option<String> {
    match token.kind {
        TokenKind::Mention => Some(format!("@{}", tag_key(token.text))),
        TokenKind::Cashtag => Some(tag_key(token.text)),
        TokenKind::Url => Some(token.text.to_owned()),
        TokenKind::Symbol => token.text.chars().any(|c| c >= '\u{2190}').then(|| token.text.to_owned()),
        TokenKind::Word | TokenKind::Hashtag => None,
    }
}

/// Whether a term is a word, and so fit to describe a topic.
pub fn is_word(term: &str) -> bool {
    term.chars().all(char::is_alphabetic) && term.len() >= 3 || term.starts_with('$')
}

/// The term for the gap between two tokens, where `None` is an end of the text. People put a tag in the same
/// place again and again ("Happy … !"), so a draft that has the two sides of such a slot calls for that tag.
pub fn slot_term(before: Option<&Token>, after: Option<&Token>) -> String {
    let side = |token: Option<&Token>| match token {
        Some(Token { kind: TokenKind::Url, .. }) => "://".to_owned(),
        Some(token) => token.text.to_lowercase(),
        None => String::new(),
    };
    format!("{}{SLOT_JOINT}{}", side(before), side(after))
}

/// The words of a tag, as its capitals, digits and underscores mark them: `NASAMoon_2027` is NASA, Moon, 2027.
pub fn pieces(spelling: &str) -> impl Iterator<Item = &str> {
    spelling.split('_').flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let mut letters = rest.char_indices().peekable();
            let mut previous = letters.next()?.1;
            let mut end = rest.len();
            while let Some((at, letter)) = letters.next() {
                let starts_word = letter.is_uppercase()
                    && (!previous.is_uppercase() || letters.peek().is_some_and(|(_, next)| next.is_lowercase()));
                if starts_word || letter.is_numeric() != previous.is_numeric() {
                    end = at;
                    break;
                }
                previous = letter;
            }
            let piece;
            (piece, rest) = rest.split_at(end);
            Some(piece)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_splits_into_its_words() {
        assert_eq!(pieces("NASAMoon_2027").collect::<Vec<_>>(), ["NASA", "Moon", "2027"]);
        assert_eq!(pieces("btw21ÜberAll").collect::<Vec<_>>(), ["btw", "21", "Über", "All"]);
        assert_eq!(pieces("カフェ").collect::<Vec<_>>(), ["カフェ"]);
    }
}

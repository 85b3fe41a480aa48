//! A draft, read the way posts are.

use tagweave_events::{Language, Token, TokenKind, is_stop_word, tag_key, tokens};

use super::Ask;
use crate::ids::{TagId, TermId};
use crate::terms::{MAX_TOKENS, pieces, sign_term, slot_term, word_term};

/// The latest posts, the user's and everyone's, whose languages a draft may be in.
const LANGUAGE_HINTS: usize = 20;

pub struct Draft<'a> {
    /// Its tokens, less the hashtags, each with its folded form.
    pub tokens: Vec<(Token<'a>, String)>,
    pub language: Language,
    /// Its distinct terms. `None` is one that no post has.
    pub terms: Vec<Option<TermId>>,
    /// The slots between its tokens that some post has put a tag in.
    pub slots: Vec<TermId>,
    /// The known tags that it has already.
    pub tags: Vec<TagId>,
}

impl<'a> Draft<'a> {
    pub fn read(ask: &Ask, text: &'a str) -> Self {
        let (tags, rest): (Vec<Token>, Vec<Token>) =
            tokens(text).take(MAX_TOKENS).partition(|token| token.kind == TokenKind::Hashtag);
        let tokens: Vec<_> = rest.into_iter().map(|token| (token, tag_key(token.text))).collect();
        let language = language_of(ask, &tokens);

        let words = tokens.iter().map(|(token, _)| match token.kind {
            TokenKind::Word => word_term(token.text, language),
            _ => sign_term(token),
        });
        let inside_tags = tags.iter().flat_map(|tag| pieces(tag.text)).map(|piece| word_term(piece, language));
        let mut names: Vec<String> = words.chain(inside_tags).flatten().collect();
        names.sort_unstable();
        names.dedup();

        let token = |at: usize| tokens.get(at).map(|(token, _)| token);
        let gaps = (0..=tokens.len()).map(|at| slot_term(at.checked_sub(1).and_then(token), token(at)));
        let mut slots: Vec<TermId> = Vec::new();
        for slot in gaps.filter_map(|slot| ask.ledger.terms.get(&slot)) {
            if !ask.index.postings[slot].newest.is_empty() && !slots.contains(&slot) {
                slots.push(slot);
            }
        }
        let terms = names.iter().map(|name| ask.ledger.terms.get(name)).collect();
        let tags = tags.iter().filter_map(|tag| ask.ledger.tag(tag.text)).filter(|&tag| ask.knows(tag)).collect();
        Self { tokens, language, terms, slots, tags }
    }
}

/// Of the languages in use around the user, the one whose stop words the draft has most of.
fn language_of(ask: &Ask, tokens: &[(Token, String)]) -> Language {
    let own = ask.own_posts().take(LANGUAGE_HINTS).map(|(_, card)| card.language);
    let others = ask.latest(None).take(LANGUAGE_HINTS).map(|(_, card)| card.language);
    let hints: Vec<Language> = ask.language.into_iter().chain(own).chain(others).collect();
    let mut languages = hints.clone();
    languages.sort_unstable();
    languages.dedup();
    let evidence = |&language: &Language| {
        let stop_words = tokens.iter().filter(|(_, folded)| is_stop_word(folded, language)).count();
        let share = hints.iter().filter(|&&hint| hint == language).count();
        (Some(language) == ask.language, stop_words * LANGUAGE_HINTS / 2 + share)
    };
    languages.into_iter().max_by_key(evidence).unwrap_or_default()
}

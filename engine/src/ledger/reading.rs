//! Reads a post's tags and terms from its text.

use hashbrown::HashMap;
use tagweave_events::{Language, Post, Token, TokenKind, tag_key, tokens};

use super::content::Counts;
use super::{Content, Ledger, Written};
use crate::ids::TermId;
use crate::packed::Names;
use crate::terms::{MAX_TOKENS, pieces, sign_term, slot_term, word_term};

/// The most terms of one kind kept for a post.
const MAX_TERMS: usize = 120;

/// The tags of a post that are looked for in its text.
const ECHOED_TAGS: usize = 16;

/// Words remembered with their stems before the memo starts again.
const MAX_MEMO: usize = 500_000;

/// Stemming is the slow step of reading a post, and words repeat.
#[derive(Default)]
pub(super) struct StemMemo(HashMap<Language, HashMap<Box<str>, Option<TermId>>>);

impl Clone for StemMemo {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl StemMemo {
    fn term(&mut self, word: &str, language: Language, terms: &mut Names<TermId>) -> Option<TermId> {
        let known = self.0.entry(language).or_default();
        known.get(word).copied().unwrap_or_else(|| {
            if known.len() >= MAX_MEMO {
                known.clear();
            }
            let term = word_term(word, language).map(|term| terms.intern(&term));
            known.insert(word.into(), term);
            term
        })
    }
}

impl Ledger {
    pub(super) fn read_content(&mut self, post: &Post, text: &str, language: Language) -> Content {
        let spellings = post.tag_spellings();
        let tokens: Vec<Token> = tokens(text).take(MAX_TOKENS).collect();
        let spells = |name: &str| {
            let same = |token: &Token| token.text.trim_start_matches('$').eq_ignore_ascii_case(name);
            tokens.iter().any(|token| token.kind != TokenKind::Hashtag && same(token))
        };
        let tags: Vec<_> = (spellings.iter().enumerate())
            .map(|(place, name)| Written {
                tag: self.tags.intern(&tag_key(name)),
                spelling: self.spellings.intern(name),
                word: self.stems.term(name, language, &mut self.terms),
                echoed: place < ECHOED_TAGS && spells(name),
            })
            .collect();
        let (names, stems) = (&mut self.terms, &mut self.stems);

        let mentioned: Vec<String> = match &post.mentions {
            Some(ids) => ids.iter().map(|id| format!("={id}")).collect(),
            None => tokens.iter().filter(|token| token.kind == TokenKind::Mention).filter_map(sign_term).collect(),
        };
        let (mut contacts, mut terms) = (Vec::new(), Vec::new());
        let contact_count = add_new(&mut contacts, mentioned.iter().map(|term| names.intern(term)));
        let words = tokens.iter().filter_map(|token| match token.kind {
            TokenKind::Word => stems.term(token.text, language, names),
            _ => sign_term(token).map(|term| names.intern(&term)),
        });
        let words = add_new(&mut terms, words);
        // A post that is not public has no text, and keeps no terms at all.
        let inside_tags = spellings.iter().filter(|_| !tokens.is_empty()).flat_map(|name| pieces(name));
        let pieces = add_new(&mut terms, inside_tags.filter_map(|piece| stems.term(piece, language, names)));
        let slots = add_new(&mut terms, slots(&tokens).map(|term| names.intern(&term)));

        let counts = Counts { tags: tags.len() as u8, contacts: contact_count, words, pieces, slots };
        Content::store(&mut self.contents, counts, tags.into_iter(), contacts.into_iter().chain(terms))
    }
}

/// The slot of each run of hashtags.
fn slots<'a>(tokens: &'a [Token]) -> impl Iterator<Item = String> + 'a {
    let is_tag = |token: &&Token| token.kind == TokenKind::Hashtag;
    tokens.iter().enumerate().filter(move |(_, token)| is_tag(token)).filter_map(move |(at, _)| {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let starts_run = !before.is_some_and(|token| is_tag(&token));
        starts_run.then(|| slot_term(before, tokens[at..].iter().find(|token| !is_tag(token))))
    })
}

/// Appends the terms that the list lacks, and counts them.
fn add_new(list: &mut Vec<TermId>, terms: impl Iterator<Item = TermId>) -> u8 {
    let before = list.len();
    for term in terms {
        if list.len() - before < MAX_TERMS && !list.contains(&term) {
            list.push(term);
        }
    }
    (list.len() - before) as u8
}

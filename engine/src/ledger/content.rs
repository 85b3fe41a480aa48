//! A post's tags and terms, packed into two arrays that all posts share.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use tagweave_events::{Language, Post, Token, TokenKind, tag_key, tokens};

use super::Ledger;
use crate::ids::{SpellingId, TagId, TermId};
use crate::names::Names;
use crate::terms::{MAX_TOKENS, pieces, sign_term, slot_term, word_term};

/// The most terms of one kind kept for a post.
const MAX_TERMS: usize = 120;

/// Words remembered with their stems before the memo starts again.
const MAX_MEMO: usize = 500_000;

/// A tag as one post spells it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Written {
    pub tag: TagId,
    pub spelling: SpellingId,
    /// The term that the tag would be if it were written as a plain word.
    pub word: Option<TermId>,
}

/// Where a post's content lies. Its terms are contacts, then words, then the pieces of its tags, then slots.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Content {
    first_tag: u32,
    first_term: u32,
    tags: u16,
    /// A bit for each of its first tags that its text also has as a word, a cashtag or a mention.
    echoes: u16,
    contacts: u8,
    words: u8,
    pieces: u8,
    slots: u8,
}

impl Content {
    pub fn tag_count(self) -> usize {
        self.tags.into()
    }

    /// Whether the text spells the tag at this place, too.
    pub fn echoes(self, place: usize) -> bool {
        self.echoes.unbounded_shr(place as u32) & 1 != 0
    }

    /// The same tags and nothing of the text.
    pub(super) fn tags_only(self) -> Self {
        Self { first_tag: self.first_tag, tags: self.tags, ..Self::default() }
    }

    fn matched(self) -> usize {
        usize::from(self.words) + usize::from(self.pieces)
    }

    fn indexed(self) -> usize {
        self.matched() + usize::from(self.slots)
    }
}

/// Stemming is the slow step of reading a post, and words repeat.
#[derive(Default)]
struct StemMemo(HashMap<Language, HashMap<Box<str>, Option<TermId>>>);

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

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Contents {
    tags: Vec<Written>,
    terms: Vec<TermId>,
    #[serde(skip)]
    stems: StemMemo,
}

impl Contents {
    /// Appends a post's tags and terms, which `shape` has counted.
    pub(super) fn push(
        &mut self,
        shape: Content,
        tags: impl Iterator<Item = Written>,
        terms: impl Iterator<Item = TermId>,
    ) -> Content {
        let offset = |length: usize| u32::try_from(length).expect("memory runs out long before 32-bit offsets do");
        let content = Content { first_tag: offset(self.tags.len()), first_term: offset(self.terms.len()), ..shape };
        self.tags.extend(tags);
        self.terms.extend(terms);
        content
    }
}

impl Ledger {
    pub fn tags_of(&self, content: Content) -> &[Written] {
        &self.contents.tags[content.first_tag as usize..][..content.tag_count()]
    }

    fn terms_after_contacts(&self, content: Content, count: usize) -> &[TermId] {
        &self.contents.terms[content.first_term as usize + usize::from(content.contacts)..][..count]
    }

    /// The accounts it mentions, for [`Ledger::contact`].
    pub fn contacts_of(&self, content: Content) -> &[TermId] {
        &self.contents.terms[content.first_term as usize..][..content.contacts.into()]
    }

    /// The distinct terms of the text, hashtags aside.
    pub fn words_of(&self, content: Content) -> &[TermId] {
        self.terms_after_contacts(content, content.words.into())
    }

    /// Its words, then the other words inside its tags.
    pub fn matched_terms_of(&self, content: Content) -> &[TermId] {
        self.terms_after_contacts(content, content.matched())
    }

    pub fn slots_of(&self, content: Content) -> &[TermId] {
        &self.indexed_terms_of(content)[content.matched()..]
    }

    /// All the terms that it can be found by.
    pub fn indexed_terms_of(&self, content: Content) -> &[TermId] {
        self.terms_after_contacts(content, content.indexed())
    }

    pub(super) fn all_terms_of(&self, content: Content) -> impl Iterator<Item = TermId> + '_ {
        self.contacts_of(content).iter().chain(self.indexed_terms_of(content)).copied()
    }

    pub(super) fn read_content(&mut self, post: &Post, text: &str, language: Language) -> Content {
        let spellings = post.tag_spellings();
        let tags: Vec<_> = (spellings.iter())
            .map(|name| Written {
                tag: self.tags.intern(&tag_key(name)),
                spelling: self.spellings.intern(name),
                word: self.contents.stems.term(name, language, &mut self.terms),
            })
            .collect();
        let tokens: Vec<Token> = tokens(text).take(MAX_TOKENS).collect();
        let (names, stems) = (&mut self.terms, &mut self.contents.stems);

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

        let spells = |name: &str| {
            let same = |token: &Token| token.text.trim_start_matches('$').eq_ignore_ascii_case(name);
            tokens.iter().any(|token| token.kind != TokenKind::Hashtag && same(token))
        };
        let echoes = spellings.iter().zip(0..u16::BITS).map(|(name, place)| u16::from(spells(name)) << place).sum();
        let shape = Content {
            tags: tags.len() as u16,
            echoes,
            contacts: contact_count,
            words,
            pieces,
            slots,
            ..Content::default()
        };
        self.contents.push(shape, tags.into_iter(), contacts.into_iter().chain(terms))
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

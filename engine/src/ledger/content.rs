//! A post's tags and terms, packed into an array that all posts share.

use serde::{Deserialize, Serialize};

use super::Ledger;
use crate::ids::{Id, SpellingId, TagId, TermId};
use crate::packed::Table;

/// A tag as one post spells it.
#[derive(Clone, Copy)]
pub struct Written {
    pub tag: TagId,
    pub spelling: SpellingId,
    /// The term that the tag would be if it were written as a plain word.
    pub word: Option<TermId>,
    /// Whether the text also has it as a word, a cashtag or a mention.
    pub echoed: bool,
}

const CELLS_PER_TAG: usize = 3;

/// How many a post has of each. They lie in this order.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Counts {
    pub tags: u8,
    pub contacts: u8,
    pub words: u8,
    /// The other words inside its tags.
    pub pieces: u8,
    pub slots: u8,
}

/// Where a post's content lies.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[repr(Rust, packed)]
pub struct Content {
    start: u32,
    pub(super) counts: Counts,
}

impl Content {
    pub fn tag_count(self) -> usize {
        self.counts.tags.into()
    }

    pub fn word_count(self) -> usize {
        self.counts.words.into()
    }

    /// The same tags and nothing of the text.
    pub(super) fn tags_only(self) -> Self {
        Self { counts: Counts { tags: self.counts.tags, ..Counts::default() }, ..self }
    }

    /// The cells at which its contacts, words, pieces and slots start, and the one after its last.
    #[inline]
    fn bounds(self) -> [usize; 5] {
        let Counts { contacts, words, pieces, slots, .. } = self.counts;
        let mut at = self.start as usize + CELLS_PER_TAG * self.tag_count();
        [0, contacts, words, pieces, slots].map(|count| {
            at += usize::from(count);
            at
        })
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Contents(Table<(), u32>);

impl Contents {
    /// An empty array with room for all of this one.
    pub(super) fn emptied(&self) -> Self {
        Self(Table::with_room(self.0.len()))
    }

    pub(super) fn push(
        &mut self,
        counts: Counts,
        tags: impl Iterator<Item = Written>,
        terms: impl Iterator<Item = TermId>,
    ) -> Content {
        let start = u32::try_from(self.0.len()).expect("one replica holds at most 2^32 tags and terms");
        let cells = |Written { tag, spelling, word, echoed }| {
            [tag.index(), spelling.index() << 1 | usize::from(echoed), word.map_or(0, |term| term.index() + 1)]
        };
        tags.flat_map(cells).chain(terms.map(Id::index)).for_each(|cell| self.0.push(cell as u32));
        Content { start, counts }
    }
}

impl Ledger {
    #[inline]
    pub fn tags_of(&self, content: Content) -> impl Iterator<Item = Written> + '_ {
        let has_text = content.counts != content.tags_only().counts;
        let cells = &self.contents.0.values()[content.start as usize..content.bounds()[0]];
        cells.as_chunks::<CELLS_PER_TAG>().0.iter().map(move |&[tag, spelling, word]| Written {
            tag: TagId::new(tag as usize),
            spelling: SpellingId::new(spelling as usize >> 1),
            word: (word as usize).checked_sub(1).map(TermId::new),
            echoed: has_text && spelling & 1 != 0,
        })
    }

    /// The identities of its tags.
    #[inline]
    pub fn tag_ids_of(&self, content: Content) -> impl Iterator<Item = TagId> + '_ {
        self.tags_of(content).map(|written| written.tag)
    }

    /// The terms between two of its bounds.
    #[inline]
    fn terms_of(&self, content: Content, from: usize, to: usize) -> impl Iterator<Item = TermId> + '_ {
        let bounds = content.bounds();
        self.contents.0.values()[bounds[from]..bounds[to]].iter().map(|&cell| TermId::new(cell as usize))
    }

    /// The accounts it mentions, for [`Ledger::contact`].
    pub fn contacts_of(&self, content: Content) -> impl Iterator<Item = TermId> + '_ {
        self.terms_of(content, 0, 1)
    }

    /// The distinct terms of the text, hashtags aside.
    #[inline]
    pub fn words_of(&self, content: Content) -> impl Iterator<Item = TermId> + '_ {
        self.terms_of(content, 1, 2)
    }

    /// Its words, then the other words inside its tags.
    #[inline]
    pub fn matched_terms_of(&self, content: Content) -> impl Iterator<Item = TermId> + '_ {
        self.terms_of(content, 1, 3)
    }

    pub fn slots_of(&self, content: Content) -> impl Iterator<Item = TermId> + '_ {
        self.terms_of(content, 3, 4)
    }

    /// All the terms that it can be found by.
    pub fn indexed_terms_of(&self, content: Content) -> impl Iterator<Item = TermId> + '_ {
        self.terms_of(content, 1, 4)
    }

    pub(super) fn all_terms_of(&self, content: Content) -> impl Iterator<Item = TermId> + '_ {
        self.terms_of(content, 0, 4)
    }

    /// Reads both ends of the content, to bring it into the cache. The value means nothing.
    #[inline]
    pub fn touch(&self, content: Content) -> u32 {
        let cell = |at: usize| self.contents.0.values().get(at).copied().unwrap_or(0);
        cell(content.start as usize) ^ cell(content.bounds()[4].wrapping_sub(1))
    }
}

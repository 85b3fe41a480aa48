//! A post's tags and terms, as one record of numbers.

use serde::{Deserialize, Serialize};

use super::Ledger;
use crate::ids::{Id, SpellingId, TagId, TermId};
use crate::packed::Records;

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

    /// The places in its record at which its contacts, words, pieces and slots start, and the one after its last.
    #[inline]
    fn bounds(self) -> [usize; 5] {
        let Counts { contacts, words, pieces, slots, .. } = self.counts;
        let mut at = CELLS_PER_TAG * self.tag_count();
        [0, contacts, words, pieces, slots].map(|count| {
            at += usize::from(count);
            at
        })
    }

    pub(super) fn store(
        records: &mut Records,
        counts: Counts,
        tags: impl Iterator<Item = Written>,
        terms: impl Iterator<Item = TermId>,
    ) -> Self {
        let cells = |Written { tag, spelling, word, echoed }| {
            [tag.index(), spelling.index() << 1 | usize::from(echoed), word.map_or(0, |term| term.index() + 1)]
        };
        let cells: Vec<u32> = tags.flat_map(cells).chain(terms.map(Id::index)).map(|cell| cell as u32).collect();
        Self { start: if cells.is_empty() { 0 } else { records.push(&cells) }, counts }
    }
}

impl Ledger {
    #[inline]
    pub fn tags_of(&self, content: Content) -> impl Iterator<Item = Written> + '_ {
        let (has_text, cell) = (content.counts != content.tags_only().counts, self.contents.reader(content.start));
        (0..content.tag_count()).map(move |place| {
            let [tag, spelling, word] = std::array::from_fn(|at| cell(CELLS_PER_TAG * place + at) as usize);
            Written {
                tag: TagId::new(tag),
                spelling: SpellingId::new(spelling >> 1),
                word: word.checked_sub(1).map(TermId::new),
                echoed: has_text && spelling & 1 != 0,
            }
        })
    }

    /// The identities of its tags.
    #[inline]
    pub fn tag_ids_of(&self, content: Content) -> impl Iterator<Item = TagId> + '_ {
        let cell = self.contents.reader(content.start);
        (0..content.tag_count()).map(move |place| TagId::new(cell(CELLS_PER_TAG * place) as usize))
    }

    /// The terms between two of its bounds.
    #[inline]
    fn terms_of(&self, content: Content, from: usize, to: usize) -> impl Iterator<Item = TermId> + '_ {
        let bounds = content.bounds();
        self.contents.read(content.start, bounds[from]..bounds[to]).map(|cell| TermId::new(cell as usize))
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

    #[inline]
    pub fn prefetch(&self, content: Content) {
        self.contents.prefetch(content.start, content.bounds()[4]);
    }
}

//! Strings interned as dense ids.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Table, prefetch, read_all, with_headroom};
use crate::ids::Id;

/// Offsets are counted from the start of a block of this many names, so that they fit 32 bits.
const BLOCK: usize = 256;

/// Room is made for names of this length, which a 64-bit id in decimal has.
const USUAL_BYTES: usize = 20;

/// Packed keys leave an id 30 bits.
const MOST_NAMES: usize = (1 << 30) - 1;

/// Every name in one buffer.
#[derive(Clone, Default)]
struct Texts {
    text: String,
    blocks: Vec<usize>,
    ends: Vec<u32>,
    /// How many names at the front are in alphabetical order.
    sorted: usize,
}

impl Texts {
    fn with_room(len: usize) -> Self {
        let text = String::with_capacity(with_headroom(len * USUAL_BYTES));
        Self { text, ends: Vec::with_capacity(with_headroom(len)), ..Self::default() }
    }

    #[inline]
    fn bytes(&self, index: usize) -> Range<usize> {
        let block = self.blocks[index / BLOCK];
        let start = if index.is_multiple_of(BLOCK) { 0 } else { self.ends[index - 1] };
        block + start as usize..block + self.ends[index] as usize
    }

    #[inline]
    fn get(&self, index: usize) -> &str {
        self.text.get(self.bytes(index)).unwrap_or_default()
    }

    fn push(&mut self, name: &str) {
        let index = self.ends.len();
        self.sorted += usize::from(self.sorted == index && (index == 0 || self.get(index - 1) < name));
        if index.is_multiple_of(BLOCK) {
            self.blocks.push(self.text.len());
        }
        self.text.push_str(name);
        self.ends.push((self.text.len() - self.blocks[index / BLOCK]) as u32);
    }
}

/// A two-way map between names and ids.
#[derive(Default)]
pub struct Names<I> {
    texts: Texts,
    /// Built when it is first needed, which for a rebuild's posts is after the rebuild's peak.
    lookup: OnceLock<HashTable<I>>,
    hasher: DefaultHashBuilder,
}

impl<I> From<Texts> for Names<I> {
    fn from(texts: Texts) -> Self {
        Self { texts, lookup: OnceLock::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<I> Clone for Names<I> {
    fn clone(&self) -> Self {
        self.texts.clone().into()
    }
}

impl<I> Serialize for Names<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.texts.ends.len()).map(|index| self.texts.get(index)))
    }
}

impl<'de, I: Id> Deserialize<'de> for Names<I> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_all(deserializer, Texts::with_room, |texts, name: String| texts.push(&name)).map(Self::from)
    }
}

impl<I: Id> Names<I> {
    pub fn len(&self) -> usize {
        self.texts.ends.len()
    }

    #[inline]
    pub fn name(&self, id: I) -> &str {
        self.texts.get(id.index())
    }

    fn lookup(&self) -> &HashTable<I> {
        self.lookup.get_or_init(|| {
            let hash = |id: &I| self.hasher.hash_one(self.name(*id));
            let mut lookup = HashTable::with_capacity(with_headroom(self.len()));
            (0..self.len()).map(I::new).for_each(|id| _ = lookup.insert_unique(hash(&id), id, hash));
            lookup
        })
    }

    pub fn prefetch(&self, id: I) {
        self.texts.text.as_bytes().get(self.texts.bytes(id.index()).start).into_iter().for_each(prefetch);
    }

    pub fn wake(&self) {
        self.lookup();
    }

    pub fn get(&self, name: &str) -> Option<I> {
        self.lookup().find(self.hasher.hash_one(name), |&id| self.name(id) == name).copied()
    }

    pub fn intern(&mut self, name: &str) -> I {
        self.get(name).unwrap_or_else(|| {
            assert!(self.len() < MOST_NAMES, "more names than ids can number");
            let id = I::new(self.len());
            self.texts.push(name);
            let hash = |id: &I| self.hasher.hash_one(self.texts.get(id.index()));
            self.lookup.get_mut().map(|lookup| lookup.insert_unique(self.hasher.hash_one(name), id, hash));
            id
        })
    }

    /// The names that start with `prefix`: a search of the sorted ones, and a scan of those added since.
    pub fn starting_with<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = I> + 'a {
        let Texts { ends, sorted, .. } = &self.texts;
        let (mut low, mut high) = (0, *sorted);
        while low < high {
            let middle = low.midpoint(high);
            if self.texts.get(middle) < prefix { low = middle + 1 } else { high = middle }
        }
        let matches = move |index: &usize| self.texts.get(*index).starts_with(prefix);
        (low..*sorted).take_while(matches).chain((*sorted..ends.len()).filter(matches)).map(I::new)
    }

    /// Keeps the names in `order` and numbers them that way. The table gives each old id its new one.
    pub fn renumber(&self, order: &[I]) -> (Self, Table<I, Option<I>>) {
        let (mut texts, mut renamed) = (Texts::with_room(order.len()), Table::of_defaults(self.len()));
        for (index, &old) in order.iter().enumerate() {
            texts.push(self.name(old));
            renamed[old] = Some(I::new(index));
        }
        (texts.into(), renamed)
    }

    /// The ids marked in `kept`, in the order of their names.
    pub fn alphabetical(&self, kept: &Table<I, bool>) -> Vec<I> {
        let mut order: Vec<I> = kept.iter().filter(|(_, kept)| **kept).map(|(id, _)| id).collect();
        order.sort_by(|&a, &b| self.name(a).cmp(self.name(b)));
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ids::TagId;

    #[test]
    fn a_prefix_finds_sorted_names_and_those_added_since() {
        let mut names = Names::<TagId>::default();
        for name in ["jazz", "ice", "jam", "kelp"] {
            names.intern(name);
        }
        let (mut names, _) = names.renumber(&names.alphabetical(&[true; 4].into_iter().collect()));
        names.intern("jamón");
        let found: Vec<_> = names.starting_with("ja").map(|id| names.name(id)).collect();
        assert_eq!(found, ["jam", "jazz", "jamón"]);
    }

    #[test]
    fn names_come_back_from_any_block_and_from_bytes() {
        let mut names = Names::<TagId>::default();
        let all: Vec<String> = (0..3 * BLOCK).map(|n| "é".repeat(n % 5) + &n.to_string()).collect();
        let ids: Vec<_> = all.iter().map(|name| names.intern(name)).collect();
        let loaded: Names<TagId> = postcard::from_bytes(&postcard::to_stdvec(&names).expect("saves")).expect("loads");
        assert!(all.iter().zip(ids).all(|(name, id)| loaded.name(id) == name && loaded.get(name) == Some(id)));
    }
}

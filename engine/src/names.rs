//! Strings interned as dense ids.

use std::hash::BuildHasher;
use std::marker::PhantomData;

use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Deserialize, Serialize};

use crate::ids::{Id, Table};

/// Every name in one buffer, so that millions of them copy, save and load as a few arrays.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Texts {
    text: String,
    ends: Vec<usize>,
    /// How many names at the front are in alphabetical order.
    sorted: usize,
}

impl Texts {
    fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text.get(start..self.ends[index]).unwrap_or_default()
    }

    fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }
}

/// A two-way map between names and ids.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Texts", bound = "")]
pub struct Names<I> {
    texts: Texts,
    #[serde(skip)]
    lookup: HashTable<u32>,
    #[serde(skip)]
    hasher: DefaultHashBuilder,
    #[serde(skip)]
    id: PhantomData<I>,
}

impl<I> From<Texts> for Names<I> {
    fn from(texts: Texts) -> Self {
        let hasher = DefaultHashBuilder::default();
        let hash = |index: &u32| hasher.hash_one(texts.get(*index as usize));
        let mut lookup = HashTable::with_capacity(texts.ends.len());
        for index in 0..texts.ends.len() as u32 {
            lookup.insert_unique(hash(&index), index, hash);
        }
        Self { texts, lookup, hasher, id: PhantomData }
    }
}

impl<I: Id> Names<I> {
    pub fn len(&self) -> usize {
        self.texts.ends.len()
    }

    pub fn name(&self, id: I) -> &str {
        self.texts.get(id.index())
    }

    pub fn get(&self, name: &str) -> Option<I> {
        let found = self.lookup.find(self.hasher.hash_one(name), |&index| self.texts.get(index as usize) == name);
        found.map(|&index| I::new(index as usize))
    }

    pub fn intern(&mut self, name: &str) -> I {
        self.get(name).unwrap_or_else(|| {
            let id = I::new(self.len());
            self.texts.push(name);
            let hash = |index: &u32| self.hasher.hash_one(self.texts.get(*index as usize));
            self.lookup.insert_unique(self.hasher.hash_one(name), id.index() as u32, hash);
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
        let mut texts = Texts::default();
        let mut renamed: Table<I, Option<I>> = (0..self.len()).map(|_| None).collect();
        for (index, &old) in order.iter().enumerate() {
            texts.push(self.name(old));
            renamed[old] = Some(I::new(index));
        }
        texts.sorted = 1 + (1..order.len()).take_while(|&index| texts.get(index - 1) < texts.get(index)).count();
        texts.sorted = texts.sorted.min(order.len());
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
}

//! An array indexed by ids.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize};

use super::{read_all, with_headroom};
use crate::ids::Id;

/// One value for each id.
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct Table<I, T>(Vec<T>, #[serde(skip)] PhantomData<I>);

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> Table<I, T> {
    /// An empty table with room for `len` values, and for some growth after.
    pub fn with_room(len: usize) -> Self {
        Self(Vec::with_capacity(with_headroom(len)), PhantomData)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn values(&self) -> &[T] {
        &self.0
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    pub fn push(&mut self, value: T) {
        self.0.push(value);
    }

    /// Adds default values until there are `len`.
    pub fn grow(&mut self, len: usize)
    where
        T: Default,
    {
        if len > self.0.capacity() {
            self.0.reserve_exact(with_headroom(len) - self.0.len());
        }
        if len > self.0.len() {
            self.0.resize_with(len, T::default);
        }
    }

    /// A table of `len` default values.
    pub fn of_defaults(len: usize) -> Self
    where
        T: Default,
    {
        let mut table = Self::default();
        table.grow(len);
        table
    }
}

impl<I: Id, T> Table<I, T> {
    pub fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.index())
    }

    pub fn ids(&self) -> impl Iterator<Item = I> + Clone + use<I, T> {
        (0..self.len()).map(I::new)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.0.iter().enumerate().map(|(index, value)| (I::new(index), value))
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<V: IntoIterator<Item = T>>(values: V) -> Self {
        let values = values.into_iter();
        let mut table = Self::with_room(values.size_hint().0);
        table.0.extend(values);
        table
    }
}

impl<'de, I, T: Deserialize<'de>> Deserialize<'de> for Table<I, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_all(deserializer, Self::with_room, Self::push)
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

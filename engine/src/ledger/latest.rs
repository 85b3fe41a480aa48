//! Values that the latest event decides, in whatever order events arrive.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use tagweave_events::Time;

use crate::ids::Id;
use crate::packed;

/// A value and the time of the event that set it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Latest<T> {
    pub time: Time,
    pub value: T,
}

impl<T: Default> Default for Latest<T> {
    fn default() -> Self {
        Self { time: Time::ALWAYS, value: T::default() }
    }
}

impl<T: Ord> Latest<T> {
    /// Whether an event would replace this. At equal times the greater value wins, so order does not matter.
    /// Undated lines of a file have only their order to go by, and an event still to be stamped is the newest.
    pub fn yields_to(&self, time: Option<Time>, value: &T) -> bool {
        match time {
            None => *value != self.value || self.time == Time::ALWAYS,
            Some(Time::ALWAYS) => self.time == Time::ALWAYS && *value != self.value,
            Some(time) => (time, value) > (self.time, &self.value),
        }
    }

    /// Returns whether the event won.
    pub fn set(&mut self, time: Time, value: T) -> bool {
        let wins = self.yields_to(Some(time), &value);
        if wins {
            *self = Self { time, value };
        }
        wins
    }

    /// Whether this is what an event at `time` set.
    pub fn came_from(&self, time: Option<Time>, value: &T) -> bool {
        time == Some(self.time) && *value == self.value
    }
}

/// Whether a follow, block, dismissal or ban holds. An undoing wins a tie, since it can only come second.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Switch {
    On,
    #[default]
    Off,
}

impl From<bool> for Switch {
    fn from(active: bool) -> Self {
        if active { Self::On } else { Self::Off }
    }
}

/// A key and a switch in one number, and the switch's time.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[repr(Rust, packed(4))]
struct Entry(u32, Time);

impl Entry {
    fn new(key: impl Id, Latest { time, value }: Latest<Switch>) -> Self {
        Self((key.index() as u32) << 1 | u32::from(value == Switch::On), time)
    }

    fn key<K: Id>(&self) -> K {
        K::new(self.0 as usize >> 1)
    }

    fn latest(&self) -> Latest<Switch> {
        Latest { time: self.1, value: (self.0 & 1 != 0).into() }
    }
}

/// A switch for each of a few keys, sorted by key.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Switches<K>(Vec<Entry>, PhantomData<K>);

impl<K: Id> Switches<K> {
    pub const NONE: Self = Self(Vec::new(), PhantomData);

    #[inline]
    fn find(&self, key: K) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, Entry::key)
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<Latest<Switch>> {
        self.find(key).ok().map(|at| self.0[at].latest())
    }

    #[inline]
    pub fn is_on(&self, key: K) -> bool {
        self.get(key).is_some_and(|latest| latest.value == Switch::On)
    }

    /// Returns whether the switch has gone on or off.
    pub fn set(&mut self, key: K, time: Time, value: Switch) -> bool {
        let found = self.find(key);
        let mut latest = found.map(|at| self.0[at].latest()).unwrap_or_default();
        let flips = (latest.value != value) & latest.set(time, value);
        match found {
            Ok(at) => self.0[at] = Entry::new(key, latest),
            Err(at) => packed::insert(&mut self.0, at, Entry::new(key, latest)),
        }
        flips
    }

    /// The keys that are on, each with the time since when.
    pub fn on(&self) -> impl Iterator<Item = (K, Time)> + '_ {
        self.0.iter().filter(|entry| entry.latest().value == Switch::On).map(|entry| (entry.key(), entry.1))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = K> + '_ {
        self.0.iter().map(Entry::key)
    }

    /// Gives each key its new id, and drops those that have none.
    pub fn renumber(&mut self, new_id: impl Fn(K) -> Option<K>) {
        self.0.retain_mut(|entry| new_id(entry.key()).map(|key| *entry = Entry::new(key, entry.latest())).is_some());
        self.0.sort_unstable_by_key(|entry| entry.0);
    }
}

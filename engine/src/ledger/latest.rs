//! Values that the latest event decides, in whatever order events arrive.

use serde::{Deserialize, Serialize};
use tagweave_events::Time;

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

/// A switch for each of a few keys, sorted by key.
#[derive(Clone, Serialize, Deserialize)]
pub struct Switches<K>(Vec<(K, Switch, Time)>);

impl<K> Default for Switches<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Copy + Ord> Switches<K> {
    fn find(&self, key: K) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |entry| entry.0)
    }

    pub fn get(&self, key: K) -> Option<Latest<Switch>> {
        self.find(key).ok().map(|at| Latest { time: self.0[at].2, value: self.0[at].1 })
    }

    pub fn is_on(&self, key: K) -> bool {
        self.get(key).is_some_and(|latest| latest.value == Switch::On)
    }

    /// Returns whether the key is new.
    pub fn set(&mut self, key: K, time: Time, value: Switch) -> bool {
        let mut latest = self.get(key).unwrap_or_default();
        latest.set(time, value);
        let (found, entry) = (self.find(key), (key, latest.value, latest.time));
        match found {
            Ok(at) => self.0[at] = entry,
            Err(at) => self.0.insert(at, entry),
        }
        found.is_err()
    }

    /// The keys that are on, each with the time since when.
    pub fn on(&self) -> impl Iterator<Item = (K, Time)> + '_ {
        self.0.iter().filter(|entry| entry.1 == Switch::On).map(|entry| (entry.0, entry.2))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = K> + '_ {
        self.0.iter().map(|entry| entry.0)
    }

    /// Gives each key its new id, and drops those that have none.
    pub fn renumber(&self, new_id: impl Fn(K) -> Option<K>) -> Self {
        let mut entries: Vec<_> =
            self.0.iter().filter_map(|&(key, value, time)| Some((new_id(key)?, value, time))).collect();
        entries.sort_unstable();
        Self(entries)
    }
}

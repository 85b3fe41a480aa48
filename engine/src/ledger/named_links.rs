//! The follows and blocks that the app gave an id. An undoing may name only the id, and may arrive first.

use serde::{Deserialize, Serialize};
use tagweave_events::{Relation, Time};

use crate::ids::{LinkId, UserId};
use crate::packed::{Names, Sorted, Table};

#[derive(Clone, Copy, Default)]
pub(super) struct NamedLink {
    pub target: Option<UserId>,
    pub undone: Option<Time>,
}

type Key = (UserId, LinkId, Relation);

/// Nearly all have a target and few are undone, so the two are kept apart.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct NamedLinks {
    names: Names<LinkId>,
    targets: Sorted<(Key, UserId)>,
    undone: Sorted<(Key, Time)>,
}

impl NamedLinks {
    pub fn get(&self, user: UserId, relation: Relation, id: &str) -> NamedLink {
        self.names.get(id).map(|id| self.of((user, id, relation))).unwrap_or_default()
    }

    pub fn wake(&self) {
        self.names.wake();
    }

    fn of(&self, key: Key) -> NamedLink {
        NamedLink { target: self.targets.under(key).next(), undone: self.undone.under(key).next() }
    }

    /// Adds what an event says to what is known, and returns the whole.
    pub fn learn(&mut self, user: UserId, relation: Relation, id: &str, said: NamedLink) -> NamedLink {
        let key = (user, self.names.intern(id), relation);
        let known = self.of(key);
        if let (None, Some(target)) = (known.target, said.target) {
            self.targets.add((key, target));
        }
        if let Some(time) = said.undone.filter(|_| said.undone > known.undone) {
            known.undone.into_iter().for_each(|earlier| self.undone.discard((key, earlier)));
            self.undone.add((key, time));
        }
        self.of(key)
    }

    fn keys(&self) -> impl Iterator<Item = Key> {
        self.targets.iter().map(|pair| pair.0).chain(self.undone.iter().map(|pair| pair.0))
    }

    /// Those who made them.
    pub fn users(&self) -> impl Iterator<Item = UserId> {
        self.keys().map(|key| key.0)
    }

    /// Gives the users their new ids, and drops what was said of those who have none.
    pub fn renumbered(&self, new_id: impl Fn(UserId) -> Option<UserId>) -> Self {
        fn sorted<V: Ord + Copy>(pairs: impl Iterator<Item = Option<(Key, V)>>) -> Sorted<(Key, V)> {
            let (mut pairs, mut sorted) = (pairs.flatten().collect::<Vec<_>>(), Sorted::default());
            pairs.sort_unstable();
            pairs.into_iter().for_each(|pair| sorted.add(pair));
            sorted
        }
        let mut kept: Table<LinkId, bool> = Table::of_defaults(self.names.len());
        let targeted = self.targets.iter().filter(|pair| new_id(pair.1).is_some()).map(|pair| pair.0);
        for (user, id, _) in targeted.chain(self.undone.iter().map(|pair| pair.0)) {
            kept[id] |= new_id(user).is_some();
        }
        let (names, ids) = self.names.renumber(&kept.ids().filter(|&id| kept[id]).collect::<Vec<_>>());
        let key = |(user, id, relation): Key| Some((new_id(user)?, ids[id]?, relation));
        Self {
            names,
            targets: sorted(self.targets.iter().map(|&(old, target)| key(old).zip(new_id(target)))),
            undone: sorted(self.undone.iter().map(|&(old, time)| Some((key(old)?, time)))),
        }
    }
}

//! What is known of each account, and who follows whom.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};
use tagweave_events::{Relation, Time, tag_key};

use super::Ledger;
use super::latest::{Latest, Switches};
use crate::ids::{PostId, TagId, TermId, UserId};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct User {
    pub deleted: bool,
    pub handle: Latest<Option<Box<str>>>,
    pub location: Latest<Option<Box<str>>>,
    pub age: Latest<Option<u8>>,
    pub follows: Switches<UserId>,
    /// How many visible accounts follow this one.
    pub followers: u32,
    /// The posts whose audience hangs on this account: its own, and reposts of them.
    pub(super) posts: Vec<PostId>,
    pub(super) controls: Option<Box<Controls>>,
}

/// What most accounts never set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Controls {
    pub suspended: Latest<Option<bool>>,
    pub opt_out: Latest<Option<bool>>,
    pub blocks: Switches<UserId>,
    pub dismissed: Switches<TagId>,
}

pub static NO_CONTROLS: Controls = Controls {
    suspended: Latest { time: Time::ALWAYS, value: None },
    opt_out: Latest { time: Time::ALWAYS, value: None },
    blocks: Switches::NONE,
    dismissed: Switches::NONE,
};

impl User {
    #[inline]
    pub fn controls(&self) -> &Controls {
        self.controls.as_deref().unwrap_or(&NO_CONTROLS)
    }

    pub(super) fn controls_mut(&mut self) -> &mut Controls {
        self.controls.get_or_insert_with(|| Box::new(NO_CONTROLS.clone()))
    }

    /// Whether the account may shape what others see.
    pub fn is_visible(&self) -> bool {
        let Controls { suspended, opt_out, .. } = self.controls();
        !self.deleted && suspended.value != Some(true) && opt_out.value != Some(true)
    }

    pub(super) fn links(&self, relation: Relation) -> &Switches<UserId> {
        match relation {
            Relation::Follow => &self.follows,
            Relation::Block => &self.controls().blocks,
        }
    }

    pub fn has_facts(&self) -> bool {
        let Controls { suspended, opt_out, blocks, dismissed } = self.controls();
        let set = [suspended.value.is_some(), opt_out.value.is_some(), self.age.value.is_some(), self.deleted];
        set.contains(&true)
            || self.handle.value.is_some()
            || self.location.value.is_some()
            || self.follows.keys().len() + blocks.keys().len() + dismissed.keys().len() > 0
    }

    /// Stands for the handle as mentions of it are written in terms.
    fn handle_key(&self) -> Option<u64> {
        self.handle.value.as_deref().map(|handle| digest(&tag_key(handle.trim_start_matches('@'))))
    }
}

fn digest(handle: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(handle)
}

impl Ledger {
    pub fn user(&self, name: &str) -> Option<&User> {
        self.user_names.get(name).map(|id| &self.users[id])
    }

    /// The account that a contact term names: `=id`, or `@handle` where a profile or else an id has that handle.
    pub fn contact(&self, term: TermId) -> Option<UserId> {
        let name = self.terms.name(term);
        let Some(handle) = name.strip_prefix('@') else {
            return self.user_names.get(name.strip_prefix('=')?);
        };
        let holders = self.handles.under(digest(handle)).filter(|&id| self.users[id].is_visible());
        let newest = holders.max_by_key(|&id| (self.users[id].handle.time, self.user_names.name(id)));
        newest.or_else(|| self.user_names.get(handle))
    }

    pub(super) fn note_handle(&mut self, id: UserId) {
        if let Some(key) = self.users[id].handle_key() {
            self.handles.add((key, id));
        }
    }

    /// Changes an account's profile or standing, and with it whatever is derived from them. It must keep its follows.
    pub(super) fn change_user(&mut self, id: UserId, change: impl FnOnce(&mut User)) {
        let was_visible = self.users[id].is_visible();
        if let Some(key) = self.users[id].handle_key() {
            self.handles.discard((key, id));
        }
        change(&mut self.users[id]);
        self.note_handle(id);
        if self.users[id].is_visible() != was_visible {
            let followed: Vec<_> = self.users[id].follows.on().collect();
            followed.into_iter().for_each(|(target, _)| self.count_follower(target, !was_visible));
        }
    }

    pub(super) fn set_link(&mut self, id: UserId, relation: Relation, target: UserId, time: Time, active: bool) {
        let user = &mut self.users[id];
        if relation == Relation::Block {
            user.controls_mut().blocks.set(target, time, active.into());
        } else if user.follows.set(target, time, active.into()) && user.is_visible() {
            self.count_follower(target, active);
        }
    }

    fn count_follower(&mut self, target: UserId, gained: bool) {
        let User { followers, deleted: false, .. } = &mut self.users[target] else { return };
        if gained { *followers += 1 } else { *followers -= 1 }
    }
}

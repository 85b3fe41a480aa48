//! What has become of an event in the log, given all that came after it.

use tagweave_events::{Event, Link, Post, Profile, Standing, Time};
use tagweave_storage::Position;

use super::Ledger;
use super::admit::{strip, tombstone};
use super::latest::{Latest, Switch};
use super::posts::Slot;
use crate::clock::time;

pub enum Fate {
    /// It still holds.
    Survives(Event),
    /// It states nothing that holds, but keeps a late event from undoing what does.
    Guards(Event),
    Spent,
}

impl Fate {
    fn of_switch(latest: Option<Latest<Switch>>, active: bool, event: Event) -> Self {
        match latest {
            Some(latest) if latest.came_from(event.time(), &active.into()) => Self::standing(active, event),
            _ => Self::Spent,
        }
    }

    fn standing(holds: bool, event: Event) -> Self {
        if holds { Self::Survives(event) } else { Self::Guards(event) }
    }
}

impl Ledger {
    /// The ledger must have applied the entry at `position`, which holds the event.
    pub fn fate(&self, position: Position, event: Event) -> Fate {
        match event {
            Event::Post(post) => self.post_fate(position, post),
            Event::Link(link) => self.link_fate(link),
            Event::Profile(profile) => self.profile_fate(profile),
            Event::DeletePost(mut deletion) => match self.post_names.get(&deletion.id).map(|id| self.posts.slot(id)) {
                Some(Slot::Deleted(until)) => {
                    deletion.time = Some(time(until));
                    Fate::Guards(Event::DeletePost(deletion))
                }
                _ => Fate::Spent,
            },
            Event::Account(ref account) => {
                let suspends = account.standing == Standing::Suspended;
                let latest = |user: &super::User| user.controls().suspended.came_from(account.time, &Some(suspends));
                if account.standing == Standing::Deleted || self.user(&account.user).is_some_and(latest) {
                    Fate::standing(suspends, event)
                } else {
                    Fate::Spent
                }
            }
            Event::Dismiss(ref dismiss) => {
                let latest = self.user(&dismiss.user).and_then(|user| self.dismissal(user, &dismiss.tag));
                Fate::of_switch(latest, dismiss.active, event)
            }
            Event::Ban(ref ban) => Fate::of_switch(self.ban(&ban.tag), ban.active, event),
        }
    }

    fn post_fate(&self, position: Position, mut post: Post) -> Fate {
        let Some(id) = self.post_names.get(&post.id) else { return Fate::Spent };
        match self.posts.slot(id) {
            Slot::Unseen => Fate::Spent,
            Slot::Live(stored) if stored.position != position => Fate::Spent,
            Slot::Live(stored) if self.card(id).is_some() => {
                if !self.is_open(stored) {
                    strip(&mut post);
                }
                Fate::Survives(Event::Post(post))
            }
            Slot::Live(_) | Slot::Deleted(_) => Fate::Guards(tombstone(&post)),
        }
    }

    fn link_fate(&self, link: Link) -> Fate {
        if self.is_deleted(&link.user) {
            return Fate::Spent;
        }
        let latest = match link.target.as_deref().map(|name| self.user_names.get(name)) {
            Some(Some(target)) if !self.users[target].deleted => {
                self.user(&link.user).and_then(|user| user.links(link.relation).get(target))
            }
            Some(_) => return Fate::Spent,
            None => None,
        };
        let named = link.id.is_some().then(|| link.clone());
        match (Fate::of_switch(latest, link.active, Event::Link(link)), named) {
            (Fate::Spent, Some(link)) => Fate::Guards(Event::Link(link)),
            (fate, _) => fate,
        }
    }

    fn profile_fate(&self, profile: Profile) -> Fate {
        fn current<T: Ord + From<V>, V: Clone>(
            latest: &Latest<Option<T>>,
            time: Option<Time>,
            value: Option<V>,
        ) -> Option<V> {
            value.filter(|value| latest.came_from(time, &Some(value.clone().into())))
        }
        let Some(user) = self.user(&profile.user) else { return Fate::Spent };
        let left = Profile {
            handle: current(&user.handle, profile.time, profile.handle),
            location: current(&user.location, profile.time, profile.location),
            age: current(&user.age, profile.time, profile.age),
            opt_out: current(&user.controls().opt_out, profile.time, profile.opt_out),
            ..profile
        };
        match left {
            Profile { handle: None, location: None, age: None, opt_out: None, .. } => Fate::Spent,
            left => Fate::Survives(Event::Profile(left)),
        }
    }
}

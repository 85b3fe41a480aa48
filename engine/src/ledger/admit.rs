//! Decides what of an incoming event may reach the log.

use tagweave_events::{Account, DeletePost, Event, Link, Post, Profile, Standing, Time, Visibility};

use super::latest::{Latest, Switch};
use super::posts::{Slot, Version};
use super::{Ledger, User};
use crate::clock::moment;

/// All that is kept of a post that must not be stored: that its id is spent.
pub(super) fn tombstone(post: &Post) -> Event {
    Event::DeletePost(DeletePost { id: post.id.clone(), time: Some(post.time) })
}

/// Leaves a post with its tags and nothing else that it says.
pub(super) fn strip(post: &mut Post) {
    post.tags = Some(post.tag_spellings().into_iter().map(str::to_owned).collect());
    post.text.clear();
    (post.mentions, post.reply_to_user, post.reply_to_post) = (None, None, None);
}

fn flips(old: Option<Latest<Switch>>, time: Option<Time>, active: bool) -> bool {
    old.is_none_or(|old| old.yields_to(time, &active.into()))
}

impl Ledger {
    /// The form in which an event may be stored: no direct message, and no text that is deleted or not public.
    pub fn sanitise(&self, event: Event) -> Event {
        let Event::Post(mut post) = event else { return event };
        let original = post.repost_of_post.as_deref().and_then(|id| self.post_names.get(id));
        let orphaned = original.is_some_and(|id| !self.posts.is_unseen(id) && self.card(id).is_none());
        let authors = [Some(&post.user), post.repost_of_user.as_ref()];
        if post.visibility == Visibility::Direct
            || orphaned
            || authors.into_iter().flatten().any(|name| self.is_deleted(name))
        {
            return tombstone(&post);
        }
        let of_closed = original.and_then(|id| self.posts.live(id)).is_some_and(|original| !self.is_open(original));
        if post.visibility != Visibility::Public || of_closed {
            strip(&mut post);
        }
        Event::Post(post)
    }

    pub(super) fn is_deleted(&self, name: &str) -> bool {
        self.user(name).is_some_and(|user| user.deleted)
    }

    pub(super) fn dismissal(&self, user: &User, tag: &str) -> Option<Latest<Switch>> {
        user.controls().dismissed.get(self.tag(tag)?)
    }

    pub(super) fn ban(&self, tag: &str) -> Option<Latest<Switch>> {
        self.bans.get(self.tag(tag)?)
    }

    /// Whether applying the event would change anything.
    pub fn is_news(&self, event: &Event) -> bool {
        let about = |name: &str, changes: &dyn Fn(&User) -> bool| {
            self.user(name).is_none_or(|user| !user.deleted && changes(user))
        };
        let slot = |id: &str| self.post_names.get(id).map_or(Slot::Unseen, |id| self.posts.slot(id));
        match event {
            Event::Post(post) => match slot(&post.id) {
                Slot::Unseen => moment(post.time) >= self.horizon,
                Slot::Deleted(_) => false,
                Slot::Live(old) => Version::of(post).replaces(old.version),
            },
            Event::DeletePost(deletion) => !matches!(slot(&deletion.id), Slot::Deleted(_)),
            Event::Link(link) => self.link_is_news(link),
            Event::Profile(profile) => about(&profile.user, &|user| profile_is_news(user, profile)),
            Event::Account(Account { user, standing, time }) => about(user, &|user| {
                *standing == Standing::Deleted
                    || user.controls().suspended.yields_to(*time, &Some(*standing == Standing::Suspended))
            }),
            Event::Dismiss(dismiss) => {
                about(&dismiss.user, &|user| flips(self.dismissal(user, &dismiss.tag), dismiss.time, dismiss.active))
            }
            Event::Ban(ban) => flips(self.ban(&ban.tag), ban.time, ban.active),
        }
    }

    /// When the value that an event would replace was set.
    pub fn last_set(&self, event: &Event) -> Time {
        let of_link = |link: &Link| {
            let user = self.user_names.get(&link.user)?;
            let named = || self.named_links.get(user, link.relation, link.id.as_deref()?).target;
            let target = link.target.as_deref().map_or_else(named, |name| self.user_names.get(name))?;
            Some(self.users[user].links(link.relation).get(target)?.time)
        };
        let time = match event {
            Event::Post(_) | Event::DeletePost(_) => None,
            Event::Link(link) => of_link(link),
            Event::Profile(profile) => self.user(&profile.user).and_then(|user| {
                [user.handle.time, user.location.time, user.age.time, user.controls().opt_out.time].into_iter().max()
            }),
            Event::Account(account) => self.user(&account.user).map(|user| user.controls().suspended.time),
            Event::Dismiss(dismiss) => {
                self.user(&dismiss.user).and_then(|user| self.dismissal(user, &dismiss.tag)).map(|latest| latest.time)
            }
            Event::Ban(ban) => self.ban(&ban.tag).map(|latest| latest.time),
        };
        time.unwrap_or(Time::ALWAYS)
    }

    fn link_is_news(&self, link: &Link) -> bool {
        if [Some(&link.user), link.target.as_ref()].into_iter().flatten().any(|name| self.is_deleted(name)) {
            return false;
        }
        let Some(user) = self.user_names.get(&link.user) else { return true };
        let edge = |name: &String| self.users[user].links(link.relation).get(self.user_names.get(name)?);
        let adds_to_id = |id: &String| {
            let named = self.named_links.get(user, link.relation, id);
            let undoes = !link.active && (named.undone.is_none() || link.time > named.undone);
            undoes || named.target.is_none() && link.target.is_some()
        };
        link.id.as_ref().is_some_and(adds_to_id)
            || link.target.as_ref().is_some_and(|target| flips(edge(target), link.time, link.active))
    }
}

fn profile_is_news(user: &User, profile: &Profile) -> bool {
    fn changes<T: Ord>(old: &Latest<Option<T>>, time: Option<Time>, new: Option<T>) -> bool {
        new.is_some() && old.yields_to(time, &new)
    }
    let Profile { time, handle, location, age, opt_out, .. } = profile;
    changes(&user.handle, *time, handle.as_deref().map(Box::from))
        || changes(&user.location, *time, location.as_deref().map(Box::from))
        || changes(&user.age, *time, *age)
        || changes(&user.controls().opt_out, *time, *opt_out)
}

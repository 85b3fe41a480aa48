//! Folds events from the log into the ledger.

use tagweave_events::{Account, Event, Language, Link, Post, Profile, Standing, Time, tag_key};
use tagweave_storage::{Cursor, Entry, Position};

use super::named_links::NamedLink;
use super::posts::{Slot, Stored, Version};
use super::{Ledger, User};
use crate::clock::moment;
use crate::ids::{PostId, UserId};
use crate::packed;

impl Ledger {
    pub fn apply_entry(&mut self, position: Position, entry: &Entry) {
        entry.events.iter().for_each(|event| self.apply_event(position, event, &self.affected_by(event)));
        self.advance(position, entry.cursor.as_ref());
    }

    /// Applies an entry without reading its posts' words, which neither an import nor an export needs.
    pub fn skim_entry(&mut self, position: Position, entry: &Entry) {
        for event in &entry.events {
            self.apply(position, event, &self.affected_by(event), false);
        }
        self.advance(position, entry.cursor.as_ref());
    }

    /// `affected` is what [`Self::affected_by`] says of the event beforehand.
    pub fn apply_event(&mut self, position: Position, event: &Event, affected: &[PostId]) {
        self.apply(position, event, affected, true);
    }

    /// Records that the entry at `position` has been applied whole.
    pub fn advance(&mut self, position: Position, cursor: Option<&Cursor>) {
        self.position = position;
        if let Some(Cursor { feed, value }) = cursor {
            self.cursors.insert(feed.clone(), *value);
        }
    }

    fn apply(&mut self, position: Position, event: &Event, affected: &[PostId], with_words: bool) {
        // Admission stamps every event before it is logged.
        let time = event.time().unwrap_or(Time::ALWAYS);
        match event {
            Event::Post(post) => self.apply_post(position, post, with_words),
            Event::DeletePost(deletion) => {
                let id = self.intern_post(&deletion.id);
                let earlier = match self.posts.slot(id) {
                    Slot::Unseen => 0,
                    Slot::Deleted(time) => time,
                    Slot::Live(post) => post.time,
                };
                self.needs_erasing |= self.posts.live(id).is_some() || self.posts.is_reposted(id);
                self.posts.put(id, Slot::Deleted(earlier.max(moment(time))));
            }
            Event::Link(link) => self.apply_link(link, time),
            Event::Profile(profile) => self.apply_profile(profile, time),
            Event::Account(account) => self.apply_account(account, time),
            Event::Dismiss(dismiss) => {
                if let Some(user) = self.living_user(&dismiss.user) {
                    let tag = self.tags.intern(&tag_key(&dismiss.tag));
                    self.users[user].controls_mut().dismissed.set(tag, time, dismiss.active.into());
                }
            }
            Event::Ban(ban) => {
                let tag = self.tags.intern(&tag_key(&ban.tag));
                self.bans.set(tag, time, ban.active.into());
            }
        }
        affected.iter().for_each(|&id| self.draw_card(id));
    }

    fn intern_user(&mut self, name: &str) -> UserId {
        let id = self.user_names.intern(name);
        self.users.grow(self.user_names.len());
        id
    }

    /// The account that an event is about, unless it is deleted, in which case the event is left to be erased.
    fn living_user(&mut self, name: &str) -> Option<UserId> {
        let id = self.intern_user(name);
        self.needs_erasing |= self.users[id].deleted;
        (!self.users[id].deleted).then_some(id)
    }

    fn intern_post(&mut self, name: &str) -> PostId {
        let id = self.post_names.intern(name);
        self.posts.grow(self.post_names.len());
        id
    }

    fn apply_post(&mut self, position: Position, post: &Post, with_words: bool) {
        let original = post.repost_of_post.as_deref().filter(|&id| id != post.id).map(|id| self.intern_post(id));
        let (id, version) = (self.intern_post(&post.id), Version::of(post));
        if !self.posts.is_unseen(id) {
            self.needs_erasing = true;
            if !self.posts.live(id).is_some_and(|old| version.replaces(old.version)) {
                return;
            }
        }
        let repost = post.is_repost();
        let source = if repost { &post.repost_of_user } else { &post.reply_to_user };
        let language = post.lang.as_deref().map(Language::parse).unwrap_or_default();
        let stored = Stored {
            user: self.intern_user(&post.user),
            time: moment(post.time),
            version,
            position,
            content: self.read_content(post, if with_words { &post.text } else { "" }, language),
            language,
            followers: post.followers.unwrap_or(0),
            repost,
            source: source.as_deref().map(|name| self.intern_user(name)),
            original,
        };
        self.needs_erasing |= !self.is_open(stored) && (original.is_some() || self.posts.is_reposted(id));
        self.store(id, stored);
        self.draw_card(id);
        self.needs_erasing |= self.card(id).is_none();
    }

    /// Puts a post in its slot, and notes whom it hangs on.
    pub(super) fn store(&mut self, id: PostId, post: Stored) {
        for user in post.authors() {
            let posts = &mut self.users[user].posts;
            packed::insert(posts, posts.len(), id);
        }
        self.posts.put(id, Slot::Live(post));
    }

    fn apply_link(&mut self, link: &Link, time: Time) {
        let Some(user) = self.living_user(&link.user) else { return };
        let target = link.target.as_deref().and_then(|name| self.living_user(name));
        if let Some(target) = target {
            self.set_link(user, link.relation, target, time, link.active);
        }
        let Some(id) = &link.id else { return };
        let said = NamedLink { target, undone: (!link.active).then_some(time) };
        let named = self.named_links.learn(user, link.relation, id, said);
        if let (Some(target), Some(undone)) = (named.target, named.undone) {
            self.set_link(user, link.relation, target, undone, false);
        }
    }

    fn apply_profile(&mut self, profile: &Profile, time: Time) {
        let Some(id) = self.living_user(&profile.user) else { return };
        let mut withdraws = false;
        self.change_user(id, |user| {
            for (field, value) in [(&mut user.handle, &profile.handle), (&mut user.location, &profile.location)] {
                if let Some(value) = value {
                    withdraws |= field.value.as_deref().is_some_and(|old| old != value);
                    field.set(time, Some(value.as_str().into()));
                }
            }
            if profile.age.is_some() {
                user.age.set(time, profile.age);
            }
            if profile.opt_out.is_some() {
                user.controls_mut().opt_out.set(time, profile.opt_out);
            }
        });
        self.needs_erasing |= withdraws;
    }

    fn apply_account(&mut self, account: &Account, time: Time) {
        let Some(id) = self.living_user(&account.user) else { return };
        if account.standing == Standing::Deleted {
            self.change_user(id, |user| (user.deleted, user.handle) = (true, Default::default()));
            self.users[id] = User { deleted: true, ..User::default() };
            self.needs_erasing = true;
        } else {
            let suspends = Some(account.standing == Standing::Suspended);
            self.change_user(id, |user| _ = user.controls_mut().suspended.set(time, suspends));
        }
    }
}

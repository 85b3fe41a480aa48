//! Posts as stored, and as they count once reposts, visibility and their authors' standing are taken in.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use tagweave_events::{Event, Language, Post, Time, Visibility};
use tagweave_storage::Position;

use super::{Content, Ledger};
use crate::clock::Moment;
use crate::ids::{PostId, UserId};

/// How many reposts of reposts are followed to the original. It also ends a cycle.
const MAX_CHAIN: usize = 4;

/// Tells two versions of a post apart. The greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Version {
    edited: Time,
    pub visibility: Visibility,
    digest: u64,
}

impl Version {
    pub fn of(post: &Post) -> Self {
        let mut hasher = DefaultHasher::new();
        post.hash(&mut hasher);
        Self { edited: post.edited.unwrap_or(Time::ALWAYS), visibility: post.visibility, digest: hasher.finish() }
    }

    /// New content with no `edited` time is an edit made on arrival.
    pub fn replaces(self, old: Self) -> bool {
        let undated = self.edited == Time::ALWAYS && (self.edited, self.visibility) == (old.edited, old.visibility);
        if undated { self != old } else { self > old }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stored {
    pub user: UserId,
    pub time: Moment,
    pub version: Version,
    /// The log entry that holds this version, and its text.
    pub position: Position,
    pub content: Content,
    pub language: Language,
    pub followers: u32,
    pub repost: bool,
    /// The author reposted or, if it is no repost, replied to.
    pub source: Option<UserId>,
    pub original: Option<PostId>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) enum Slot {
    /// Only named by a repost so far.
    #[default]
    Unseen,
    /// Gone for good. The time is no earlier than the post's, and says when retention may forget the id.
    Deleted(Moment),
    Live(Stored),
}

/// A post as it counts.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Card {
    pub user: UserId,
    pub time: Moment,
    pub content: Content,
    pub language: Language,
    pub followers: u32,
    pub repost: bool,
    /// Whether it counts for everyone, or only in its author's own history.
    pub public: bool,
    /// The author reposted or replied to.
    pub source: Option<UserId>,
}

impl Ledger {
    pub(super) fn stored(&self, id: PostId) -> Option<&Stored> {
        match &self.posts[id] {
            Slot::Live(post) => Some(post),
            Slot::Unseen | Slot::Deleted(_) => None,
        }
    }

    /// A post, then its original, and so on, as far as they are known.
    pub(super) fn chain<'a>(&'a self, post: &'a Stored) -> impl Iterator<Item = &'a Stored> {
        std::iter::successors(Some(post), |post| self.stored(post.original?)).take(MAX_CHAIN)
    }

    /// The accounts whose words a post carries.
    fn authors<'a>(&'a self, post: &Stored) -> impl Iterator<Item = &'a super::User> + use<'a> {
        [Some(post.user), post.source.filter(|_| post.repost)].into_iter().flatten().map(|user| &self.users[user])
    }

    /// `None` if the post is unseen or deleted, or goes with a deleted original or account.
    pub fn card(&self, id: PostId) -> Option<Card> {
        let post = self.stored(id)?;
        let Stored { user, time, content, language, followers, repost, source, .. } = *post;
        let mut card = Card { user, time, content, language, followers, repost, source, public: true };
        for (depth, link) in self.chain(post).enumerate() {
            let orphaned = link.original.is_some_and(|original| matches!(self.posts[original], Slot::Deleted(_)));
            if orphaned || self.authors(link).any(|author| author.deleted) {
                return None;
            }
            card.public &=
                link.version.visibility == Visibility::Public && self.authors(link).all(super::User::is_visible);
            if depth > 0 {
                (card.content, card.language, card.source) = (link.content, link.language, Some(link.user));
            }
        }
        if !self.is_open(post) {
            card.content = card.content.tags_only();
        }
        Some(card)
    }

    /// Whether the post, and whatever it reposts, was published to everyone. Only then is its text kept.
    pub(super) fn is_open(&self, post: &Stored) -> bool {
        self.chain(post).all(|link| link.version.visibility == Visibility::Public)
    }

    /// Every post that counts, by id.
    pub fn cards(&self) -> impl Iterator<Item = (PostId, Card)> + '_ {
        self.posts.iter().filter_map(|(id, _)| Some((id, self.card(id)?)))
    }

    /// How many post ids there are, of whatever kind.
    pub fn post_ids(&self) -> usize {
        self.posts.len()
    }

    /// The log entry and the id under which a post's text is found.
    pub fn whereabouts(&self, id: PostId) -> Option<(Position, String)> {
        Some((self.stored(id)?.position, self.post_names.name(id).to_owned()))
    }

    /// The posts whose cards an event can change.
    pub fn affected_by(&self, event: &Event) -> Vec<PostId> {
        let of_user = |name: &str| self.user(name).map(|user| user.posts.clone()).unwrap_or_default();
        let mut found = match event {
            Event::Post(post) => self.post_names.get(&post.id).into_iter().collect(),
            Event::DeletePost(deletion) => self.post_names.get(&deletion.id).into_iter().collect(),
            Event::Account(account) => of_user(&account.user),
            Event::Profile(profile) => {
                let opted_out = self.user(&profile.user).is_some_and(|user| user.opt_out.value == Some(true));
                if profile.opt_out == Some(!opted_out) { of_user(&profile.user) } else { Vec::new() }
            }
            Event::Link(_) | Event::Dismiss(_) | Event::Ban(_) => Vec::new(),
        };
        let mut level = 0;
        for _ in 0..MAX_CHAIN {
            let next: Vec<_> = found[level..].iter().filter_map(|id| self.reposts.get(id)).flatten().copied().collect();
            level = found.len();
            found.extend(next);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn post_id(&self, name: &str) -> Option<PostId> {
        self.post_names.get(name)
    }
}

//! Posts as they count, once reposts, visibility and their authors' standing are taken in.

use serde::{Deserialize, Serialize};
use tagweave_events::{Event, Language, Visibility};

use super::posts::Stored;
use super::{Content, Ledger};
use crate::clock::Moment;
use crate::ids::{PostId, UserId};
use crate::packed::Table;

/// How many reposts of reposts are followed to the original. It also ends a cycle.
const MAX_CHAIN: usize = 4;

const REPOST: u8 = 1;
const COUNTS: u8 = 2;
const PUBLIC: u8 = 4;

/// All that a request reads of a post.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Card {
    pub user: UserId,
    pub time: Moment,
    pub content: Content,
    pub language: Language,
    /// The author reposted or replied to.
    pub source: Option<UserId>,
    flags: u8,
}

const _: () = assert!(size_of::<Card>() == 24);

pub type Cards = Table<PostId, Card>;

impl Card {
    pub(super) fn of(post: &Stored) -> Self {
        let Stored { user, time, content, language, source, repost, .. } = *post;
        Self { user, time, content, language, source, flags: if repost { REPOST } else { 0 } }
    }

    /// Whether it is live, and goes with no deleted original or account.
    fn counts(&self) -> bool {
        self.flags & COUNTS != 0
    }

    pub fn is_repost(&self) -> bool {
        self.flags & REPOST != 0
    }

    /// Whether it counts for everyone, or at most in its author's own history.
    pub fn is_public(&self) -> bool {
        self.flags & PUBLIC != 0
    }
}

impl Ledger {
    /// A card for every post id. Those that the index lists all count.
    pub fn cards(&self) -> &Cards {
        &self.posts.cards
    }

    /// The card of a post that counts.
    pub fn card(&self, id: PostId) -> Option<Card> {
        Some(self.posts.cards[id]).filter(Card::counts)
    }

    /// A post, then its original, and so on, as far as they are known.
    pub(super) fn chain(&self, post: Stored) -> impl Iterator<Item = Stored> + '_ {
        std::iter::successors(Some(post), |post| self.posts.live(post.original?)).take(MAX_CHAIN)
    }

    /// Whether the post, and whatever it reposts, was published to everyone. Only then is its text kept.
    pub(super) fn is_open(&self, post: Stored) -> bool {
        self.chain(post).all(|link| link.version.visibility == Visibility::Public)
    }

    /// Works out a post's card afresh.
    pub(super) fn draw_card(&mut self, id: PostId) {
        let Some(post) = self.posts.live(id) else { return };
        let (mut card, mut counts, mut open, mut visible) = (Card::of(&post), true, true, true);
        for (depth, link) in self.chain(post).enumerate() {
            let orphaned = link.original.is_some_and(|original| self.posts.is_deleted(original));
            counts &= !orphaned && !link.authors().any(|author| self.users[author].deleted);
            open &= link.version.visibility == Visibility::Public;
            visible &= link.authors().all(|author| self.users[author].is_visible());
            if depth > 0 {
                (card.content, card.language, card.source) = (link.content, link.language, Some(link.user));
            }
        }
        if !open {
            card.content = card.content.tags_only();
        }
        if counts {
            card.flags |= if open && visible { COUNTS | PUBLIC } else { COUNTS };
        }
        self.posts.cards[id] = card;
    }

    /// The posts whose cards an event can change, but for a new post's own.
    pub fn affected_by(&self, event: &Event) -> Vec<PostId> {
        let of_user = |name: &str| self.user(name).map(|user| user.posts.clone()).unwrap_or_default();
        let mut found = match event {
            Event::Post(post) => self.post_names.get(&post.id).into_iter().collect(),
            Event::DeletePost(deletion) => self.post_names.get(&deletion.id).into_iter().collect(),
            Event::Account(account) => of_user(&account.user),
            Event::Profile(profile) => {
                let opted_out =
                    self.user(&profile.user).is_some_and(|user| user.controls().opt_out.value == Some(true));
                if profile.opt_out == Some(!opted_out) { of_user(&profile.user) } else { Vec::new() }
            }
            Event::Link(_) | Event::Dismiss(_) | Event::Ban(_) => Vec::new(),
        };
        let mut level = 0;
        for _ in 0..MAX_CHAIN {
            let next: Vec<_> = found[level..].iter().flat_map(|&id| self.posts.reposts_of(id)).collect();
            level = found.len();
            found.extend(next);
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

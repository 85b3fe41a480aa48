//! Posts as they were sent, held in about 36 bytes each.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tagweave_events::{Language, Post, Time, Visibility};
use tagweave_storage::Position;

use super::{Card, Cards, Content};
use crate::clock::Moment;
use crate::ids::{Id, PostId, UserId};
use crate::packed::{Sorted, Table};

/// Tells two versions of a post apart. The greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version {
    edited: Time,
    pub visibility: Visibility,
    digest: [u8; 6],
}

impl Version {
    pub fn of(post: &Post) -> Self {
        let mut hasher = DefaultHasher::new();
        post.hash(&mut hasher);
        let [digest @ .., _, _] = hasher.finish().to_be_bytes();
        Self { edited: post.edited.unwrap_or(Time::ALWAYS), visibility: post.visibility, digest }
    }

    /// New content with no `edited` time is an edit made on arrival.
    pub fn replaces(self, old: Self) -> bool {
        let undated = self.edited == Time::ALWAYS && (self.edited, self.visibility) == (old.edited, old.visibility);
        if undated { self != old } else { self > old }
    }
}

#[derive(Clone, Copy)]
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

impl Stored {
    /// The accounts whose words it carries.
    pub fn authors(self) -> impl Iterator<Item = UserId> {
        [Some(self.user), self.source.filter(|&source| self.repost && source != self.user)].into_iter().flatten()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// Only named by a repost so far.
    Unseen,
    /// Gone for good. The time is no earlier than the post's, and says when retention may forget the id.
    Deleted(Moment),
    Live(Stored),
}

impl Slot {
    pub fn live(self) -> Option<Stored> {
        match self {
            Self::Live(post) => Some(post),
            Self::Unseen | Self::Deleted(_) => None,
        }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Stage {
    #[default]
    Unseen,
    Deleted,
    Live(Visibility),
}

/// What every post has, and no request reads.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Receipt {
    stage: Stage,
    digest: [u8; 6],
    position: [u8; 5],
}

/// What a repost said itself, where its card says what the original does.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Repost {
    original: PostId,
    source: Option<UserId>,
    content: Content,
    language: Language,
}

/// A post's card doubles as the store of what it said, and what few posts have is kept apart.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Posts {
    pub cards: Cards,
    receipts: Table<PostId, Receipt>,
    reposts: Sorted<(PostId, Repost)>,
    /// Each original, with a post that reposts it or once did.
    reposted: Sorted<(PostId, PostId)>,
    edited: FxHashMap<PostId, Time>,
    /// It ends with the last post that gave a count.
    followers: Table<PostId, u32>,
}

impl Posts {
    /// Adds unseen posts until there are `len`.
    pub fn grow(&mut self, len: usize) {
        self.cards.grow(len);
        self.receipts.grow(len);
    }

    pub fn slot(&self, id: PostId) -> Slot {
        let (card, Receipt { stage, digest, position: [a, b, c, d, e] }) = (self.cards[id], self.receipts[id]);
        let visibility = match stage {
            Stage::Unseen => return Slot::Unseen,
            Stage::Deleted => return Slot::Deleted(card.time),
            Stage::Live(visibility) => visibility,
        };
        let own = card.is_repost().then(|| self.reposts.under(id).next()).flatten();
        Slot::Live(Stored {
            user: card.user,
            time: card.time,
            version: Version { edited: self.edited.get(&id).copied().unwrap_or(Time::ALWAYS), visibility, digest },
            position: Position::from_le_bytes([a, b, c, d, e, 0, 0, 0]),
            content: own.map_or(card.content, |own| own.content),
            language: own.map_or(card.language, |own| own.language),
            followers: self.followers(id),
            repost: card.is_repost(),
            source: own.map_or(card.source, |own| own.source),
            original: own.map(|own| own.original),
        })
    }

    pub fn live(&self, id: PostId) -> Option<Stored> {
        self.slot(id).live()
    }

    /// How many are live, if those come first.
    pub fn leading_live(&self) -> usize {
        self.receipts.values().partition_point(|receipt| matches!(receipt.stage, Stage::Live(_)))
    }

    pub fn is_unseen(&self, id: PostId) -> bool {
        matches!(self.receipts[id].stage, Stage::Unseen)
    }

    pub fn is_deleted(&self, id: PostId) -> bool {
        matches!(self.receipts[id].stage, Stage::Deleted)
    }

    pub fn followers(&self, id: PostId) -> u32 {
        self.followers.get(id).copied().unwrap_or(0)
    }

    pub fn is_reposted(&self, id: PostId) -> bool {
        self.reposts_of(id).next().is_some()
    }

    pub fn reposts_of(&self, id: PostId) -> impl Iterator<Item = PostId> + '_ {
        self.reposted.under(id)
    }

    /// The post counts for nothing until its card is drawn.
    pub fn put(&mut self, id: PostId, slot: Slot) {
        if self.cards[id].is_repost() {
            self.reposts.remove(|other| other.0 < id, |other| other.0 == id);
        }
        self.edited.remove(&id);
        (self.cards[id], self.receipts[id]) = Default::default();
        let post = match slot {
            Slot::Unseen => return,
            Slot::Deleted(time) => return (self.cards[id].time, self.receipts[id].stage) = (time, Stage::Deleted),
            Slot::Live(post) => post,
        };
        let Stored { version: Version { edited, visibility, digest }, source, content, language, .. } = post;
        let [position @ .., _, _, _] = post.position.to_le_bytes();
        self.receipts[id] = Receipt { stage: Stage::Live(visibility), digest, position };
        self.cards[id] = Card::of(&post);
        if let Some(original) = post.original {
            self.reposts.insert((id, Repost { original, source, content, language }), |other| other.0 < id);
            self.reposted.add((original, id));
        }
        if edited != Time::ALWAYS {
            self.edited.insert(id, edited);
        }
        if post.followers != self.followers(id) {
            self.followers.grow(id.index() + 1);
            self.followers[id] = post.followers;
        }
    }
}

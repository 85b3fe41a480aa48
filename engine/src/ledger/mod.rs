//! The facts that the events add up to, on dense ids. The same events in any order give the same facts.

mod admit;
mod apply;
mod card;
mod compact;
mod content;
mod fate;
mod latest;
mod named_links;
mod posts;
mod reading;
mod user;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tagweave_events::tag_key;
use tagweave_storage::Position;

pub use self::card::{Card, Cards};

pub use self::content::{Content, Written};
pub use self::fate::Fate;
use self::latest::Switches;
use self::named_links::NamedLinks;
use self::posts::Posts;
use self::reading::StemMemo;
pub use self::user::{Controls, NO_CONTROLS, User};
use crate::clock::Moment;
use crate::ids::{PostId, SpellingId, TagId, TermId, UserId};
use crate::packed::{Names, Records, Sorted, Table};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The last log entry applied.
    pub position: Position,
    /// Posts before this are past the retention period.
    horizon: Moment,
    /// Whether the log holds something that a later event has withdrawn.
    pub needs_erasing: bool,
    /// Where each live feed resumes.
    pub cursors: BTreeMap<String, u64>,

    pub user_names: Names<UserId>,
    pub users: Table<UserId, User>,
    /// Each account under a digest of its handle.
    handles: Sorted<(u64, UserId)>,
    named_links: NamedLinks,

    post_names: Names<PostId>,
    posts: Posts,
    contents: Records,
    #[serde(skip)]
    stems: StemMemo,

    pub tags: Names<TagId>,
    pub spellings: Names<SpellingId>,
    pub terms: Names<TermId>,
    pub bans: Switches<TagId>,
}

impl Ledger {
    /// The tag that this spelling belongs to, if anyone has written, dismissed or banned it.
    pub fn tag(&self, spelling: &str) -> Option<TagId> {
        self.tags.get(&tag_key(spelling))
    }

    /// Builds now the tables that would otherwise be built by the first event or request to need them.
    pub fn wake(&self) {
        rayon::join(
            || self.post_names.wake(),
            || {
                self.user_names.wake();
                self.named_links.wake();
                self.tags.wake();
                self.spellings.wake();
                self.terms.wake();
            },
        );
    }

    pub fn post_id(&self, name: &str) -> Option<PostId> {
        self.post_names.get(name)
    }

    /// The log entry and the id under which a post's text is found.
    pub fn whereabouts(&self, id: PostId) -> Option<(Position, String)> {
        Some((self.posts.live(id)?.position, self.post_names.name(id).to_owned()))
    }

    /// The author's follower count, as the post gave it.
    pub fn followers_at(&self, id: PostId) -> u32 {
        self.posts.followers(id)
    }
}

//! The facts that the events add up to, on dense ids. The same events in any order give the same facts.

mod admit;
mod apply;
mod compact;
mod content;
mod fate;
mod latest;
mod post;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tagweave_events::{Relation, Time, tag_key};
use tagweave_storage::Position;

use self::content::Contents;
pub use self::content::{Content, Written};
pub use self::fate::Fate;
use self::latest::{Latest, Switches};
pub use self::post::Card;
use self::post::Slot;
use crate::clock::Moment;
use crate::ids::{PostId, SpellingId, Table, TagId, TermId, UserId};
use crate::names::Names;

/// What is known of one account.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct User {
    pub deleted: bool,
    suspended: Latest<Option<bool>>,
    pub opt_out: Latest<Option<bool>>,
    pub handle: Latest<Option<Box<str>>>,
    pub location: Latest<Option<Box<str>>>,
    pub age: Latest<Option<u8>>,
    pub follows: Switches<UserId>,
    pub blocks: Switches<UserId>,
    pub dismissed: Switches<TagId>,
    /// Everyone who has ever followed or unfollowed this user. Their own `follows` says which.
    pub followers: Vec<UserId>,
    /// The posts whose audience hangs on this account: its own, and reposts of them.
    posts: Vec<PostId>,
}

impl User {
    /// Whether the account may shape what others see.
    pub fn is_visible(&self) -> bool {
        !self.deleted && self.suspended.value != Some(true) && self.opt_out.value != Some(true)
    }

    fn links(&self, relation: Relation) -> &Switches<UserId> {
        match relation {
            Relation::Follow => &self.follows,
            Relation::Block => &self.blocks,
        }
    }
}

/// A follow or block that the app gave an id. Its undoing may name only the id, and may arrive first.
#[derive(Clone, Default, Serialize, Deserialize)]
struct NamedLink {
    target: Option<UserId>,
    undone: Option<Time>,
}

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
    handles: BTreeMap<String, Vec<UserId>>,
    named_links: BTreeMap<(UserId, Relation, Box<str>), NamedLink>,

    post_names: Names<PostId>,
    posts: Table<PostId, Slot>,
    reposts: FxHashMap<PostId, Vec<PostId>>,
    contents: Contents,

    pub tags: Names<TagId>,
    pub spellings: Names<SpellingId>,
    pub terms: Names<TermId>,
    pub bans: Switches<TagId>,
}

impl Ledger {
    pub fn user(&self, name: &str) -> Option<&User> {
        self.user_names.get(name).map(|id| &self.users[id])
    }

    /// The tag that this spelling belongs to, if anyone has written, dismissed or banned it.
    pub fn tag(&self, spelling: &str) -> Option<TagId> {
        self.tags.get(&tag_key(spelling))
    }

    /// The account that a contact term names: `=id`, or `@handle` where a profile or else an id has that handle.
    pub fn contact(&self, term: TermId) -> Option<UserId> {
        let name = self.terms.name(term);
        let Some(handle) = name.strip_prefix('@') else {
            return self.user_names.get(name.strip_prefix('=')?);
        };
        let holders = self.handles.get(handle).into_iter().flatten().copied().filter(|&id| self.users[id].is_visible());
        let newest = holders.max_by_key(|&id| (self.users[id].handle.time, self.user_names.name(id)));
        newest.or_else(|| self.user_names.get(handle))
    }
}

/// A handle as mentions of it are written in terms, less the `@`.
fn handle_key(handle: &str) -> String {
    tag_key(handle.trim_start_matches('@'))
}

//! The live state: the ledger and its index, kept in step.

use serde::{Deserialize, Serialize};
use tagweave_events::{Event, Time};
use tagweave_storage::{Entry, Position};

use crate::clock::{Moment, moment};
use crate::ids::PostId;
use crate::index::{Change, Index};
use crate::ledger::Ledger;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub ledger: Ledger,
    pub index: Index,
}

impl State {
    /// A state whose index is still empty.
    pub fn unindexed(ledger: Ledger) -> Self {
        let mut index = Index::default();
        index.fit(&ledger);
        Self { ledger, index }
    }

    /// Indexes posts that arrived in any order, without inserting into the middle of a list.
    pub fn indexed(ledger: Ledger) -> Self {
        let Self { ledger, mut index } = Self::unindexed(ledger);
        let mut posts: Vec<PostId> = ledger.cards().ids().collect();
        posts.iter().for_each(|&id| index.change_terms(Change::Add, &ledger, id));
        posts.sort_by_key(|&id| ledger.cards()[id].time);
        posts.into_iter().for_each(|id| index.change_histories(Change::Add, &ledger, id));
        Self { ledger, index }
    }

    /// Adds a post to the index or removes it, as the ledger has it now.
    pub fn reindex(&mut self, change: Change, post: PostId) {
        self.index.change_histories(change, &self.ledger, post);
        self.index.change_terms(change, &self.ledger, post);
    }

    /// Adds the public posts, or the others.
    pub fn index_all(&mut self, posts: impl Iterator<Item = PostId>, public: bool) {
        for post in posts {
            if self.ledger.cards()[post].is_public() == public {
                self.reindex(Change::Add, post);
            }
        }
    }

    fn apply(&mut self, position: Position, event: &Event) {
        let mut affected = self.ledger.affected_by(event);
        // Newest first, so that lists shrink from their ends.
        affected.iter().rev().for_each(|&post| self.reindex(Change::Remove, post));
        self.ledger.apply_event(position, event, &affected);
        self.index.fit(&self.ledger);
        if let (Event::Post(post), true) = (event, affected.is_empty()) {
            affected.extend(self.ledger.post_id(&post.id));
        }
        affected.into_iter().for_each(|post| self.reindex(Change::Add, post));
    }

    pub fn apply_entry(&mut self, position: Position, entry: &Entry) {
        entry.events.iter().for_each(|event| self.apply(position, event));
        self.ledger.advance(position, entry.cursor.as_ref());
    }

    /// The times of the first and the newest public post.
    pub fn span(&self) -> Option<(Moment, Moment)> {
        self.index.span(self.ledger.cards())
    }

    /// The moment to rank for: `at`, but never before the newest public post.
    pub fn now(&self, at: Option<Time>) -> Moment {
        at.map(moment).max(self.span().map(|(_, newest)| newest)).unwrap_or(0)
    }
}

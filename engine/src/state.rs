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

    /// Adds posts to the index or removes them, as the ledger has them now.
    pub fn reindex(&mut self, change: Change, posts: impl IntoIterator<Item = PostId>) {
        for id in posts {
            if let Some(card) = self.ledger.card(id) {
                self.index.change(change, &self.ledger, id, card);
            }
        }
    }

    /// Fills an empty index from posts that arrived in any order, without inserting into the middle of a list.
    pub fn index_in_bulk(&mut self, mut posts: Vec<(Moment, PostId)>) {
        posts.sort_unstable();
        self.index.unordered_postings = true;
        self.reindex(Change::Add, posts.into_iter().map(|(_, id)| id));
        self.index.order_postings();
    }

    pub fn apply(&mut self, position: Position, event: &Event) {
        let mut affected = self.ledger.affected_by(event);
        // Newest first, so that lists shrink from their ends.
        self.reindex(Change::Remove, affected.iter().rev().copied());
        self.ledger.apply_event(position, event);
        self.index.fit(&self.ledger);
        if let (Event::Post(post), true) = (event, affected.is_empty()) {
            affected.extend(self.ledger.post_id(&post.id));
        }
        self.reindex(Change::Add, affected);
    }

    pub fn apply_entry(&mut self, position: Position, entry: &Entry) {
        entry.events.iter().for_each(|event| self.apply(position, event));
        self.ledger.advance(position, entry.cursor.as_ref());
    }

    /// The moment to rank for: `at`, but never before the newest public post.
    pub fn now(&self, at: Option<Time>) -> Moment {
        at.map(moment).max(self.index.span().map(|(_, newest)| newest)).unwrap_or(0)
    }
}

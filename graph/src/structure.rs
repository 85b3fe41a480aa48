//! The result of an analysis.

use serde::{Deserialize, Serialize};

use crate::edges::Edges;
use crate::rows::Rows;

/// Stands for no community in the flat arrays, at half the size of an `Option`.
pub(crate) const NONE: u32 = u32::MAX;

/// Users who stay together over time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Community {
    /// Kept from one analysis to the next for as long as the community lasts.
    pub id: u32,
    /// In ascending order.
    pub members: Vec<u32>,
    /// The members' three leading `(topic, share)`, largest first.
    pub topics: Vec<(u32, f32)>,
}

/// Communities, topics and similar users.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Structure {
    pub(crate) communities: Vec<Community>,
    /// Each user's community id.
    pub(crate) membership: Vec<u32>,
    /// For each period, each user's community id then.
    pub(crate) history: Vec<Vec<u32>>,
    pub(crate) user_topics: Rows,
    pub(crate) topic_terms: Rows,
    pub(crate) neighbours: Edges,
}

impl Structure {
    /// The id of the user's community: `None` for an unknown user, or one tied to nobody.
    pub fn community(&self, user: u32) -> Option<u32> {
        label_of(&self.membership, user)
    }

    /// All communities, largest first.
    pub fn communities(&self) -> &[Community] {
        &self.communities
    }

    /// The user's three leading `(topic, share)`, largest first, with recent periods weighing more.
    pub fn user_topics(&self, user: u32) -> &[(u32, f32)] {
        self.user_topics.row(user as usize)
    }

    /// The topic's likeliest `(term, probability)`, likeliest first.
    pub fn topic_terms(&self, topic: u32) -> &[(u32, f32)] {
        self.topic_terms.row(topic as usize)
    }

    /// The number of topics, which is zero if no two users share a term.
    pub fn topic_count(&self) -> usize {
        self.topic_terms.len()
    }

    /// Up to ten `(user, similarity)` by tags and topics, most similar first, each at most 1.
    pub fn neighbours(&self, user: u32) -> impl Iterator<Item = (u32, f32)> {
        self.neighbours.row(user as usize)
    }

    /// For each period, the community whose members the user was grouped with then.
    pub fn history(&self, user: u32) -> Vec<Option<u32>> {
        self.history.iter().map(|period| label_of(period, user)).collect()
    }
}

pub(crate) fn label_of(labels: &[u32], user: u32) -> Option<u32> {
    labels.get(user as usize).copied().filter(|&label| label != NONE)
}

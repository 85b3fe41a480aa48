//! Latent Dirichlet allocation.

mod fit;
mod infer;
mod lanes;

pub(crate) use infer::Workspace;
pub(crate) use lanes::{LANES, Lanes, dot};

use crate::entry::{Entry, keep_ranked};
use crate::rows::Rows;

/// The Dirichlet prior on a document's topics, in tokens for each topic.
const ALPHA: f32 = 0.1;
/// The Dirichlet prior on a topic's terms, in tokens for each term.
const BETA: f32 = 0.01;

/// Documents as bags of terms, whose ids are dense.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    documents: Rows,
    terms: usize,
}

impl Corpus {
    /// Adds a document of `(term, count)`.
    pub fn push(&mut self, document: &[(u32, f32)]) {
        self.terms = document.iter().map(|entry| entry.0 as usize + 1).fold(self.terms, usize::max);
        self.documents.push(document.iter().copied().filter(|entry| entry.1 > 0.0));
    }
}

/// A fitted topic model.
#[derive(Clone, Debug)]
pub struct Lda {
    topics: usize,
    /// The blocks of lanes that hold one value for each topic. Spare lanes have no weight.
    blocks: usize,
    /// For each term, its expected count in each topic plus the prior.
    counts: Vec<Lanes>,
    /// For each topic, what turns those counts into probabilities.
    normaliser: Vec<Lanes>,
}

impl Lda {
    /// The number of topics.
    pub(crate) fn topics(&self) -> usize {
        self.topics
    }

    /// The probability of each term in the topic.
    pub fn probabilities(&self, topic: usize) -> impl Iterator<Item = f32> {
        let normaliser = self.normaliser.as_flattened()[topic];
        self.counts.chunks(self.blocks).map(move |term| term.as_flattened()[topic] * normaliser)
    }

    /// The topic's `most` likeliest terms, likeliest first.
    pub(crate) fn top_terms(&self, topic: usize, most: usize) -> Vec<(u32, f32)> {
        let mut terms: Vec<Entry> = (0..).zip(self.probabilities(topic)).collect();
        keep_ranked(&mut terms, most);
        terms
    }

    pub(crate) fn blocks(&self) -> usize {
        self.blocks
    }

    fn term(&self, term: u32) -> &[Lanes] {
        &self.counts[term as usize * self.blocks..][..self.blocks]
    }
}

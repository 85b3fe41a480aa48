//! One topic model for all users, fitted on a bounded sample, and each user's topics by period.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::activity::ByUser;
use crate::lda::{Corpus, Lanes, Lda, Workspace};
use crate::random::{fraction, shuffled};
use crate::rows::{Entry, Rows, keep_ranked, merge_equal};
use crate::{Activity, Period, Settings};

/// The tokens that the model is fitted on: at least the first, or the second for each user.
const SAMPLE_TOKENS: (usize, usize) = (400_000, 2);
/// The most tokens times topics in the sample. Fitting holds four bytes for each.
const SAMPLE_CELLS: usize = 50_000_000;
/// The most tokens read from one user in one period. More barely change their topics.
const DOCUMENT_TOKENS: f32 = 192.0;
/// The most terms in the model, which keeps it in the processor's cache.
const VOCABULARY: usize = 30_000;
/// Passes over the sample. Held-out perplexity gains a few percent after this many.
const PASSES: usize = 24;

/// The fitted model and its vocabulary.
pub(crate) struct Topics {
    model: Lda,
    /// The caller's id of each of the model's terms.
    terms: Vec<u32>,
    index: FxHashMap<u32, u32>,
    seed: u64,
}

/// A weight for each user and topic. A user with no known terms has only zeros.
pub(crate) struct TopicVectors {
    blocks: usize,
    values: Vec<Lanes>,
}

impl Topics {
    /// Fits the model. A document is all that one user wrote.
    pub fn fit(activity: &Activity, settings: &Settings) -> Self {
        let sample = sample(activity, settings);
        let mut writers = FxHashMap::<u32, f32>::default();
        sample.triples().for_each(|(_, term, _)| *writers.entry(term).or_default() += 1.0);
        // A term that only one user writes says nothing about who is alike.
        let mut shared: Vec<Entry> = writers.into_iter().filter(|term| term.1 > 1.0).collect();
        keep_ranked(&mut shared, VOCABULARY);
        let terms: Vec<u32> = shared.iter().map(|term| term.0).collect();
        let index: FxHashMap<u32, u32> = terms.iter().copied().zip(0..).collect();
        let (mut corpus, mut document) = (Corpus::default(), Vec::new());
        for user in 0..sample.len() {
            document.clear();
            document.extend(known(&index, sample.row(user).iter().copied()));
            corpus.push(&document);
        }
        let model = Lda::fit(&corpus, settings.topics, PASSES, settings.seed);
        Self { model, terms, index, seed: settings.seed }
    }

    /// Each topic's likeliest terms. There are no topics if no term is shared.
    pub fn descriptions(&self) -> Rows {
        // The terms that describe a topic.
        const TERMS_SHOWN: usize = 30;
        let topics = if self.terms.is_empty() { 0 } else { self.model.topics() };
        Rows::build(topics, |topic, row| {
            let top = self.model.top_terms(topic, TERMS_SHOWN);
            row.extend(top.iter().map(|&(term, chance)| (self.terms[term as usize], chance)));
        })
    }

    pub fn zeros(&self, users: usize) -> TopicVectors {
        let blocks = self.model.blocks();
        TopicVectors { blocks, values: vec![Lanes::default(); users * blocks] }
    }

    /// Each user's expected tokens in each topic during the period.
    pub fn infer(&self, period: &Period, users: usize) -> TopicVectors {
        let written = ByUser::new(&period.terms, users);
        let mut vectors = self.zeros(users);
        vectors.values.par_chunks_mut(vectors.blocks).enumerate().for_each_init(
            <(Workspace, Vec<Entry>)>::default,
            |(space, document), (user, tokens)| {
                document.clear();
                document.extend(known(&self.index, thinned(written.of(user), self.seed)));
                if !document.is_empty() {
                    self.model.infer(document, tokens, space);
                }
            },
        );
        vectors
    }
}

impl TopicVectors {
    pub fn users(&self) -> usize {
        self.values.len() / self.blocks
    }

    pub fn blocks(&self) -> usize {
        self.blocks
    }

    pub fn of(&self, user: usize) -> &[Lanes] {
        &self.values[user * self.blocks..][..self.blocks]
    }

    /// Fades these vectors by `memory` and adds the next period's.
    pub fn advance(&mut self, memory: f32, next: &Self) {
        for (kept, new) in self.values.as_flattened_mut().iter_mut().zip(next.values.as_flattened()) {
            *kept = *kept * memory + new;
        }
    }

    /// The leading topics of a group and their shares, with each member counting equally.
    pub fn leading(&self, members: &[u32], row: &mut Vec<Entry>) {
        // The topics that describe a user or a community, as in the paper.
        const TOPICS_SHOWN: usize = 3;
        row.extend((0..).zip(self.values[..self.blocks].as_flattened()).map(|(t, _)| (t, 0.0)));
        let mut writers = 0.0;
        for &member in members {
            let tokens = self.of(member as usize).as_flattened();
            let total: f32 = tokens.iter().sum();
            if total > 0.0 {
                row.iter_mut().zip(tokens).for_each(|(sum, tokens)| sum.1 += tokens / total);
                writers += 1.0;
            }
        }
        row.retain(|topic| topic.1 > 0.0);
        keep_ranked(row, TOPICS_SHOWN);
        row.iter_mut().for_each(|topic| topic.1 /= writers);
    }
}

/// The documents of users drawn at random until the sample is full.
fn sample(activity: &Activity, settings: &Settings) -> Rows {
    let (users, seed) = (activity.users.len(), settings.seed);
    let wanted = SAMPLE_TOKENS.0.max(users * SAMPLE_TOKENS.1);
    let mut room = wanted.min(SAMPLE_CELLS / settings.topics.max(1)) as f32;
    let periods: Vec<_> = activity.periods.iter().map(|p| ByUser::new(&p.terms, users)).collect();
    let (mut sample, mut document) = (Rows::default(), Vec::new());
    for user in shuffled(0..users, seed) {
        document.extend(periods.iter().flat_map(|period| thinned(period.of(user), seed)));
        merge_equal(&mut document);
        room -= document.iter().map(|term| term.1).sum::<f32>();
        if !document.is_empty() {
            sample.push(document.drain(..));
        }
        if room <= 0.0 {
            break;
        }
    }
    sample
}

/// An even sample of at most [`DOCUMENT_TOKENS`] of one user's tokens.
fn thinned(written: &[(u32, u32, u32)], seed: u64) -> impl Iterator<Item = Entry> {
    let tokens: u64 = written.iter().map(|entry| u64::from(entry.2)).sum();
    let rate = (DOCUMENT_TOKENS / tokens as f32).min(1.0);
    let mut owed = written.first().map_or(0.0, |entry| fraction(seed, entry.0.into()));
    written.iter().filter_map(move |&(_, term, count)| {
        owed += count as f32 * rate;
        (owed >= 1.0).then(|| {
            let kept = owed as u32 as f32;
            owed -= kept;
            (term, kept)
        })
    })
}

/// The entries whose term is in the vocabulary, under the model's ids.
fn known(index: &FxHashMap<u32, u32>, entries: impl Iterator<Item = Entry>) -> impl Iterator<Item = Entry> {
    entries.filter_map(|(term, count)| Some((*index.get(&term)?, count)))
}

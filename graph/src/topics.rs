//! One topic model for all users, fitted on a bounded sample, and each user's topics by period.

use rustc_hash::FxHashMap;

use crate::activity::counted;
use crate::entry::{Entry, keep_ranked, merge_equal};
use crate::lda::{Corpus, LANES, Lanes, Lda, Workspace};
use crate::random::{fraction, shuffled};
use crate::rows::Rows;
use crate::{Activity, Posts, Settings};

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
    pub blocks: usize,
    pub values: Vec<Lanes>,
}

/// Buffers that one thread reuses from user to user.
pub(crate) type Scratch = (Vec<Entry>, Workspace);

impl Topics {
    /// Fits the model. A document is all that one user wrote.
    pub fn fit(activity: &dyn Activity, settings: &Settings) -> Self {
        let sample = sample(activity, settings);
        let mut writers = FxHashMap::<u32, f32>::default();
        sample.entries().iter().for_each(|&(term, _)| *writers.entry(term).or_default() += 1.0);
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
        Rows::build(topics, topics * TERMS_SHOWN, |topic, row| {
            let top = self.model.top_terms(topic, TERMS_SHOWN);
            row.extend(top.iter().map(|&(term, chance)| (self.terms[term as usize], chance)));
        })
    }

    pub fn zeros(&self, users: usize) -> TopicVectors {
        let blocks = self.model.blocks();
        TopicVectors { blocks, values: vec![Lanes::default(); users * blocks] }
    }

    /// The values in a user's vector, of which the spare ones stay zero.
    pub fn width(&self) -> usize {
        self.model.blocks() * LANES
    }

    /// Fills the user's `vector`, which starts at zero, with how many of the sorted `terms` to expect in each topic.
    pub fn infer(&self, user: usize, terms: &[u32], vector: &mut [Lanes], (document, space): &mut Scratch) {
        document.clear();
        document.extend(known(&self.index, thinned(user, terms, self.seed)));
        if !document.is_empty() {
            self.model.infer(document, vector, space);
        }
    }
}

impl TopicVectors {
    pub fn users(&self) -> usize {
        self.values.len() / self.blocks
    }

    pub fn of(&self, user: usize) -> &[Lanes] {
        &self.values[user * self.blocks..][..self.blocks]
    }

    /// Every user's values, one after the other.
    pub fn all(&self) -> &[f32] {
        self.values.as_flattened()
    }
}

/// The documents of users drawn at random until the sample is full.
fn sample(activity: &dyn Activity, settings: &Settings) -> Rows {
    let (users, seed) = (activity.users().len(), settings.seed);
    let wanted = SAMPLE_TOKENS.0.max(users * SAMPLE_TOKENS.1);
    let mut room = wanted.min(SAMPLE_CELLS / settings.topics.max(1)) as f32;
    let (mut sample, mut posts, mut document) = (Rows::default(), Posts::default(), Vec::new());
    for user in shuffled(0..users, seed) {
        for period in 0..activity.period_count() {
            posts.read(activity, user, period);
            document.extend(thinned(user, &posts.terms, seed));
        }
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

/// An even sample of at most [`DOCUMENT_TOKENS`] of one user's sorted terms.
fn thinned(user: usize, terms: &[u32], seed: u64) -> impl Iterator<Item = Entry> {
    let rate = (DOCUMENT_TOKENS / terms.len() as f32).min(1.0);
    let mut owed = fraction(seed, user as u64);
    counted(terms).filter_map(move |(term, count)| {
        owed += count * rate;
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

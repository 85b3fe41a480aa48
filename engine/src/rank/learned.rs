//! The learned method. Serving and training both get their candidates and features here.

use super::fetch::BATCH;
use super::policy::Offer;
use super::pool::{Candidate, Pool};
use super::present::{add_generated, present};
use super::probe::Probe;
use super::sources::{Associations, Circles, Company, Evidence, Habit, Life, Season, SimilarPosts, Spelling};
use super::{Ask, Reasons, community_of};
use crate::error::Result;
use crate::features::{Rows, Sources};
use crate::ids::TagId;
use crate::learn::softmax;
use crate::reply::RankedTag;

/// The candidates for one question, and the evidence that describes them.
pub struct Candidates<'a> {
    pub list: Vec<Candidate>,
    evidence: Vec<&'a dyn Evidence>,
    reasons: &'a dyn Fn() -> Reasons<'a>,
}

impl Candidates<'_> {
    /// Gathers the evidence, which lasts as long as `then` runs.
    pub fn gather<T>(ask: &Ask, then: impl FnOnce(&Candidates) -> T) -> T {
        let (probe, community) = (Probe::of(ask), community_of(ask));
        let similar = SimilarPosts::gather(ask, &probe);
        let spelling = Spelling::gather(ask, &probe);
        let evidence: [&dyn Evidence; 8] = [
            &spelling,
            &similar,
            &Habit::gather(ask),
            &Associations::gather(ask, &probe),
            &Circles::gather(ask, community, similar.authors()),
            &Life::gather(ask),
            &Season::gather(ask),
            &Company::gather(ask, &probe),
        ];
        let mut pool = Pool::new(ask);
        evidence.iter().for_each(|source| source.propose(&mut pool));

        let reasons = || Reasons::new(ask, community).with_text(similar.close_posts(), spelling.spelled());
        then(&Candidates { list: pool.candidates, evidence: evidence.to_vec(), reasons: &reasons })
    }

    /// Adds a row of features for each tag.
    pub fn describe(&self, ask: &Ask, tags: &[TagId], rows: &mut Rows) {
        for batch in tags.chunks(BATCH) {
            ask.fetch_histories(batch.iter().copied());
            self.evidence.iter().for_each(|source| source.fetch(batch));
            for &tag in batch {
                self.evidence.iter().for_each(|source| source.describe(tag, rows));
                rows.end_row();
            }
        }
    }

    /// For each candidate, its share of the chance of being the user's choice.
    pub fn chances(&self, ask: &Ask) -> Result<Vec<f32>> {
        let mut rows = Rows::with_room(self.list.len());
        self.describe(ask, &self.list.iter().map(|candidate| candidate.tag).collect::<Vec<_>>(), &mut rows);
        let mut scores = ask.model.rankers.of(ask.task()).margins(&rows.values)?;
        softmax(&mut scores);
        Ok(scores)
    }
}

/// `generated` holds mT5's tags. They count for as much as they have earned on this installation.
pub fn by_learning(ask: &Ask, generated: &[String]) -> Result<Vec<RankedTag>> {
    Candidates::gather(ask, |candidates| {
        let chances = candidates.chances(ask)?;
        let mut scored: Vec<(Offer, f32, Sources)> = candidates
            .list
            .iter()
            .zip(chances)
            .map(|(candidate, chance)| (Offer::Known(candidate.tag), chance, candidate.credited))
            .collect();
        let trust = ask.model.rankers.of(ask.task()).trust;
        for offer in generated.iter().filter_map(|tag| ask.admit(tag)) {
            add_generated(&mut scored, offer, |chance| trust.raise(chance));
        }
        Ok(present(ask, scored, &(candidates.reasons)()))
    })
}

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

/// The evidence for one question, from which its candidates and their features come.
pub struct Case<'a> {
    ask: &'a Ask<'a>,
    evidence: [&'a dyn Evidence; 8],
    community: Option<u32>,
    similar: &'a SimilarPosts<'a>,
    spelling: &'a Spelling<'a>,
}

impl<'a> Case<'a> {
    /// Gathers the evidence, which lasts as long as `then` runs.
    pub fn gather<T>(ask: &Ask, then: impl FnOnce(&Case) -> T) -> T {
        let (probe, community) = (Probe::of(ask), community_of(ask));
        let (similar, spelling) = (&SimilarPosts::gather(ask, &probe), &Spelling::gather(ask, &probe));
        let evidence: [&dyn Evidence; 8] = [
            spelling,
            similar,
            &Habit::gather(ask),
            &Associations::gather(ask, &probe),
            &Circles::gather(ask, community, similar.authors()),
            &Life::gather(ask),
            &Season::gather(ask),
            &Company::gather(ask, &probe),
        ];
        then(&Case { ask, evidence, community, similar, spelling })
    }

    pub fn candidates(&self) -> Vec<Candidate> {
        let mut pool = Pool::new(self.ask);
        self.evidence.iter().for_each(|source| source.propose(&mut pool));
        pool.candidates
    }

    /// Adds a row of features for each tag.
    pub fn describe(&self, tags: &[TagId], rows: &mut Rows) {
        for batch in tags.chunks(BATCH) {
            self.ask.fetch_histories(batch);
            self.evidence.iter().for_each(|source| source.fetch(batch));
            for &tag in batch {
                self.evidence.iter().for_each(|source| source.describe(tag, rows));
                rows.end_row();
            }
        }
    }

    /// For each tag, its share of the chance of being the user's choice.
    pub fn chances(&self, tags: &[TagId]) -> Result<Vec<f32>> {
        let mut rows = Rows::with_room(tags.len());
        self.describe(tags, &mut rows);
        let mut scores = self.ask.model.rankers.of(self.ask.task()).margins(&rows.values)?;
        softmax(&mut scores);
        Ok(scores)
    }

    pub fn reasons(&self) -> Reasons<'a> {
        Reasons::new(self.ask, self.community).with_text(self.similar.close_posts(), self.spelling.spelled())
    }
}

/// `generated` holds mT5's tags. They count for as much as they have earned on this installation.
pub fn by_learning(ask: &Ask, generated: &[String]) -> Result<Vec<RankedTag>> {
    Case::gather(ask, |case| {
        let candidates = case.candidates();
        let chances = case.chances(&candidates.iter().map(|candidate| candidate.tag).collect::<Vec<_>>())?;
        let mut scored: Vec<(Offer, f32, Sources)> = (candidates.iter().zip(chances))
            .map(|(candidate, chance)| (Offer::Known(candidate.tag), chance, candidate.credited))
            .collect();
        let trust = ask.model.rankers.of(ask.task()).trust;
        for offer in generated.iter().filter_map(|tag| ask.admit(tag)) {
            add_generated(&mut scored, offer, |chance| trust.raise(chance));
        }
        Ok(present(ask, scored, &case.reasons()))
    })
}

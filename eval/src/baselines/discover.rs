//! Baselines for discovery: popularity, Naive Bayes and cosine kNN over users' tags.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::by_method;
use super::tally::{Scored, Tally, best, scaled_to};
use super::usage::{Usage, fade};
use crate::corpus::Corpus;
use crate::evaluation::Protocol;
use crate::protocol::Folds;
use crate::ranking::questions::{self, Question};
use crate::ranking::{Answers, DEEPEST, DEPTHS, recall};

const NAMES: [&str; 3] = ["popularity", "Naive Bayes", "cosine kNN"];

/// The half-lives of a use that are tried, in days. The last stands when there is nothing to try them on.
const HALF_LIVES: [f64; 4] = [1.0, 4.0, 60.0, 14.0];
const TRIAL_QUESTIONS: usize = 800;

/// Naive Bayes chooses among this many popular tags, adds this to every count, and weighs a user as this many tags.
const CLASSES: usize = 2_000;
const SMOOTHING: f64 = 0.1;
const EVIDENCE: f64 = 3.0;

/// The users whose scores for every class are in memory at once.
const USERS_AT_ONCE: usize = 2_000;

/// The latest tags of a neighbour that get a vote.
const VOTES: usize = 1_000;

/// Each baseline takes the half-life that served it best on an equal span just before the held-out one.
pub fn discover(corpus: &Corpus, folds: Folds, questions: &[Question]) -> Vec<Answers> {
    let earlier = Folds { start: folds.start - folds.count * folds.length, ..folds };
    let trial = questions::discover(corpus, earlier, Protocol::Period, TRIAL_QUESTIONS);
    let mut merits = [[0.0; HALF_LIVES.len()]; NAMES.len()];
    for (usage, asked) in by_moment(corpus, &trial) {
        let tried: Vec<_> = HALF_LIVES.par_iter().map(|&half_life| lists(&usage, asked, [half_life; 3])).collect();
        for (nth, lists) in tried.iter().enumerate() {
            for (question, lists) in asked.iter().zip(lists) {
                for (merits, list) in merits.iter_mut().zip(lists) {
                    merits[nth] += DEPTHS.iter().map(|&depth| recall(list, &question.right, depth)).sum::<f64>();
                }
            }
        }
    }
    let chosen = merits.map(|merits| HALF_LIVES[best((0..).zip(merits).collect(), 1)[0].0 as usize]);
    by_method(NAMES, by_moment(corpus, questions).flat_map(|(usage, asked)| lists(&usage, asked, chosen)).collect())
}

fn by_moment<'a>(corpus: &Corpus, questions: &'a [Question]) -> impl Iterator<Item = (Usage, &'a [Question])> {
    questions.chunk_by(|a, b| a.moment == b.moment).map(|asked| (Usage::at(corpus, asked[0].moment), asked))
}

fn lists(usage: &Usage, asked: &[Question], half_lives: [f64; 3]) -> Vec<[Vec<u32>; 3]> {
    let [popularity, bayes, knn] = half_lives.map(|half_life| Recent::of(usage, half_life));
    let mut tally = Tally::default();
    let by_bayes = asked.chunks(USERS_AT_ONCE).flat_map(|asked| bayes.naive_bayes(asked));
    let lists = asked.iter().zip(by_bayes).map(|(&Question { user, .. }, by_bayes)| {
        [popularity.list(user, Vec::new()), by_bayes, knn.list(user, knn.neighbours_votes(user, &mut tally))]
    });
    lists.collect()
}

/// Each user's last use of each tag, faded by its age.
struct Recent<'a> {
    usage: &'a Usage,
    uses: Vec<Scored>,
    /// Every tag with the sum of its uses, highest first.
    popular: Scored,
}

impl<'a> Recent<'a> {
    fn of(usage: &'a Usage, half_life: f64) -> Self {
        let faded = |tags: &Scored| tags.iter().map(|&(tag, days)| (tag, fade(days, half_life))).collect();
        let uses: Vec<Scored> = usage.by_user.iter().map(faded).collect();
        let popular = best(Tally::default().sum(uses.iter().flatten().copied()), usize::MAX);
        Self { usage, uses, popular }
    }

    /// The best tags that the user has not used, filled up with popular ones.
    fn list(&self, user: u32, mut scored: Scored) -> Vec<u32> {
        scored.retain(|&(tag, _)| !self.usage.has_used(user, tag));
        let mut list: Vec<u32> = best(scored, DEEPEST).into_iter().map(|(tag, _)| tag).collect();
        for &(tag, _) in &self.popular {
            if list.len() == DEEPEST {
                break;
            }
            if !self.usage.has_used(user, tag) && !list.contains(&tag) {
                list.push(tag);
            }
        }
        list
    }

    fn neighbours_votes(&self, user: u32, tally: &mut Tally) -> Scored {
        let votes = self.usage.neighbours(user, tally).into_iter().flat_map(|(neighbour, cosine)| {
            self.uses[neighbour as usize].iter().take(VOTES).map(move |&(tag, weight)| (tag, weight * cosine * cosine))
        });
        tally.sum(votes)
    }

    /// Multinomial Naive Bayes, with a tag as the class and the other tags of its users as the evidence.
    fn naive_bayes(&self, asked: &[Question]) -> Vec<Vec<u32>> {
        let classes = &self.popular[..self.popular.len().min(CLASSES)];
        let mut class_of = vec![None; self.usage.by_tag.len()];
        (0..).zip(classes).for_each(|(class, &(tag, _))| class_of[tag as usize] = Some(class));
        let in_classes = |uses: &Scored| -> Scored {
            uses.iter().filter_map(|&(tag, weight)| Some((class_of[tag as usize]?, weight))).collect()
        };
        let memberships: Vec<Scored> = self.uses.iter().map(in_classes).collect();
        // Counts are in units of the smoothing, so that a tag never seen with a class adds nothing to its score.
        let mut totals = vec![self.popular.len() as f64; classes.len()];
        for (memberships, uses) in memberships.iter().zip(&self.uses) {
            for &(class, weight) in memberships {
                totals[class as usize] += weight * uses.len() as f64 / SMOOTHING;
            }
        }

        let mut scores = Vec::new();
        let mut interested: BTreeMap<u32, Vec<(usize, f64)>> = BTreeMap::new();
        for (nth, question) in asked.iter().enumerate() {
            let interests = self.usage.interests(question.user);
            let evidence = if interests.is_empty() { 0.0 } else { EVIDENCE };
            let priors =
                classes.iter().zip(&totals).map(|(&(tag, uses), total)| (tag, uses.ln() - evidence * total.ln()));
            scores.push(priors.collect::<Scored>());
            scaled_to(EVIDENCE, interests)
                .for_each(|(tag, share)| interested.entry(tag).or_default().push((nth, share)));
        }
        // Going tag by tag counts each one's company once, for all the users who have it.
        let mut tally = Tally::default();
        for (tag, interested) in interested {
            let users = self.usage.by_tag[tag as usize].iter();
            let mut company = tally.sum(users.flat_map(|&(user, _)| memberships[user as usize].iter().copied()));
            company.iter_mut().for_each(|(_, count)| *count = (*count / SMOOTHING).ln_1p());
            for (nth, share) in interested {
                company.iter().for_each(|&(class, lift)| scores[nth][class as usize].1 += share * lift);
            }
        }
        asked.iter().zip(scores).map(|(question, scores)| self.list(question.user, scores)).collect()
    }
}

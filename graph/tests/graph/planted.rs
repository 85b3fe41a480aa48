//! Activity with known communities, and measures of how well they are found.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tagweave_graph::{Demographics, Structure};

use crate::lists::{Lists, Period};

/// The tags, and the terms, that belong to each group.
pub const ITEMS: u32 = 40;

#[derive(Clone, Copy)]
pub struct Plan {
    pub users: u32,
    pub groups: u32,
    pub periods: usize,
    /// The share of users who change group before each period.
    pub drift: f64,
    /// The share of choices that ignore the groups.
    pub noise: f64,
    /// Each user's follows, and their reposts, tags and terms in each period.
    pub draws: [usize; 4],
}

pub const CLEAR: Plan = Plan { users: 240, groups: 6, periods: 3, drift: 0.0, noise: 0.1, draws: [6, 3, 8, 30] };

impl Plan {
    /// The activity, and each period's true groups.
    pub fn grow(self, seed: u64) -> (Lists, Vec<Vec<u32>>) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut groups: Vec<u32> = (0..self.users).map(|user| user % self.groups).collect();
        let users = vec![Demographics::default(); groups.len()];
        let follows = self.links(&groups, self.draws[0], rng).iter().map(|f| (f.0, f.1, 0)).collect();
        let (mut periods, mut truth) = (Vec::new(), Vec::new());
        for _ in 0..self.periods {
            for group in &mut groups {
                if rng.random_bool(self.drift) {
                    *group = (*group + rng.random_range(1..self.groups)) % self.groups;
                }
            }
            let reposts = self.links(&groups, self.draws[1], rng);
            let item = |group, rng: &mut ChaCha8Rng| group * ITEMS + rng.random_range(0..ITEMS);
            let [tags, terms] = [2, 3].map(|kind| self.choices(&groups, self.draws[kind], rng, item));
            periods.push(Period { reposts, tags, terms });
            truth.push(groups.clone());
        }
        (Lists { users, follows, periods }, truth)
    }

    fn links(self, groups: &[u32], draws: usize, rng: &mut ChaCha8Rng) -> Vec<(u32, u32, u32)> {
        self.choices(groups, draws, rng, |group, rng| {
            loop {
                let other = rng.random_range(0..self.users);
                if groups[other as usize] == group {
                    break other;
                }
            }
        })
    }

    fn choices(
        self,
        groups: &[u32],
        draws: usize,
        rng: &mut ChaCha8Rng,
        choose: impl Fn(u32, &mut ChaCha8Rng) -> u32,
    ) -> Vec<(u32, u32, u32)> {
        let made = (0..self.users).flat_map(|user| vec![user; draws]).map(|user| {
            let stray = rng.random_bool(self.noise);
            let group = if stray { rng.random_range(0..self.groups) } else { groups[user as usize] };
            (user, choose(group, rng))
        });
        counts(made).into_iter().map(|((user, item), count)| (user, item, count)).collect()
    }
}

pub fn counts<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, u32> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

pub fn memberships(found: &Structure, activity: &Lists) -> Vec<Option<u32>> {
    (0..activity.users.len() as u32).map(|user| found.community(user)).collect()
}

/// Normalised mutual information: 1 for the same partition, 0 for unrelated ones.
pub fn nmi<A: Ord, B: Ord>(left: &[A], right: &[B]) -> f64 {
    fn entropy<T: Ord>(labels: impl ExactSizeIterator<Item = T>) -> f64 {
        let total = labels.len() as f64;
        counts(labels).values().map(|&n| f64::from(n) / total).map(|p| -p * p.ln()).sum()
    }
    let apart = entropy(left.iter()) + entropy(right.iter());
    2.0 * (apart - entropy(left.iter().zip(right))) / apart
}

/// Whether the users with each label can all reach each other without leaving it.
pub fn is_connected<T: Ord + Copy>(labels: &[Option<T>], edges: impl Iterator<Item = (u32, u32, f32)>) -> bool {
    let mut pieces = petgraph::unionfind::UnionFind::new(labels.len());
    for (from, to, _) in edges.filter(|edge| labels[edge.0 as usize] == labels[edge.1 as usize]) {
        pieces.union(from, to);
    }
    let placed = labels.iter().zip(pieces.into_labeling()).filter(|pair| pair.0.is_some());
    counts(placed).len() == counts(labels.iter().flatten()).len()
}

#[test]
fn the_measures_tell_good_from_bad() {
    assert!((nmi(&[0, 0, 1, 1], &[5, 5, 2, 2]) - 1.0).abs() < 1e-9);
    assert!(nmi(&[0, 0, 1, 1], &[0, 1, 0, 1]).abs() < 1e-9);
    let path = [(0, 1, 1.0), (1, 2, 1.0)];
    assert!(is_connected(&[Some(0), Some(0), Some(1)], path.into_iter()));
    assert!(!is_connected(&[Some(0), Some(1), Some(0)], path.into_iter()));
}

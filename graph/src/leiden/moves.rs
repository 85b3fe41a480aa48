//! The two passes over the nodes that make one level of Leiden.

use std::collections::VecDeque;

use super::Network;
use crate::cache::{BEYOND_CACHE, prefetch};
use crate::entry::Entry;
use crate::tally::Tally;

/// How much better a move must be, as a share of the node's strength. Without a margin,
/// rounding could send a node back and forth for ever.
const MARGIN: f32 = 1e-4;

/// The most visits to a node at one level, on average. On a large graph, late visits only grow
/// groups one node at a time, which the next level does in bulk.
const VISITS: usize = 3;
/// The visits allowed at any size. They take a few milliseconds and let a small graph settle fully.
const FREE_VISITS: usize = 50_000;

/// One level's graph, with what both passes need.
pub(super) struct Level<'a> {
    pub network: &'a Network,
    /// The resolution over the strength of the whole graph: two strengths times this is the
    /// weight that modularity expects between them.
    pub expectation: f32,
    pub order: Vec<u32>,
}

impl Level<'_> {
    /// Moves nodes to the group that most raises modularity, until none gains by it or
    /// the visits run out.
    /// A node is looked at again only after a neighbour has moved.
    pub fn settle(&self, groups: &mut [u32]) {
        let Network { edges, strengths } = self.network;
        let (mut totals, mut sizes) = (vec![0.0; groups.len()], vec![0u32; groups.len()]);
        for (&group, &strength) in groups.iter().zip(strengths) {
            totals[group as usize] += f64::from(strength);
            sizes[group as usize] += 1;
        }
        let mut vacant: Vec<u32> = (0..).zip(&sizes).filter(|g| *g.1 == 0).map(|g| g.0).collect();
        let (mut queue, mut queued) = (VecDeque::from(self.order.clone()), vec![true; groups.len()]);
        let (mut tally, mut woken) = (Tally::new(groups.len()), Vec::new());
        for _ in 0..FREE_VISITS.max(VISITS * groups.len()) {
            let Some(node) = queue.pop_front() else { break };
            let node = node as usize;
            queued[node] = false;
            let (own, strength, row) = (groups[node], strengths[node], edges.row(node));
            if groups.len() > BEYOND_CACHE {
                let around = row.clone().map(|edge| groups[edge.0 as usize]);
                prefetch(around.map(|group| tally.get(group).to_bits() ^ totals[group as usize].to_bits() as u32));
            }
            row.clone().for_each(|(other, weight)| tally.add(groups[other as usize], weight));
            totals[own as usize] -= f64::from(strength);
            let cost = |group: u32| strength * self.expectation * totals[group as usize] as f32;
            let mut best = (own, tally.get(own) - cost(own) + MARGIN * strength);
            if let Some(&alone) = vacant.last().filter(|_| best.1 < 0.0) {
                best = (alone, 0.0);
            }
            let target = best_of(&mut tally, best, cost);
            totals[target as usize] += f64::from(strength);
            if target == own {
                continue;
            }
            groups[node] = target;
            vacant.pop_if(|group| *group == target);
            sizes[target as usize] += 1;
            sizes[own as usize] -= 1;
            if sizes[own as usize] == 0 {
                vacant.push(own);
            }
            let stirred = gather(&mut woken, row, |other| !queued[other] & (groups[other] != target));
            for &(other, _) in stirred {
                if !std::mem::replace(&mut queued[other as usize], true) {
                    queue.push_back(other);
                }
            }
        }
    }

    /// Splits each group into connected parts that are worth moving as one at the next level.
    /// Every node starts alone, and may join a neighbour's part for as long as it is.
    pub fn refine(&self, groups: &[u32]) -> Vec<u32> {
        let Network { edges, strengths } = self.network;
        let mut parts: Vec<u32> = (0..groups.len() as u32).collect();
        let (mut totals, mut joined) = (strengths.clone(), vec![false; groups.len()]);
        let (mut tally, mut inside) = (Tally::new(groups.len()), Vec::new());
        for &node in &self.order {
            let at = node as usize;
            if joined[at] {
                continue;
            }
            if groups.len() > BEYOND_CACHE {
                prefetch(edges.row(at).map(|edge| groups[edge.0 as usize] ^ parts[edge.0 as usize]));
            }
            let inside = gather(&mut inside, edges.row(at), |other| groups[other] == groups[at]);
            if groups.len() > BEYOND_CACHE {
                let around = inside.iter().map(|edge| parts[edge.0 as usize]);
                prefetch(around.map(|part| tally.get(part).to_bits() ^ totals[part as usize].to_bits()));
            }
            inside.iter().for_each(|&(other, weight)| tally.add(parts[other as usize], weight));
            let cost = |part: u32| strengths[at] * self.expectation * totals[part as usize];
            let part = best_of(&mut tally, (node, 0.0), cost);
            parts[at] = part;
            totals[part as usize] += if part == node { 0.0 } else { strengths[at] };
            joined[part as usize] = true;
        }
        parts
    }
}

/// The group whose weight in the tally most exceeds its cost, unless none beats `best`.
#[inline(always)]
fn best_of(tally: &mut Tally, mut best: (u32, f32), cost: impl Fn(u32) -> f32) -> u32 {
    for (group, weight) in tally.drain() {
        let gain = weight - cost(group);
        if gain > best.1 {
            best = (group, gain);
        }
    }
    best.0
}

/// The edges whose far end passes the test, found without a branch since the test is a coin toss.
#[inline(always)]
fn gather(space: &mut Vec<Entry>, row: impl ExactSizeIterator<Item = Entry>, keep: impl Fn(usize) -> bool) -> &[Entry] {
    if space.len() < row.len() {
        space.resize(row.len(), (0, 0.0));
    }
    let kept = row.fold(0, |kept, edge| {
        space[kept] = edge;
        kept + usize::from(keep(edge.0 as usize))
    });
    &space[..kept]
}

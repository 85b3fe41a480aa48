//! The Leiden algorithm (Traag, Waltman and van Eck, 2019) for modularity, with greedy refinement.

mod moves;
mod network;

use std::borrow::Cow;

use moves::Level;
pub use network::Network;

use crate::random::{hash, shuffled};

/// The runs of consecutive nodes that are visited in a random order. Within a run, edges are read
/// from memory in order, which on a large graph is much faster than shuffling every node.
const RUNS: usize = 2048;

/// How to partition a [`Network`].
#[derive(Clone, Debug)]
pub struct Leiden {
    /// 1 for plain modularity. More gives smaller groups.
    pub resolution: f32,
    /// How many times the algorithm runs, each from the last one's result.
    pub iterations: usize,
    /// The seed of the order in which nodes are visited.
    pub seed: u64,
}

impl Leiden {
    /// Each node's group, numbered from zero. Every group is connected.
    pub fn partition(&self, network: &Network) -> Vec<u32> {
        self.resume(Cow::Borrowed(network), (0..network.node_count() as u32).collect())
    }

    /// As [`Self::partition`], starting from these groups, whose labels are below the node count.
    /// An owned network is freed as soon as the last iteration has contracted it.
    pub(crate) fn resume(&self, network: Cow<Network>, start: Vec<u32>) -> Vec<u32> {
        let Some(last) = (self.iterations as u64).checked_sub(1) else { return start };
        let groups = (0..last).fold(start, |groups, n| self.improve(Cow::Borrowed(&network), groups, n));
        self.improve(network, groups, last)
    }

    fn improve(&self, mut network: Cow<Network>, mut groups: Vec<u32>, iteration: u64) -> Vec<u32> {
        let seed = hash(self.seed, iteration);
        let strength: f64 = network.strengths.iter().map(|&strength| f64::from(strength)).sum();
        let expectation = self.resolution / (strength as f32).max(f32::MIN_POSITIVE);
        // For each original node, the node of the current level that holds it.
        let mut holders: Vec<u32> = (0..groups.len() as u32).collect();
        loop {
            let level = Level { network: &network, expectation, order: visiting_order(groups.len(), seed) };
            level.settle(&mut groups);
            let mut parts = level.refine(&groups);
            drop(level);
            let count = renumber(&mut parts);
            if count == groups.len() {
                break;
            }
            renumber(&mut groups);
            let mut inherited = vec![0; count];
            parts.iter().zip(&groups).for_each(|(&part, &group)| inherited[part as usize] = group);
            groups = inherited;
            holders.iter_mut().for_each(|holder| *holder = parts[*holder as usize]);
            network = Cow::Owned(network.contracted(&parts, count));
        }
        let mut groups = network.connected_parts(&groups);
        renumber(&mut groups);
        holders.iter().map(|&holder| groups[holder as usize]).collect()
    }
}

fn visiting_order(nodes: usize, seed: u64) -> Vec<u32> {
    let run = nodes.div_ceil(RUNS).max(1);
    let starts = shuffled((0..nodes).step_by(run), seed);
    starts.into_iter().flat_map(|start| start as u32..nodes.min(start + run) as u32).collect()
}

/// Numbers the labels from zero in order of first appearance, and returns how many there are.
fn renumber(labels: &mut [u32]) -> usize {
    let (mut numbers, mut count) = (vec![None; labels.len()], 0);
    for label in labels {
        *label = *numbers[*label as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
    }
    count as usize
}

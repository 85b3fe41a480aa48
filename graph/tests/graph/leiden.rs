use proptest::prelude::*;
use tagweave_graph::{Leiden, Network};

use crate::planted::{counts, is_connected};
use crate::properties::seeded;

type Edge = (u32, u32, f32);

fn partition(nodes: usize, edges: &[Edge], resolution: f32, iterations: usize) -> Vec<u32> {
    Leiden { resolution, iterations, seed: 0 }.partition(&Network::from_edges(nodes, edges.iter().copied()))
}

fn modularity(edges: &[Edge], groups: &[u32]) -> f32 {
    let (mut inside, mut strengths) = (0.0, vec![0.0; groups.len()]);
    let total: f32 = edges.iter().map(|edge| edge.2).sum();
    for &(from, to, weight) in edges {
        let ends = [from, to].map(|node| groups[node as usize] as usize);
        inside += if ends[0] == ends[1] { weight / total } else { 0.0 };
        ends.iter().for_each(|&group| strengths[group] += weight / total / 2.0);
    }
    inside - strengths.iter().map(|share| share * share).sum::<f32>()
}

#[test]
fn a_ring_of_cliques_is_cut_between_them_unless_the_resolution_is_low() {
    let cliques = (0..40).flat_map(|a| (a + 1..a / 5 * 5 + 5).map(move |b| (a, b, 1.0)));
    let edges: Vec<Edge> = cliques.chain((0..8).map(|n| (5 * n, (5 * n + 6) % 40, 1.0))).collect();
    assert_eq!(partition(40, &edges, 1.0, 2), (0..40).map(|node| node / 5).collect::<Vec<_>>());
    assert_eq!(counts(partition(40, &edges, 0.01, 2)).len(), 1);
}

#[test]
fn weights_decide_the_cut() {
    let square = |a, b| [(0, 1, a), (1, 2, b), (2, 3, a), (3, 0, b)];
    assert_eq!(partition(4, &square(5.0, 1.0), 1.0, 1), [0, 0, 1, 1]);
    assert_eq!(partition(4, &square(1.0, 5.0), 1.0, 1), [0, 1, 1, 0]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn groups_are_connected_and_iterating_never_loses_modularity(
        steps in prop::collection::vec((0..60u32, 1..60u32, 0.01..5f32), 1..200),
    ) {
        let edges: Vec<Edge> = steps.iter().map(|&(from, step, w)| (from, (from + step) % 60, w)).collect();
        let mut before = 0.0;
        for iterations in 1..4 {
            let groups = partition(60, &edges, 1.0, iterations);
            let labels: Vec<_> = groups.iter().map(Some).collect();
            prop_assert!(is_connected(&labels, edges.iter().copied()));
            let after = modularity(&edges, &groups);
            prop_assert!(after > before - 1e-5, "{before} falls to {after}");
            before = after;
        }
    }
}

//! The undirected, weighted graph that is partitioned.

use petgraph::unionfind::UnionFind;

use crate::cache::prefetch;
use crate::edges::Edges;
use crate::rows::Rows;
use crate::tally::Tally;

/// An undirected graph with positive weights.
#[derive(Clone, Debug, Default)]
pub struct Network {
    /// Each edge under both its ends.
    pub(super) edges: Edges,
    /// The weight of each node's edges, with those inside it if it stands for a group.
    pub(super) strengths: Vec<f32>,
}

impl Network {
    /// A graph from `(from, to, weight)`. Repeated edges add up. Loops, unknown nodes and weights
    /// that are not positive are left out.
    pub fn from_edges(nodes: usize, edges: impl Iterator<Item = (u32, u32, f32)> + Clone) -> Self {
        let valid = edges.filter(|&(a, b, w)| a != b && (a.max(b) as usize) < nodes && w > 0.0);
        let edges = Edges::group(nodes, || valid.clone().flat_map(|(a, b, w)| [(a, (b, w)), (b, (a, w))]));
        let strengths = (0..nodes).map(|node| edges.row(node).map(|edge| edge.1).sum()).collect();
        Self { edges, strengths }
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.strengths.len()
    }

    /// Whether the node has an edge.
    pub(crate) fn is_tied(&self, node: usize) -> bool {
        self.edges.row(node).len() > 0
    }

    /// The graph whose nodes are the `count` groups of this one.
    pub(super) fn contracted(&self, groups: &[u32], count: usize) -> Self {
        let members = Rows::group(count, || groups.iter().copied().zip((0..).zip(self.strengths.iter().copied())));
        let edges = self.edges.derive(
            count,
            || Tally::new(count),
            |tally, group, row| {
                let rows = || members.row(group).iter().map(|member| self.edges.row(member.0 as usize));
                prefetch(rows().filter_map(|mut edges| Some(edges.next()?.0 ^ edges.next_back()?.0)));
                for edges in rows() {
                    tally.prefetch(edges.clone().map(|edge| groups[edge.0 as usize]));
                    edges.for_each(|(other, weight)| tally.add(groups[other as usize], weight));
                }
                row.extend(tally.drain());
                row.retain(|edge| edge.0 as usize != group);
            },
        );
        let strengths = (0..count).map(|group| members.row(group).iter().map(|node| node.1).sum()).collect();
        Self { edges, strengths }
    }

    /// The groups, with each that is in several pieces split into them.
    pub(super) fn connected_parts(&self, groups: &[u32]) -> Vec<u32> {
        let mut parts = UnionFind::new(self.node_count());
        for (from, to, _) in self.edges.triples() {
            if groups[from as usize] == groups[to as usize] {
                parts.union(from, to);
            }
        }
        parts.into_labeling()
    }
}

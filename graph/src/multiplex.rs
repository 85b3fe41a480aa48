//! The temporal multiplex graph: for each period, two layers over the same users.

use std::sync::Arc;

use petgraph::csr::Csr;
use petgraph::visit::EdgeRef;

use crate::rows::{Entry, Rows, merge_equal, shared_out};

/// One kind of tie between users.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Follows, and similarity by shared followers, age and location.
    Following,
    /// Reposts and replies, and similarity by shared tags and topics.
    Retweet,
}

impl Layer {
    /// Both layers.
    pub const ALL: [Self; 2] = [Self::Following, Self::Retweet];

    /// `following` or `retweet`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Following => "following",
            Self::Retweet => "retweet",
        }
    }
}

/// One layer in one period: a directed, weighted petgraph graph whose nodes are the user ids.
pub type LayerGraph = Csr<(), f32>;

/// The layers of one period. Periods in which no follow begins share one following layer.
#[derive(Clone, Debug)]
pub(crate) struct Slice {
    pub following: Arc<LayerGraph>,
    pub retweet: LayerGraph,
}

impl Slice {
    /// The edges that leave a user in either layer.
    pub fn edges_of(&self, user: u32) -> impl Iterator<Item = Entry> + Clone {
        [&*self.following, &self.retweet].into_iter().flat_map(move |layer| {
            layer.neighbors_slice(user).iter().copied().zip(layer.edges_slice(user).iter().copied())
        })
    }
}

/// Makes a layer from kinds of edges, each with the weight that a user shares out among them.
pub(crate) fn weave(users: usize, kinds: [(&Rows, f32); 3]) -> LayerGraph {
    let rows = Rows::build(users, |user, row| {
        row.extend(kinds.iter().flat_map(|&(kind, total)| shared_out(kind.row(user), total)));
        merge_equal(row);
    });
    let mut edges = Vec::with_capacity(rows.size());
    edges.extend(rows.triples());
    drop(rows);
    let mut graph = LayerGraph::from_sorted_edges(&edges).expect("merged rows are sorted");
    while graph.node_count() < users {
        graph.add_node(());
    }
    graph
}

/// The graph that [`analyse`](crate::analyse) partitions.
#[derive(Clone, Debug, Default)]
pub struct Multiplex {
    pub(crate) users: usize,
    pub(crate) slices: Vec<Slice>,
}

impl Multiplex {
    /// The number of users, who are the nodes of every layer.
    pub fn user_count(&self) -> usize {
        self.users
    }

    /// The number of periods.
    pub fn period_count(&self) -> usize {
        self.slices.len()
    }

    /// One layer of one period, for petgraph's algorithms.
    pub fn layer(&self, period: usize, layer: Layer) -> Option<&LayerGraph> {
        self.slices.get(period).map(|slice| match layer {
            Layer::Following => &*slice.following,
            Layer::Retweet => &slice.retweet,
        })
    }

    /// The layer's edges as `(from, to, weight)`, sorted. There are none past the last period.
    pub fn edges(&self, period: usize, layer: Layer) -> impl Iterator<Item = (u32, u32, f32)> {
        let graph = self.layer(period, layer).into_iter();
        let edges = graph.flat_map(|graph| (0..self.users as u32).flat_map(|user| graph.edges(user)));
        edges.map(|edge| (edge.source(), edge.target(), *edge.weight()))
    }
}

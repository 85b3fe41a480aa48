//! The temporal multiplex graph: for each period, two layers over the same users.

use std::sync::Arc;

use petgraph::csr::Csr;
use petgraph::visit::EdgeRef;

use crate::edges::Edges;
use crate::topics::Topics;
use crate::weaver::{Slice, Weaver};
use crate::{Activity, Settings};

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

/// The temporal multiplex graph of the activity.
pub fn layers(activity: &dyn Activity, settings: &Settings) -> Multiplex {
    let topics = Topics::fit(activity, settings);
    let mut weaver = Weaver::new(activity, settings, &topics);
    let (mut periods, mut earlier) = (Vec::new(), None);
    for period in 0..activity.period_count() {
        let Slice { following, retweet } = weaver.period(period, |_| ());
        let unchanged = earlier.filter(|(edges, _)| Arc::ptr_eq(edges, &following));
        let graph = unchanged.map_or_else(|| layer_graph(&following), |(_, graph)| graph);
        periods.push([Arc::clone(&graph), layer_graph(&retweet)]);
        earlier = Some((following, graph));
    }
    Multiplex { users: activity.users().len(), periods }
}

fn layer_graph(layer: &Edges) -> Arc<LayerGraph> {
    let mut edges = Vec::with_capacity(layer.size());
    edges.extend(layer.triples());
    let mut graph = LayerGraph::from_sorted_edges(&edges).expect("a layer is sorted");
    while graph.node_count() < layer.len() {
        graph.add_node(());
    }
    Arc::new(graph)
}

/// The graph that [`analyse`](crate::analyse) partitions.
#[derive(Clone, Debug, Default)]
pub struct Multiplex {
    users: usize,
    /// Each period's layers, in the order of [`Layer::ALL`].
    periods: Vec<[Arc<LayerGraph>; 2]>,
}

impl Multiplex {
    /// The number of users, who are the nodes of every layer.
    pub fn user_count(&self) -> usize {
        self.users
    }

    /// The number of periods.
    pub fn period_count(&self) -> usize {
        self.periods.len()
    }

    /// One layer of one period, for petgraph's algorithms.
    pub fn layer(&self, period: usize, layer: Layer) -> Option<&LayerGraph> {
        self.periods.get(period).map(|layers| &*layers[layer as usize])
    }

    /// The layer's edges as `(from, to, weight)`, sorted. There are none past the last period.
    pub fn edges(&self, period: usize, layer: Layer) -> impl Iterator<Item = (u32, u32, f32)> {
        let graph = self.layer(period, layer).into_iter();
        let edges = graph.flat_map(|graph| (0..self.users as u32).flat_map(|user| graph.edges(user)));
        edges.map(|edge| (edge.source(), edge.target(), *edge.weight()))
    }
}

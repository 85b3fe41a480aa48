//! A sample of the graph that is small enough to draw.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use tagweave_engine::{Engine, Membership, ModelStatus, UserGraph};
use tagweave_events::Time;
use tagweave_graph::Layer;
use utoipa::ToSchema;

/// The most users on a map.
pub const MAX_NODES: usize = 1_000;

/// A drawing with more ties for each user shows nothing.
const EDGES_PER_NODE: usize = 6;

/// A sample of the users, their ties, and how all users moved between communities.
#[derive(Serialize, ToSchema)]
pub struct GraphMap {
    /// When each period starts, oldest first.
    #[schema(value_type = Vec<String>)]
    periods: Vec<Time>,
    /// How many users belong to a community.
    users: usize,
    /// The best-connected members of each community, in proportion to its size.
    nodes: Vec<Membership>,
    /// Each layer in each period.
    layers: Vec<MapLayer>,
    /// The moves of all users, sampled or not.
    flows: Vec<Flow>,
}

/// The ties of one kind in one period.
#[derive(Serialize, ToSchema)]
struct MapLayer {
    /// An index into `periods`.
    period: usize,
    /// `following` or `retweet`.
    layer: &'static str,
    /// Each node's strongest ties to other nodes.
    edges: Vec<Edge>,
}

/// A directed tie.
#[derive(Clone, Copy, Serialize, ToSchema)]
struct Edge {
    /// An index into `nodes`.
    source: usize,
    /// An index into `nodes`.
    target: usize,
    /// Its strength.
    weight: f32,
}

/// Users who went from one community to another, or stayed.
#[derive(Serialize, ToSchema)]
struct Flow {
    /// The earlier of the two periods, as an index into `periods`.
    period: usize,
    /// Their community in that period.
    from: Option<u32>,
    /// Their community in the next.
    to: Option<u32>,
    /// How many they are.
    users: usize,
}

/// The largest sample, in an order that makes each beginning of it a fair sample too.
struct Sample {
    users: Vec<String>,
    /// Edges are sorted by source, and then strongest first.
    layers: Vec<MapLayer>,
}

/// Holds the sample, since making one weaves the whole graph.
#[derive(Default)]
pub struct MapCache(Mutex<Option<(Option<ModelStatus>, Arc<Sample>)>>);

impl MapCache {
    pub fn clear(&self) {
        // A sample that is being made is keyed by the model that it began with, so it need not be waited for.
        self.0.try_lock().map(|mut cached| cached.take());
    }

    /// Memberships are read afresh, so that a deleted or hidden user leaves the map at once.
    pub fn map(&self, engine: &Engine, limit: usize) -> GraphMap {
        let model = engine.status().model;
        let sample = {
            let mut cached = self.0.lock();
            cached.take_if(|(made_for, _)| *made_for != model);
            Arc::clone(&cached.get_or_insert_with(|| (model.clone(), Arc::new(Sample::of(&engine.graph())))).1)
        };
        let members = engine.memberships();
        let (users, flows) = (members.len(), flows(&members));
        let mut members: HashMap<_, _> = members.into_iter().map(|member| (member.user.clone(), member)).collect();
        let mut nodes = Vec::new();
        let show = |user| {
            let member = members.remove(user).filter(|_| nodes.len() < limit)?;
            nodes.push(member);
            Some(nodes.len() - 1)
        };
        let places: Vec<_> = sample.users.iter().map(show).collect();
        let layers = sample.layers.iter().map(|layer| layer.among(&places)).collect();
        GraphMap { periods: model.map(|model| model.periods).unwrap_or_default(), users, nodes, layers, flows }
    }
}

impl MapLayer {
    /// The strongest edges between the nodes that have a place, renumbered.
    fn among(&self, places: &[Option<usize>]) -> Self {
        let placed = |edge: &Edge| Some(Edge { source: places[edge.source]?, target: places[edge.target]?, ..*edge });
        let by_source = self.edges.chunk_by(|a, b| a.source == b.source);
        let edges = by_source.flat_map(|edges| edges.iter().filter_map(placed).take(EDGES_PER_NODE)).collect();
        Self { edges, ..*self }
    }
}

impl Sample {
    fn of(graph: &UserGraph) -> Self {
        let slices = (0..graph.multiplex.period_count()).flat_map(|period| Layer::ALL.map(|layer| (period, layer)));
        let mut ties = vec![0; graph.nodes.len()];
        for (_, target, _) in slices.clone().flat_map(|(period, layer)| graph.multiplex.edges(period, layer)) {
            ties[target as usize] += 1;
        }
        let chosen = choose(graph, &ties);
        let places: HashMap<u32, usize> = chosen.iter().map(|&node| node as u32).zip(0..).collect();
        let layer = |(period, layer): (usize, Layer)| {
            let inside =
                |(from, to, weight)| Some(Edge { source: *places.get(&from)?, target: *places.get(&to)?, weight });
            let mut edges: Vec<_> = graph.multiplex.edges(period, layer).filter_map(inside).collect();
            edges.sort_by(|a, b| a.source.cmp(&b.source).then(b.weight.total_cmp(&a.weight)));
            MapLayer { period, layer: layer.name(), edges }
        };
        Self {
            users: chosen.iter().map(|&node| graph.nodes[node].0.clone()).collect(),
            layers: slices.map(layer).collect(),
        }
    }
}

/// A random sample of a large graph has almost no edges, so each community sends its best-connected members.
fn choose(graph: &UserGraph, ties: &[u32]) -> Vec<usize> {
    let community = |node: &usize| graph.nodes[*node].1;
    let mut nodes: Vec<_> = (0..graph.nodes.len()).filter(|node| community(node).is_some()).collect();
    nodes.sort_by_key(|node| (community(node), Reverse(ties[*node])));
    let mut turns = Vec::new();
    for members in nodes.chunk_by(|a, b| community(a) == community(b)) {
        turns
            .extend(members.iter().enumerate().map(|(rank, &node)| ((rank as f64 + 0.5) / members.len() as f64, node)));
    }
    turns.sort_by(|a, b| a.0.total_cmp(&b.0));
    turns.into_iter().take(MAX_NODES).map(|(_, node)| node).collect()
}

fn flows(members: &[Membership]) -> Vec<Flow> {
    let mut counts = BTreeMap::new();
    for (period, pair) in members.iter().flat_map(|member| member.periods.windows(2).enumerate()) {
        if pair != [None, None] {
            *counts.entry((period, pair[0], pair[1])).or_default() += 1;
        }
    }
    counts.into_iter().map(|((period, from, to), users)| Flow { period, from, to, users }).collect()
}

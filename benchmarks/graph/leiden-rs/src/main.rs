//! Partitions a `from to weight` edge list with leiden-rs: `leiden-rs-peer EDGES SEED`.
//! Prints the seconds taken, then each node's community.

use std::{env, error::Error, fs, time::Instant};

use leiden_rs::{GraphDataBuilder, Leiden, LeidenConfig};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, seed] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: leiden-rs-peer EDGES SEED".into());
    };
    let mut edges: Vec<(usize, usize, f64)> = Vec::new();
    for line in fs::read_to_string(path)?.lines() {
        if let [from, to, weight] = line.split(' ').collect::<Vec<_>>()[..] {
            edges.push((from.parse()?, to.parse()?, weight.parse()?));
        }
    }
    let nodes = edges.iter().map(|edge| edge.0.max(edge.1) + 1).max().unwrap_or(0);
    let mut builder = GraphDataBuilder::new(nodes);
    for (from, to, weight) in edges {
        builder.add_edge(from, to, weight)?;
    }
    let graph = builder.build()?;
    let config = LeidenConfig { seed: Some(seed.parse()?), ..LeidenConfig::default() };
    let start = Instant::now();
    let found = Leiden::new(config).run(&graph)?;
    println!("{}", start.elapsed().as_secs_f64());
    for node in 0..nodes {
        println!("{}", found.partition.community_of(node));
    }
    Ok(())
}

//! How good is it? Replay, metrics, baselines, reports and the simulated community.

pub mod simulate;

pub use simulate::Simulation;

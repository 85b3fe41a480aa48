//! The engine through its public API.

mod cases;
mod deletion;
mod equivalence;
mod generator;
mod learning;
mod lists;
mod privacy;
mod replicas;
mod support;
mod trends;

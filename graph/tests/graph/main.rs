//! The crate through its public interface, on planted and on random input.

mod communities;
mod leiden;
mod lists;
mod multiplex;
mod planted;
mod properties;
mod topics;

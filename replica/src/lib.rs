//! How do several machines serve as one? Each runs a [`Replica`] of a [`Shared`] log.
//!
//! The `nats` feature adds such a log, on NATS JetStream. All agreement between machines is left to it.

mod follower;
#[cfg(feature = "nats")]
pub mod nats;
mod replica;
mod shared;

pub use follower::Following;
pub use replica::Replica;
pub use shared::{BUILDER, Built, Lease, Shared};

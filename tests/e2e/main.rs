//! End-to-end tests, through the real binary and real sockets on loopback.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a helper that cannot go on should fail its test")]

mod commands;
mod data;
mod embedded;
mod jetstream;
mod keys;
mod kills;
mod limits;
mod mastodon;
mod output;
mod replicas;
mod routes;
mod support;
mod upkeep;

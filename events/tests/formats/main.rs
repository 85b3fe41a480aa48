//! Tests of the crate through its public interface.

mod bluesky;
mod fuzz;
mod json;
mod limits;
mod mastodon;
mod native;
mod postgres;
mod samples;
mod support;
mod tables;
mod text;
mod times;
mod x;

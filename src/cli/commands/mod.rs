//! The commands, one to a file.

pub mod backup;
pub mod batch;
pub mod communities;
pub mod completions;
pub mod demo;
pub mod evaluate;
pub mod export;
pub mod generator;
pub mod import;
pub mod rebuild;
pub mod recommend;
pub mod restore;
pub mod serve;
pub mod suggest;
pub mod trends;

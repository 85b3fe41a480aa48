//! How good is it? Replay, metrics, baselines, reports and the simulated community.
//!
//! [`evaluate`] holds out the end of a history, asks the engine and the baselines about it, and scores them.
//!
//! ```no_run
//! use tagweave_eval::{Evaluation, Simulation, evaluate};
//!
//! let report = evaluate(Simulation::demo().events(), &Evaluation::quick())?;
//! println!("{}", report.recall_table());
//! # Ok::<_, tagweave_eval::Error>(())
//! ```

mod ablation;
mod baselines;
#[cfg(feature = "cli")]
pub mod cli;
mod corpus;
mod error;
mod evaluation;
mod forecast;
mod predictions;
mod protocol;
mod ranking;
mod replay;
pub mod report;
mod run;
mod sieve;
mod simulate;
#[cfg(test)]
mod tests;
mod wording;

pub use error::Error;
pub use evaluation::{Evaluation, Protocol, Task};
pub use report::Report;
pub use run::evaluate;
pub use simulate::Simulation;

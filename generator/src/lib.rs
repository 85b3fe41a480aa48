//! Which tags does mT5 write for this text?
//!
//! [`Generator`] loads a T5 or mT5 checkpoint from the Hugging Face hub or a folder, and writes
//! hashtags by beam search. [`Service`] puts one behind a queue, a cache and a deadline for a
//! server. [`Dataset`], [`Training`] and [`Generator::evaluate`] fine-tune one on your own posts.
//!
//! ```
//! use tagweave_generator::{Generator, Options, Source};
//!
//! // A small random model. `Source::default()` is the one trained on hashtags.
//! let source: Source = "../fixtures/tiny-mt5".parse()?;
//! let generator = Generator::load(&source, &Options::default())?;
//! for generation in generator.generate(&["Sunset over the harbour in Lisbon"])? {
//!     println!("{:?} ({:.2})", generation.tags, generation.score);
//! }
//! # Ok::<(), tagweave_generator::Error>(())
//! ```

mod beam;
mod checkpoint;
#[cfg(feature = "cli")]
pub mod cli;
mod dataset;
mod error;
mod files;
mod generator;
mod hash;
mod hub;
mod infer;
mod int8;
mod progress;
mod prompt;
mod scores;
mod service;
mod simd;
mod t5;
mod threads;
mod train;

pub use dataset::{Counts, Dataset, Example};
pub use error::{Error, Result};
pub use generator::{Generation, Generator, Options, Precision};
pub use hub::{DEFAULT_MODEL, Hub, Source};
pub use scores::Scores;
pub use service::{Limits, Service, State, Status, Unavailable};
pub use train::{Recipe, Report, Training};

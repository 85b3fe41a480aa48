//! Which tags, for whom, now? The live state, the model, the rankers and the trends, behind one [`Engine`].

mod archive;
mod background;
mod best;
mod clock;
mod engine;
mod error;
mod features;
mod follow;
mod ids;
mod index;
mod inspect;
mod intake;
mod learn;
mod ledger;
mod lists;
mod model;
mod packed;
mod query;
mod rank;
mod rebuild;
mod reply;
mod settings;
mod snapshot;
mod state;
mod terms;
mod texts;
mod trends;
mod writer;

pub use archive::Archive;
pub use engine::Engine;
pub use error::Error;
pub use features::Source;
pub use inspect::UserGraph;
pub use intake::Receipt;
pub use query::{MAX_EXCLUDED, MAX_FORECAST_LIMIT, MAX_LIMIT, Method, Query};
pub use reply::*;
pub use settings::Settings;
pub use trends::{MIN_AUTHORS, TagHour};
pub use writer::TagWriter;

/// For research: examples from a history, the ablation, and training from nothing.
pub mod training {
    pub use crate::features::Column;
    pub use crate::learn::{
        Ablation, Boosting, Examples, Lesson, Lessons, OWN, Plan, Scores, Task, Trees, ablate, train_default,
        without_hashtags,
    };
    pub use crate::trends::poisson_tail;
}

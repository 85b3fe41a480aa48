//! mT5 as a source of tags.
//!
//! ```no_run
//! use tagweave::generator::{Limits, Mt5, Options, Source};
//!
//! // This returns at once. Until the model is downloaded and loaded, lists say that it was skipped.
//! let mt5 = Mt5::start(Source::default(), Options::default(), Limits::default());
//! let options = tagweave::Options { generator: Some(mt5), ..Default::default() };
//! let recommender = tagweave::Recommender::open("data", options)?;
//! # Ok::<(), tagweave::Error>(())
//! ```

use std::sync::Arc;

use tagweave_engine::TagWriter;
pub use tagweave_generator::{Hub, Limits, Options, Precision, Service, Source, State};

/// The generator behind its queue, cache and deadline, as the engine uses it.
#[derive(Debug)]
pub struct Mt5 {
    service: Service,
    source: Source,
}

impl Mt5 {
    /// Loads the model in the background, and downloads it first if need be.
    pub fn start(source: Source, options: Options, limits: Limits) -> Arc<Self> {
        Arc::new(Self { service: Service::start(source.clone(), options, limits), source })
    }

    /// The service, to wait for it or to ask it directly.
    pub fn service(&self) -> &Service {
        &self.service
    }

    /// Where the model comes from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// How it is doing, for [`http::Options::generator`](crate::http::Options::generator).
    #[cfg(feature = "http")]
    pub fn status(&self) -> crate::http::GeneratorStatus {
        use crate::http::{GeneratorState, GeneratorStatus};
        let status = self.service.status();
        let (state, error) = match status.state {
            State::Loading => (GeneratorState::Loading, None),
            State::Downloading => (GeneratorState::Downloading, None),
            State::Ready => (GeneratorState::Ready, None),
            State::Failed(cause) => (GeneratorState::Failed, Some(cause)),
        };
        GeneratorStatus { state, model: Some(self.source.to_string()), queued: status.queued, error }
    }
}

impl TagWriter for Mt5 {
    fn write(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
        self.service.tags(texts).ok()
    }

    fn write_patiently(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
        self.service.tags_waiting(texts).ok()
    }
}

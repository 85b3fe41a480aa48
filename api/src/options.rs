//! What an operator can set.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Clock, JetstreamUrl, Keys};

/// How a [`Service`](crate::Service) runs. Start from [`Options::new`].
#[derive(Clone)]
pub struct Options {
    /// What callers must present.
    pub keys: Keys,
    /// The time that lists are ranked for.
    pub clock: Clock,
    /// When the model is rebuilt under the wall clock.
    pub schedule: Schedule,
    /// How long a client may take to send a request or to take a reply, and how long its connection may lie idle.
    pub client_timeout: Duration,
    /// The signing secret of a Mastodon admin webhook. The route is off without one.
    pub mastodon_secret: Option<String>,
    /// What goes before a tag's name to make its `url` in Mastodon's list of trends.
    pub tag_url: String,
    /// A Jetstream server to follow.
    pub jetstream: Option<JetstreamUrl>,
    /// Says how the engine's generator is doing, if it has one.
    pub generator: Option<Arc<dyn Fn() -> GeneratorStatus + Send + Sync>>,
    /// Whether the events are made up, which the status and the page then say.
    pub simulated: bool,
}

impl Options {
    /// Longer than the minute for which load balancers keep an idle connection, so that they close it first.
    pub const CLIENT_TIMEOUT: Duration = Duration::from_secs(65);

    /// The wall clock, the usual schedule, and no feeds.
    pub fn new(keys: Keys) -> Self {
        Self {
            keys,
            clock: Clock::default(),
            schedule: Schedule::default(),
            client_timeout: Self::CLIENT_TIMEOUT,
            mastodon_secret: None,
            tag_url: "/tags/".into(),
            jetstream: None,
            generator: None,
            simulated: false,
        }
    }
}

/// When the model is rebuilt in the background.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// The greatest age of a model.
    pub every: Duration,
    /// The least rest between rebuilds that a deletion or a flood of events calls for.
    pub pause: Duration,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { every: Duration::from_secs(6 * 3600), pause: Duration::from_secs(60) }
    }
}

/// How the generator is doing.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct GeneratorStatus {
    /// Whether it answers.
    pub state: GeneratorState,
    /// The model's id or folder.
    pub model: Option<String>,
    /// Texts that wait for their turn.
    pub queued: usize,
    /// Why it failed.
    pub error: Option<String>,
}

/// How far the generator is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GeneratorState {
    /// There is none.
    #[default]
    Off,
    /// It is being read from disk.
    Loading,
    /// It is being downloaded.
    Downloading,
    /// It answers.
    Ready,
    /// It could not be had.
    Failed,
}

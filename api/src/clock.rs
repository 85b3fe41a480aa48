//! What "now" means to the service.

use std::time::SystemTime;

use serde::Serialize;
use tagweave_events::Time;
use utoipa::ToSchema;

/// The time that lists are ranked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// The system's clock. The model is rebuilt on a schedule.
    #[default]
    Wall,
    /// The newest public post, for replaying a history. The model is rebuilt only at start-up and on request.
    Events,
}

impl Clock {
    /// The moment to give the engine for a request's `at`, which can only move it forward.
    pub(crate) fn at(self, asked: Option<Time>) -> Option<Time> {
        match self {
            Self::Wall => asked.max(Some(wall())),
            Self::Events => asked,
        }
    }
}

pub fn wall() -> Time {
    Time::from_micros(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as i64))
}

//! Reading your own writes: a request can wait for a place in the log.

use std::time::{Duration, Instant};

use actix_web::rt::time::sleep;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{ApiError, Result};
use crate::service::State;

const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// A replica is seldom more than milliseconds behind. The pause between looks grows with the wait, within these.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct After {
    /// The `position` from a write's reply. The request waits up to 5 seconds for this replica to apply that write.
    #[param(example = 0)]
    after: Option<u64>,
}

impl After {
    /// It holds no place in a lane meanwhile.
    pub async fn reached(self, state: &State) -> Result<()> {
        let Some(wanted) = self.after else { return Ok(()) };
        let (replica, began) = (state.replica()?, Instant::now());
        loop {
            let position = replica.engine().position();
            if position >= wanted {
                return Ok(());
            } else if replica.following().is_none() {
                let message = format!("`after` is {wanted}, but the log ends at {position}");
                return Err(ApiError::invalid("bad_parameter", message));
            } else if began.elapsed() >= LONGEST_WAIT {
                let message = format!("`after` is {wanted}, but this replica is at {position}; try again, or another");
                return Err(ApiError::unavailable("behind", message));
            }
            sleep((began.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)).await;
        }
    }
}

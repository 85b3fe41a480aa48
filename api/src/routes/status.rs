//! `GET /v1/status`

use actix_web::web::{Data, Json};
use serde::Serialize;
use tagweave_engine::Status;
use tagweave_events::Time;
use utoipa::ToSchema;

use crate::http::Result;
use crate::service::State;
use crate::{Clock, GeneratorStatus};

/// How the service is doing.
#[derive(Serialize, ToSchema)]
pub struct ServiceStatus {
    /// tagweave's version.
    version: &'static str,
    /// Whether the events are made up, as the demo's are.
    simulated: bool,
    /// What "now" means.
    clock: Clock,
    /// Now, by that clock.
    #[schema(value_type = Option<String>, format = DateTime)]
    now: Option<Time>,
    /// What the engine holds.
    engine: Status,
    /// How the generator is doing.
    generator: GeneratorStatus,
    /// Whether a rebuild is under way in this process.
    rebuilding: bool,
    /// Why the last rebuild failed, if it did.
    rebuild_error: Option<String>,
    /// Whether Jetstream is connected, if one is followed. Among replicas, only one connects.
    jetstream_connected: Option<bool>,
    /// How it is keeping up with the other replicas, if the log is shared.
    replica: Option<ReplicaStatus>,
}

/// How a replica is keeping up.
#[derive(Serialize, ToSchema)]
struct ReplicaStatus {
    /// The end of the shared log, when it last answered. Compare `engine.position`.
    log_end: u64,
    /// Why the log is out of reach, if it is. Reads go on, and writes are refused.
    log_error: Option<String>,
}

/// The state of the engine, the model and the generator
#[utoipa::path(
    get, path = "/v1/status", tag = "Operations",
    responses((status = 200, description = "The status", body = ServiceStatus))
)]
pub async fn status(state: Data<State>) -> Result<Json<ServiceStatus>> {
    // It takes no place in a lane, so that it answers under overload.
    let (engine, rebuilds, clock) = (state.engine()?.status(), state.rebuilds.record(), state.options.clock);
    Ok(Json(ServiceStatus {
        version: env!("CARGO_PKG_VERSION"),
        simulated: state.options.simulated,
        clock,
        now: clock.at(engine.newest_post),
        engine,
        generator: state.generator(),
        rebuilding: rebuilds.running > 0,
        rebuild_error: rebuilds.error,
        jetstream_connected: state.is_following_feed(),
        replica: state
            .following()
            .map(|following| ReplicaStatus { log_end: following.end, log_error: following.error }),
    }))
}

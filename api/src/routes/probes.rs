//! `GET /health` and `GET /ready`

use actix_web::web::{Data, Json};
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::{ApiError, ErrorReply, Result};
use crate::service::State;

/// A probe's answer.
#[derive(Serialize, ToSchema)]
pub struct Probe {
    /// Always `ok`.
    status: &'static str,
}

const OK: Json<Probe> = Json(Probe { status: "ok" });

/// Whether the process is alive
#[utoipa::path(get, path = "/health", tag = "Operations", responses((status = 200, description = "It is", body = Probe)))]
pub async fn health() -> Json<Probe> {
    OK
}

/// Whether it can answer
#[utoipa::path(
    get, path = "/ready", tag = "Operations",
    responses(
        (status = 200, description = "It can", body = Probe),
        (status = 503, description = "It is starting or stopping", body = ErrorReply),
    )
)]
pub async fn ready(state: Data<State>) -> Result<Json<Probe>> {
    if state.is_stopping() {
        return Err(ApiError::unavailable("not_ready", "the service is stopping"));
    }
    state.engine().map(|_| OK)
}

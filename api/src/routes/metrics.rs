//! `GET /metrics`

use actix_web::HttpResponse;
use actix_web::web::Data;

use crate::http::{ApiError, Result};
use crate::service::State;

/// Metrics for Prometheus
#[utoipa::path(
    get, path = "/metrics", tag = "Operations",
    responses((status = 200, description = "The metrics", body = String, content_type = "application/openmetrics-text"))
)]
pub async fn metrics(state: Data<State>) -> Result<HttpResponse> {
    let text = crate::metrics::text(&state).map_err(ApiError::internal)?;
    Ok(HttpResponse::Ok().content_type("application/openmetrics-text; version=1.0.0; charset=utf-8").body(text))
}

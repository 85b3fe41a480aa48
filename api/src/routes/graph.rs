//! `GET /v1/graph`

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};

use crate::http::{Limit, Result};
use crate::map::{GraphMap, MAX_NODES};
use crate::service::State;

const USUAL_NODES: usize = 300;

/// A sample of the graph, to draw
///
/// The ties are found once for each model, so the first call after a rebuild is slow.
#[utoipa::path(
    get, path = "/v1/graph", tag = "Users and communities",
    params(("limit" = Option<usize>, Query, description = "The most nodes, 300 by default", minimum = 1, maximum = 1000)),
    responses((status = 200, description = "The sample", body = GraphMap))
)]
pub async fn graph(state: Data<State>, request: HttpRequest) -> Result<HttpResponse> {
    let (limit, shared) = (Limit::within(&request, USUAL_NODES, MAX_NODES)?, state.clone());
    state.answer(state.lanes.scans.enter()?, move |engine| Ok(shared.map.map(engine, limit))).await
}

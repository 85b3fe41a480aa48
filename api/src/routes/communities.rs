//! `GET /v1/communities`

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use serde::Serialize;
use tagweave_engine::{Community, MAX_LIMIT};
use utoipa::ToSchema;

use crate::http::{Limit, Result};
use crate::service::State;

const USUAL_LIMIT: usize = 50;

/// The stable communities.
#[derive(Serialize, ToSchema)]
struct Communities {
    /// Largest first.
    communities: Vec<Community>,
}

/// The communities, with their sizes, topics and tags
#[utoipa::path(
    get, path = "/v1/communities", tag = "Users and communities",
    params(("limit" = Option<usize>, Query, description = "The most to return, 50 by default", minimum = 1, maximum = 1000)),
    responses((status = 200, description = "The communities", body = Communities))
)]
pub async fn communities(state: Data<State>, request: HttpRequest) -> Result<HttpResponse> {
    let (limit, ticket) = (Limit::within(&request, USUAL_LIMIT, MAX_LIMIT)?, state.lanes.scans.enter()?);
    state.answer(ticket, move |engine| Ok(Communities { communities: engine.communities(limit) })).await
}

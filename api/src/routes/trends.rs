//! `GET /v1/trends`

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use tagweave_engine::RankedTags;
use utoipa::IntoParams;

use crate::http::{At, Lang, Limit, ListOptions, Result, params};
use crate::service::State;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Member {
    /// Narrows the list to this user's community.
    user: Option<String>,
}

/// What is trending now
///
/// Tags whose distinct authors have risen above their own usual level. Each has its `history`.
#[utoipa::path(
    get, path = "/v1/trends", tag = "Ranked tags", params(Member, Limit, At, Lang),
    responses((status = 200, description = "The tags, best first", body = RankedTags))
)]
pub async fn trends(state: Data<State>, request: HttpRequest) -> Result<HttpResponse> {
    let (query, Member { user }) = (ListOptions::of(&request, state.options.clock)?, params(&request)?);
    state.answer(state.lanes.reads.enter()?, move |engine| Ok(engine.trends(user.as_deref(), &query)?)).await
}

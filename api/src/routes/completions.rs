//! `GET /v1/completions`

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use tagweave_engine::RankedTags;
use utoipa::IntoParams;

use crate::http::{At, Lang, Limit, ListOptions, Result, params};
use crate::service::State;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Typed {
    /// What has been typed, with or without `#`. It may be empty.
    prefix: Option<String>,
    /// Who is typing.
    user: Option<String>,
}

/// Tags that start with a prefix
///
/// The exact match comes first, then the user's own tags, then those that fit them. Each has its `usage`.
#[utoipa::path(
    get, path = "/v1/completions", tag = "Ranked tags", params(Typed, Limit, At, Lang),
    responses((status = 200, description = "The tags, best first", body = RankedTags))
)]
pub async fn completions(state: Data<State>, request: HttpRequest) -> Result<HttpResponse> {
    let (query, Typed { prefix, user }) = (ListOptions::of(&request, state.options.clock)?, params(&request)?);
    let (ticket, prefix) = (state.lanes.reads.enter()?, prefix.unwrap_or_default());
    state.answer(ticket, move |engine| Ok(engine.complete(user.as_deref(), &prefix, &query)?)).await
}

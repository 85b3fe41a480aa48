//! `GET /v1/tags/{tag}/related`

use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use tagweave_engine::RankedTags;
use utoipa::IntoParams;

use crate::http::{At, Lang, Limit, ListOptions, Result, params};
use crate::service::State;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Viewer {
    /// The user whose dismissals and blocks apply.
    user: Option<String>,
}

/// Tags that people write beside a tag
#[utoipa::path(
    get, path = "/v1/tags/{tag}/related", tag = "Ranked tags",
    params(("tag" = String, Path, description = "The tag, in any spelling"), Viewer, Limit, At, Lang),
    responses((status = 200, description = "The tags, best first", body = RankedTags))
)]
pub async fn related(state: Data<State>, request: HttpRequest, tag: Path<String>) -> Result<HttpResponse> {
    let (query, Viewer { user }) = (ListOptions::of(&request, state.options.clock)?, params(&request)?);
    state.answer(state.lanes.reads.enter()?, move |engine| Ok(engine.related(user.as_deref(), &tag, &query)?)).await
}

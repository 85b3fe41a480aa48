//! `GET /v1/users/{user}/recommendations`

use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use tagweave_engine::{Method, RankedTags};
use utoipa::IntoParams;

use crate::http::{At, Lang, Limit, ListOptions, Result, params};
use crate::service::State;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Draft {
    /// A draft that the tags should fit.
    text: Option<String>,
}

/// Tags that a user has not used
///
/// An unknown user gets what is popular now, and the reasons say so.
#[utoipa::path(
    get, path = "/v1/users/{user}/recommendations", tag = "Ranked tags",
    params(
        ("user" = String, Path, description = "The user's id"),
        ("method" = Option<Method>, Query, description = "How to rank"),
        Limit, At, Lang, Draft,
    ),
    responses((status = 200, description = "The tags, best first", body = RankedTags))
)]
pub async fn recommendations(state: Data<State>, request: HttpRequest, user: Path<String>) -> Result<HttpResponse> {
    let (query, Draft { text }) = (ListOptions::of(&request, state.options.clock)?, params(&request)?);
    state
        .answer(state.ranking_lane().enter()?, move |engine| Ok(engine.recommend(&user, text.as_deref(), &query)?))
        .await
}

//! `GET /v1/trends/forecast`

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use tagweave_engine::{MIN_AUTHORS, RankedTags};
use utoipa::IntoParams;

use crate::http::{At, Lang, ListOptions, Result, params};
use crate::service::State;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Threshold {
    /// The fewest people who must have written a tag in the last day.
    #[param(default = 3, value_type = Option<u64>, maximum = 4_294_967_295_u32)]
    min_authors: Option<u32>,
}

/// What will trend in the next hour
///
/// `score` is the probability that the coming hour has a use of the tag, and half as many again as the last hour.
#[utoipa::path(
    get, path = "/v1/trends/forecast", tag = "Ranked tags",
    params(
        ("limit" = Option<usize>, Query, description = "The most tags to return", minimum = 1, maximum = 10_000),
        Threshold, At, Lang,
    ),
    responses((status = 200, description = "The tags, likeliest first", body = RankedTags))
)]
pub async fn forecast(state: Data<State>, request: HttpRequest) -> Result<HttpResponse> {
    let query = ListOptions::of(&request, state.options.clock)?;
    let min_authors = params::<Threshold>(&request)?.min_authors.unwrap_or(MIN_AUTHORS);
    state.answer(state.lanes.reads.enter()?, move |engine| Ok(engine.forecast(min_authors, &query)?)).await
}

//! `POST /v1/rebuild`

use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use tagweave_engine::Status;
use tagweave_events::MAX_SECONDS_AHEAD;
use utoipa::ToSchema;

use crate::http::{ApiError, At, Result, json_body};
use crate::service::State;
use crate::{clock, upkeep};

/// What to rebuild for.
#[derive(Deserialize, ToSchema)]
struct RebuildRequest {
    /// The moment to build the model for, if it is later than now. It may not be ahead of the wall clock.
    #[schema(format = DateTime)]
    at: Option<String>,
}

/// Rebuild the model
///
/// It returns when the new model is serving, and what was deleted is gone from the disk. Other requests go on meanwhile.
/// A replica first waits for any other that is rebuilding, and the others adopt its model soon after.
#[utoipa::path(
    post, path = "/v1/rebuild", tag = "Operations", request_body = Option<RebuildRequest>,
    responses((status = 200, description = "The engine with its new model", body = Status))
)]
pub async fn rebuild(state: Data<State>, request: HttpRequest, payload: Payload) -> Result<HttpResponse> {
    let RebuildRequest { at } = json_body(&state, &request, payload).await?;
    let (at, shared) = (At { at }.time()?, state.clone());
    // With a retention period, a slip in the year would erase every post.
    if let Some(at) = at.filter(|at| at.seconds() > clock::wall().seconds() + MAX_SECONDS_AHEAD) {
        return Err(ApiError::invalid("future_time", format!("`at` is {at}, which is ahead of the wall clock")));
    }
    let rebuild = move |_: &_| Ok(shared.replica()?.build(|engine| upkeep::rebuild(&shared, engine, at))?);
    state.answer(state.lanes.rebuilds.enter()?, rebuild).await
}

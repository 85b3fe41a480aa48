//! `GET /v1/users/{user}`

use actix_web::HttpResponse;
use actix_web::web::{Data, Path};
use tagweave_engine::UserProfile;

use crate::http::Result;
use crate::service::State;

/// A user's community, topics and four dimensions
#[utoipa::path(
    get, path = "/v1/users/{user}", tag = "Users and communities",
    params(("user" = String, Path, description = "The user's id")),
    responses((status = 200, description = "The profile, which is empty for an unknown user", body = UserProfile))
)]
pub async fn profile(state: Data<State>, user: Path<String>) -> Result<HttpResponse> {
    state.answer(state.lanes.reads.enter()?, move |engine| Ok(engine.profile(&user))).await
}

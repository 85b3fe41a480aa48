//! `GET /v1/users/{user}/export`

use actix_web::HttpResponse;
use actix_web::web::{Data, Path};
use serde::Serialize;
use tagweave_engine::UserProfile;
use utoipa::ToSchema;

use super::events::Event;
use crate::http::Result;
use crate::service::State;

/// All that is held about a user.
#[derive(Serialize, ToSchema)]
struct UserExport {
    /// What the model makes of them.
    profile: UserProfile,
    /// Their events that still hold, in the order of arrival.
    #[schema(value_type = Vec<Event>)]
    events: Vec<tagweave_events::Event>,
}

/// Export all that is held about a user
#[utoipa::path(
    get, path = "/v1/users/{user}/export", tag = "Users and communities",
    params(("user" = String, Path, description = "The user's id")),
    responses((status = 200, description = "Their profile and events", body = UserExport))
)]
pub async fn export(state: Data<State>, user: Path<String>) -> Result<HttpResponse> {
    let ticket = state.lanes.scans.enter()?;
    state
        .answer(ticket, move |engine| {
            Ok(UserExport { profile: engine.profile(&user), events: engine.events_of(&user)? })
        })
        .await
}

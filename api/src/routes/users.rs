//! `GET /v1/users`

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use serde::{Deserialize, Serialize};
use tagweave_engine::{MAX_LIMIT, Query};
use utoipa::{IntoParams, ToSchema};

use crate::http::{Limit, Result, params};
use crate::service::State;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// How the ids start.
    prefix: Option<String>,
}

/// Some users.
#[derive(Serialize, ToSchema)]
struct Users {
    /// Their ids, in order.
    users: Vec<String>,
}

/// Find users by the start of their id
#[utoipa::path(
    get, path = "/v1/users", tag = "Users and communities", params(Search, Limit),
    responses((status = 200, description = "The ids", body = Users))
)]
pub async fn users(state: Data<State>, request: HttpRequest) -> Result<HttpResponse> {
    let prefix = params::<Search>(&request)?.prefix.unwrap_or_default();
    let limit = Limit::within(&request, Query::default().limit, MAX_LIMIT)?;
    state.answer(state.lanes.reads.enter()?, move |engine| Ok(Users { users: engine.users(&prefix, limit) })).await
}

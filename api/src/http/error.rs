//! Errors as callers see them.

use std::fmt::Display;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, ResponseError};
use serde::Serialize;
use tagweave_engine::Error;
use tagweave_events::Rejection;
use utoipa::ToSchema;

pub type Result<T> = std::result::Result<T, ApiError>;

/// A reply with a 4xx or 5xx status.
#[derive(Serialize, ToSchema)]
pub struct ErrorReply<'a> {
    error: &'a ApiError,
}

/// What went wrong.
#[derive(Debug, Serialize, ToSchema, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    /// A stable name for the cause.
    code: &'static str,
    /// The cause, and what to do about it.
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub fn invalid(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code, message)
    }

    /// The same request can succeed later.
    pub fn unavailable(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, code, message)
    }

    /// Our own fault. The cause goes to the log, since it may name files.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("a request failed: {cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "the service failed; its log has the cause")
    }
}

impl From<Rejection> for ApiError {
    fn from(Rejection { code, message }: Rejection) -> Self {
        let status = if code == "too_many_events" { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST };
        Self::new(status, code, message)
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid { code, message } => Self::invalid(code, message),
            Error::Storage(cause @ tagweave_storage::Error::Unavailable { .. }) => {
                tracing::error!("{cause}");
                let (code, fault) =
                    if cause.is_disk_full() { ("disk_full", "full") } else { ("disk_failed", "failing") };
                Self::unavailable(code, format!("the service's disk is {fault}; send the request again later"))
            }
            Error::Storage(cause @ tagweave_storage::Error::Remote { .. }) => {
                tracing::error!("{cause}");
                Self::unavailable("log_unavailable", "the shared log cannot be used now; send the request again later")
            }
            other => Self::internal(other),
        }
    }
}

impl ResponseError for ApiError {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        let mut reply = HttpResponse::build(self.status);
        match self.status {
            StatusCode::UNAUTHORIZED => reply.insert_header((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::SERVICE_UNAVAILABLE => reply.insert_header((header::RETRY_AFTER, "1")),
            StatusCode::REQUEST_TIMEOUT => reply.force_close(),
            _ => &mut reply,
        }
        .json(ErrorReply { error: self })
    }
}

pub async fn no_such_route() -> HttpResponse {
    ApiError::new(StatusCode::NOT_FOUND, "no_such_route", "there is no such route; /docs/ lists them").error_response()
}

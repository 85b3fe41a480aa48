//! Reads a request's body, within a size and a time.

use actix_web::http::{StatusCode, header};
use actix_web::web::{Bytes, Payload};
use actix_web::{HttpRequest, rt};
use serde::de::DeserializeOwned;
use serde_json::error::Category;

use super::{ApiError, Result};
use crate::service::State;

/// Room for the longest text with every character escaped.
const MAX_JSON_BYTES: usize = 1 << 20;

pub async fn read_body(state: &State, request: &HttpRequest, payload: Payload, limit: usize) -> Result<Bytes> {
    let value = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    if value(header::CONTENT_ENCODING).is_some_and(|encoding| !encoding.eq_ignore_ascii_case("identity")) {
        let message = "the body is compressed; send it plain";
        return Err(ApiError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_encoding", message));
    }
    let too_large = || {
        let message = format!("the body is over this route's limit of {limit} bytes");
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message)
    };
    if value(header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok()) > Some(limit as u64) {
        return Err(too_large());
    }
    let timeout = state.options.client_timeout;
    let late = |_| {
        let message = format!("the body did not arrive within {} seconds", timeout.as_secs());
        ApiError::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", message)
    };
    let body = rt::time::timeout(timeout, payload.to_bytes_limited(limit)).await.map_err(late)?;
    body.map_err(|_| too_large())?
        .map_err(|cause| ApiError::invalid("bad_body", format!("the body broke off: {cause}")))
}

/// Reads a JSON object, whatever the content type says. An empty body counts as `{}`.
pub async fn json_body<T: DeserializeOwned>(state: &State, request: &HttpRequest, payload: Payload) -> Result<T> {
    let body = read_body(state, request, payload, MAX_JSON_BYTES).await?;
    let json = match body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body).trim_ascii() {
        [] => b"{}",
        json @ [b'{', ..] => json,
        _ => return Err(ApiError::invalid("bad_json", "the body must be a JSON object")),
    };
    let not_json = |cause: &serde_json::Error| ApiError::invalid("bad_json", format!("not valid JSON: {cause}"));
    let mut reader = serde_json::Deserializer::from_slice(json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| match error.inner().classify() {
        Category::Data if error.inner().to_string().starts_with("missing field") => {
            ApiError::invalid("missing_field", error.inner().to_string())
        }
        Category::Data => ApiError::invalid("bad_field", format!("`{}`: {}", error.path(), error.inner())),
        _ => not_json(error.inner()),
    })?;
    reader.end().map_err(|cause| not_json(&cause))?;
    Ok(value)
}

//! `POST /v1/webhooks/mastodon`

use actix_web::http::StatusCode;
use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use tagweave_events::{parse_mastodon_webhook, verify_mastodon_signature};

use crate::clock;
use crate::feeds::{EventsReply, take_in};
use crate::http::{ApiError, ErrorReply, Result, read_body};
use crate::service::State;

/// A delivery is one status or account. It is read before its sender is known, so the limit is low.
const MAX_DELIVERY_BYTES: usize = 1 << 20;

/// Take a delivery from a Mastodon admin webhook
///
/// The signature stands in for the key. Direct messages, email addresses and IP addresses are neither kept nor logged.
#[utoipa::path(
    post, path = "/v1/webhooks/mastodon", tag = "Mastodon", request_body = Object,
    params(("X-Hub-Signature" = String, Header, description = "`sha256=` and the body's HMAC-SHA256 in hex")),
    responses(
        (status = 200, description = "What became of it", body = EventsReply),
        (status = 401, description = "The signature is missing or wrong", body = ErrorReply),
        (status = 404, description = "No secret is set", body = ErrorReply),
    )
)]
pub async fn mastodon_webhook(state: Data<State>, request: HttpRequest, payload: Payload) -> Result<HttpResponse> {
    let off = || ApiError::new(StatusCode::NOT_FOUND, "webhook_off", "set TAGWEAVE_MASTODON_SECRET to use this route");
    let forged = || {
        let message = "X-Hub-Signature is missing or does not match; check that both sides have the same secret";
        ApiError::new(StatusCode::UNAUTHORIZED, "bad_signature", message)
    };
    let secret = state.options.mastodon_secret.as_ref().ok_or_else(off)?;
    let signature = request.headers().get("X-Hub-Signature").ok_or_else(forged)?;
    let body = read_body(&state, &request, payload, MAX_DELIVERY_BYTES).await?;
    if !verify_mastodon_signature(secret.as_bytes(), signature.as_bytes(), &body) {
        return Err(forged());
    }
    let shared = state.clone();
    let deliver = move |engine: &_| {
        // Mastodon shows nobody our reply, so the log is the only place where an admin learns of a fault.
        let unused = |code| tracing::warn!(code, "a Mastodon delivery could not be used");
        let records = parse_mastodon_webhook(&body, clock::wall()).inspect_err(|fault| unused(fault.code))?;
        let reply = take_in(&shared, engine, "mastodon", records.into_iter().map(|record| (1, record)), None)?;
        reply.rejected.iter().for_each(|record| unused(record.code));
        Ok(reply)
    };
    state.answer(state.lanes.writes.enter()?, deliver).await
}

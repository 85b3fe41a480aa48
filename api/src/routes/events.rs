//! `POST /v1/events`

use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use tagweave_events::parse_body;
use utoipa::ToSchema;

use crate::clock;
use crate::feeds::{EventsReply, take_in};
use crate::http::{Result, read_body};
use crate::service::State;

const MAX_EVENTS_BYTES: usize = 16 << 20;

/// Something that happened in the app. Unknown fields are ignored, and an integer id is read as its digits.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes the JSON that tagweave-events reads and writes by hand")]
#[schema(example = json!({"id": "1", "user": "ada", "time": "2025-03-09T14:30:00Z", "text": "A heron! #Birds"}))]
pub struct Event {
    /// `post` (the default), `follow`, `unfollow`, `block`, `unblock`, `profile`, `delete_post`, `delete_user`,
    /// `suspend`, `unsuspend`, `dismiss`, `undismiss`, `ban_tag` or `unban_tag`. Any other is skipped.
    r#type: Option<String>,
    /// The post, or the follow or block.
    id: Option<String>,
    /// Who acts. Only `delete_post` and the bans have none.
    user: Option<String>,
    /// When. A post must have one, and any other event without one is stamped on arrival.
    #[schema(format = DateTime)]
    time: Option<String>,
    /// A post's plain text.
    text: Option<String>,
    /// The platform's own list of a post's tags. Without it they are read from `text`.
    tags: Option<Vec<String>>,
    /// A post's language.
    lang: Option<String>,
    /// `public` (the default), `unlisted`, `private` or `direct`. Any other counts as `direct`.
    visibility: Option<String>,
    /// Whether a post is a repost. Either `repost_of_` field implies it.
    repost: Option<bool>,
    /// The author of the original.
    repost_of_user: Option<String>,
    /// The original, whose tags the repost takes.
    repost_of_post: Option<String>,
    /// The user replied to.
    reply_to_user: Option<String>,
    /// The post replied to.
    reply_to_post: Option<String>,
    /// The ids of the users whom a post mentions.
    mentions: Option<Vec<String>>,
    /// The author's follower count at the time.
    followers: Option<u32>,
    /// When this version of a post was written.
    #[schema(format = DateTime)]
    edited: Option<String>,
    /// The user who is followed or blocked.
    target: Option<String>,
    /// A profile's name after `@`.
    handle: Option<String>,
    /// A profile's place.
    location: Option<String>,
    /// A profile's age in years.
    age: Option<u8>,
    /// Whether the user's activity is kept out of what others see.
    opt_out: Option<bool>,
    /// The tag that is dismissed or banned.
    tag: Option<String>,
}

/// Send events
///
/// Valid events are durable and applied when the reply comes, and the others are listed in it. Sending an event twice
/// changes nothing, so a request that fails can be sent again.
#[utoipa::path(
    post, path = "/v1/events", tag = "Events",
    request_body(
        description = "A JSON array or JSON Lines, of at most 10,000 events and 16 MiB",
        content((Vec<Event> = "application/json"), (String = "application/x-ndjson")),
    ),
    responses((status = 200, description = "What became of each record", body = EventsReply))
)]
pub async fn events(state: Data<State>, request: HttpRequest, payload: Payload) -> Result<HttpResponse> {
    // The place comes first, so that the lane bounds the bodies held in memory.
    let ticket = state.lanes.writes.enter()?;
    let (body, shared) = (read_body(&state, &request, payload, MAX_EVENTS_BYTES).await?, state.clone());
    state
        .answer(ticket, move |engine| Ok(take_in(&shared, engine, "http", parse_body(&body, clock::wall())?, None)?))
        .await
}

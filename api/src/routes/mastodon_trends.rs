//! `GET /api/v1/trends/tags`

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use serde::{Deserialize, Serialize};
use tagweave_engine::{Day, MAX_LIMIT, Query, RankedTag};
use tagweave_events::tag_key;
use utoipa::{IntoParams, ToSchema};

use crate::http::{Result, params};
use crate::service::State;

/// Mastodon's default and greatest length of a page.
const USUAL_PAGE: usize = 10;
const LONGEST_PAGE: usize = 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// The most tags to return. More than 20 counts as 20.
    #[param(default = 10)]
    limit: Option<usize>,
    /// How many to skip.
    offset: Option<usize>,
}

/// A tag as Mastodon describes one.
#[derive(Serialize, ToSchema)]
struct MastodonTag {
    /// The tag's identity, which is not a row of Mastodon's database.
    id: String,
    /// Its display spelling, without `#`.
    name: String,
    /// Its page.
    url: String,
    /// The last 7 days, newest first.
    history: Vec<MastodonDay>,
}

/// A day's use. The numbers are strings, as Mastodon's are.
#[derive(Serialize, ToSchema)]
struct MastodonDay {
    /// Unix seconds at its start.
    day: String,
    /// Posts and boosts.
    uses: String,
    /// Distinct people.
    accounts: String,
}

impl MastodonTag {
    fn new(RankedTag { tag, history, .. }: RankedTag, tag_url: &str) -> Self {
        let day = |Day { day, uses, accounts }: Day| MastodonDay {
            day: day.seconds().to_string(),
            uses: uses.to_string(),
            accounts: accounts.to_string(),
        };
        let id = tag_key(&tag);
        // In a path, unlike a form, a space is not `+`.
        let escaped = form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>().replace('+', "%20");
        let history = history.into_iter().flat_map(|history| history.days).rev().map(day).collect();
        Self { id, name: tag, url: format!("{tag_url}{escaped}"), history }
    }
}

/// What is trending now, in Mastodon's shape
#[utoipa::path(
    get, path = "/api/v1/trends/tags", tag = "Mastodon", params(Page),
    responses((status = 200, description = "The tags, best first", body = Vec<MastodonTag>))
)]
pub async fn mastodon_trends(state: Data<State>, request: HttpRequest) -> Result<HttpResponse> {
    let Page { limit, offset } = params(&request)?;
    let (limit, offset) = (limit.unwrap_or(USUAL_PAGE).min(LONGEST_PAGE), offset.unwrap_or(0));
    let (at, tag_url) = (state.options.clock.at(None), state.options.tag_url.clone());
    let query = Query { limit: offset.saturating_add(limit).clamp(1, MAX_LIMIT), at, ..Query::default() };
    let page = move |engine: &tagweave_engine::Engine| {
        let tags = engine.trends(None, &query)?.tags.into_iter().skip(offset).take(limit);
        Ok(tags.map(|tag| MastodonTag::new(tag, &tag_url)).collect::<Vec<_>>())
    };
    state.answer(state.lanes.reads.enter()?, page).await
}

//! `POST /v1/suggestions`

use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;
use tagweave_engine::{Method, Query, RankedTags};
use utoipa::ToSchema;
use utoipa::openapi::schema::{ObjectBuilder, SchemaType, Type};

use crate::http::{ListOptions, Result, json_body};
use crate::service::State;

/// A draft to find tags for.
#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"user": "ada", "text": "A heron by the river this morning"}))]
struct SuggestionRequest {
    /// The draft, which may be empty.
    text: String,
    #[schema(schema_with = id_schema, required = false)]
    user: Option<Id>,
    /// The most tags to return.
    #[schema(minimum = 1, maximum = 1000, default = 10)]
    limit: Option<usize>,
    /// The moment to rank for, if it is later than now.
    #[schema(format = DateTime)]
    at: Option<String>,
    /// How to rank.
    #[schema(value_type = Option<Method>)]
    method: Option<String>,
    /// Only tags that are in use in this language.
    lang: Option<String>,
    /// Tags to leave out, in any spelling.
    #[schema(max_items = 1000)]
    exclude: Option<Vec<String>>,
}

/// An id. An integer is read as its digits.
struct Id(String);

impl<'de> Deserialize<'de> for Id {
    /// Works from the raw JSON, so that an integer of any size keeps its digits.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?.get();
        if json.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
            return Ok(Self(json.to_owned()));
        }
        serde_json::from_str(json).map(Self).map_err(|_| de::Error::custom("an id must be a string or an integer"))
    }
}

fn id_schema() -> ObjectBuilder {
    let kinds = SchemaType::from_iter([Type::String, Type::Integer, Type::Null]);
    ObjectBuilder::new().schema_type(kinds).description(Some("Its author. An integer is read as its digits."))
}

/// Tags for a draft
///
/// The author's own tags are included, and those already in the text are not.
#[utoipa::path(
    post, path = "/v1/suggestions", tag = "Ranked tags", request_body = SuggestionRequest,
    responses((status = 200, description = "The tags, best first", body = RankedTags))
)]
pub async fn suggestions(state: Data<State>, request: HttpRequest, payload: Payload) -> Result<HttpResponse> {
    let ticket = state.ranking_lane().enter()?;
    let SuggestionRequest { text, user, limit, at, method, lang, exclude } =
        json_body(&state, &request, payload).await?;
    let query = ListOptions { limit, at, method, lang }.query(state.options.clock)?;
    let (user, query) = (user.map(|Id(user)| user), Query { exclude: exclude.unwrap_or_default(), ..query });
    state.answer(ticket, move |engine| Ok(engine.suggest(user.as_deref(), &text, &query)?)).await
}

//! Query parameters, and the ones that most lists share.

use actix_web::HttpRequest;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tagweave_engine::{Method, Query};
use tagweave_events::{Language, Time, quoted};
use utoipa::IntoParams;

use super::{ApiError, Result};
use crate::Clock;

/// Reads the parameters that `T` names, and ignores the others.
pub fn params<T: DeserializeOwned>(request: &HttpRequest) -> Result<T> {
    let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(request.query_string().as_bytes()));
    serde_path_to_error::deserialize(pairs).map_err(|error| {
        let cause = error.inner();
        match error.path().iter().next() {
            Some(name) => ApiError::invalid("bad_parameter", format!("`{name}`: {cause}")),
            None => ApiError::invalid("bad_parameter", cause.to_string()),
        }
    })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Limit {
    /// The most items to return.
    #[param(minimum = 1, maximum = 1000, default = 10)]
    pub limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct At {
    /// The moment to rank for, if it is later than now.
    #[param(format = DateTime)]
    pub at: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Lang {
    /// Only tags that are in use in this language, such as `de` or `pt-BR`.
    #[param(example = "en")]
    pub lang: Option<String>,
}

impl Limit {
    /// For lists of other things than tags, which the engine does not check.
    pub fn within(request: &HttpRequest, default: usize, most: usize) -> Result<usize> {
        let limit = params::<Self>(request)?.limit.unwrap_or(default);
        let message = || format!("the limit is {limit}, and must be from 1 to {most}");
        (1..=most).contains(&limit).then_some(limit).ok_or_else(|| ApiError::invalid("limit_out_of_range", message()))
    }
}

impl At {
    pub fn time(&self) -> Result<Option<Time>> {
        // A `+` that is not escaped in an address arrives as a space.
        let with_plus =
            |text: &str| text.rsplit_once(' ').and_then(|(time, zone)| format!("{time}+{zone}").parse().ok());
        let parse = |text: &str| text.parse::<Time>().or_else(|rejection| with_plus(text).ok_or(rejection));
        Ok(self.at.as_deref().map(parse).transpose()?)
    }
}

impl Lang {
    fn language(&self) -> Result<Option<Language>> {
        let Some(tag) = self.lang.as_deref().filter(|tag| !tag.is_empty()) else { return Ok(None) };
        let unknown = || ApiError::invalid("bad_lang", format!("{} is not a language tag such as pt-BR", quoted(tag)));
        Some(Language::parse(tag)).filter(|language| language.is_known()).map(Some).ok_or_else(unknown)
    }
}

/// The options of a list as they arrive, in an address or in a body.
#[derive(Deserialize)]
pub struct ListOptions {
    pub limit: Option<usize>,
    pub at: Option<String>,
    pub method: Option<String>,
    pub lang: Option<String>,
}

impl ListOptions {
    pub fn of(request: &HttpRequest, clock: Clock) -> Result<Query> {
        params::<Self>(request)?.query(clock)
    }

    pub fn query(self, clock: Clock) -> Result<Query> {
        let usual = Query::default();
        Ok(Query {
            limit: self.limit.unwrap_or(usual.limit),
            at: clock.at(At { at: self.at }.time()?),
            method: self.method.as_deref().map(str::parse::<Method>).transpose()?.unwrap_or_default(),
            lang: Lang { lang: self.lang }.language()?,
            ..usual
        })
    }
}

//! What can be asked.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tagweave_events::{Language, MAX_TAGS_PER_POST, MAX_TEXT_BYTES, Time};

use crate::error::{Error, Result};

/// The most tags in a list.
pub const MAX_LIMIT: usize = 1_000;

/// The most tags in a forecast.
pub const MAX_FORECAST_LIMIT: usize = 10_000;

/// The most tags that a request can exclude.
pub const MAX_EXCLUDED: usize = 10 * MAX_TAGS_PER_POST;

/// How tags are ranked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Boosted trees over every source.
    #[default]
    Learned,
    /// The community's frequent, recent tags, merged by rank with mT5's.
    Community,
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "learned" => Ok(Self::Learned),
            "community" => Ok(Self::Community),
            _ => Err(Error::Invalid {
                code: "unknown_method",
                message: "the method must be learned or community".into(),
            }),
        }
    }
}

/// The options that every list of tags takes.
#[derive(Clone, Debug)]
pub struct Query {
    /// How many tags to return at most.
    pub limit: usize,
    /// The moment to rank for. It is never earlier than the newest public post, which is also the default.
    pub at: Option<Time>,
    /// How recommendations and suggestions are ranked.
    pub method: Method,
    /// Only tags that are in use in this language.
    pub lang: Option<Language>,
    /// Tags to leave out, in any spelling.
    pub exclude: Vec<String>,
}

impl Default for Query {
    fn default() -> Self {
        Self { limit: 10, at: None, method: Method::default(), lang: None, exclude: Vec::new() }
    }
}

impl Query {
    pub(crate) fn check(&self, max_limit: usize, text: &str) -> Result<()> {
        let (code, message) = if !(1..=max_limit).contains(&self.limit) {
            ("limit_out_of_range", format!("the limit is {}, and must be from 1 to {max_limit}", self.limit))
        } else if text.len() > MAX_TEXT_BYTES {
            ("text_too_long", format!("the text has {} bytes, and the most is {MAX_TEXT_BYTES}", text.len()))
        } else if self.exclude.len() > MAX_EXCLUDED {
            ("too_many_excluded", format!("{} tags are excluded, and the most is {MAX_EXCLUDED}", self.exclude.len()))
        } else {
            return Ok(());
        };
        Err(Error::Invalid { code, message })
    }
}

//! Flags that several commands share.

use clap::builder::{FalseyValueParser, RangedU64ValueParser};
use tagweave::engine::MAX_LIMIT;
use tagweave::events::Language;
use tagweave::{Method, Query, Time};

#[derive(clap::Args)]
pub struct Output {
    /// Print JSON instead of a table
    #[arg(long, env = "TAGWEAVE_JSON", value_parser = FalseyValueParser::new())]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Scope {
    /// Rank for this moment (RFC 3339), if it is later than the newest post
    #[arg(long, env = "TAGWEAVE_AT", value_name = "TIME")]
    at: Option<Time>,

    /// Only tags that are in use in this language, such as de or pt-BR
    #[arg(long, env = "TAGWEAVE_LANG", value_parser = language)]
    lang: Option<Language>,
}

impl Scope {
    pub fn query(&self, limit: usize) -> Query {
        Query { limit, at: self.at, lang: self.lang, ..Query::default() }
    }
}

#[derive(clap::Args)]
pub struct Ranking {
    /// The most tags in a list
    #[arg(long, env = "TAGWEAVE_LIMIT", value_name = "N", default_value_t = Query::default().limit)]
    #[arg(value_parser = up_to(MAX_LIMIT))]
    limit: usize,

    /// Boosted trees over every source, or the community's frequent, recent tags
    #[arg(long, env = "TAGWEAVE_METHOD", value_name = "learned|community", default_value = "learned")]
    method: Method,

    #[command(flatten)]
    scope: Scope,
}

impl Ranking {
    pub fn query(&self) -> Query {
        Query { method: self.method, ..self.scope.query(self.limit) }
    }
}

/// Reads a count from 1 to `most`.
pub fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

fn language(tag: &str) -> Result<Language, &'static str> {
    Some(Language::parse(tag)).filter(|language| language.is_known()).ok_or("write a language tag such as de or pt-BR")
}

//! `tagweave serve`

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use tagweave::Settings;
use tagweave::generator::Mt5;
use tagweave::http::{Clock, JetstreamUrl, Key, Keys, Options, Schedule, Service};

use crate::cli::data::Data;
use crate::cli::model::{Download, Model, load};
use crate::cli::span::{retention, span};

const EXAMPLES: &str = r#"Examples:
  tagweave serve --data data
  curl -H "Authorization: Bearer $(cat data/api-key)" http://127.0.0.1:8080/v1/trends
  TAGWEAVE_API_KEY=one-long-secret tagweave serve --log nats://nats-1,nats-2,nats-3

The page is at / and the routes are described at /docs/."#;

const KEYS: &str = "Keys";
const UPKEEP: &str = "Upkeep";
const FEEDS: &str = "Mastodon and Bluesky";

/// A shorter key could be guessed.
const SHORT_KEY: usize = 16;

pub const USUAL_ADDRESS: &str = "127.0.0.1:8080";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    /// The address and port
    #[arg(long, env = "TAGWEAVE_LISTEN", value_name = "ADDR", default_value = USUAL_ADDRESS)]
    listen: String,
    /// Rank for the wall clock, or for the newest event when replaying a history
    #[arg(long, env = "TAGWEAVE_CLOCK", default_value = "wall", value_parser = clock())]
    clock: Clock,
    /// How long a client may take to send or receive, or lie idle [default: 65s]
    #[arg(long, env = "TAGWEAVE_CLIENT_TIMEOUT", value_name = "SPAN", value_parser = span)]
    client_timeout: Option<Duration>,
    /// How long a list waits for the generator under the wall clock [default: 500ms]
    #[arg(long, env = "TAGWEAVE_GENERATOR_DEADLINE", value_name = "SPAN", value_parser = span)]
    generator_deadline: Option<Duration>,

    /// The key to every route [default: generated into DIR/api-key; required with --log]
    #[arg(long, env = "TAGWEAVE_API_KEY", value_name = "KEY", hide_env_values = true, help_heading = KEYS)]
    api_key: Option<String>,
    /// A key that can only ask for ranked tags [default: generated into DIR/read-key; none with --log]
    #[arg(long, env = "TAGWEAVE_READ_KEY", value_name = "KEY", hide_env_values = true, help_heading = KEYS)]
    read_key: Option<String>,

    /// Rebuild the model at least this often [default: 6h]
    #[arg(long, env = "TAGWEAVE_REBUILD_EVERY", value_name = "SPAN", value_parser = span, help_heading = UPKEEP)]
    rebuild_every: Option<Duration>,
    /// The least rest between rebuilds that a deletion or many new events call for [default: 1m]
    #[arg(long, env = "TAGWEAVE_REBUILD_PAUSE", value_name = "SPAN", value_parser = span, help_heading = UPKEEP)]
    rebuild_pause: Option<Duration>,
    /// Erase, for good, the posts older than this, as in 365d [default: keep all]
    #[arg(long, env = "TAGWEAVE_RETAIN", value_name = "SPAN", value_parser = retention, help_heading = UPKEEP)]
    retain: Option<Duration>,

    /// The signing secret of a Mastodon admin webhook, which turns its route on
    #[arg(long, env = "TAGWEAVE_MASTODON_SECRET", value_name = "SECRET", hide_env_values = true)]
    #[arg(value_parser = NonEmptyStringValueParser::new(), help_heading = FEEDS)]
    mastodon_secret: Option<String>,
    /// What goes before a tag to make its address in /api/v1/trends/tags [default: /tags/]
    #[arg(long, env = "TAGWEAVE_TAG_URL", value_name = "URL", help_heading = FEEDS)]
    tag_url: Option<String>,
    /// Follow this Jetstream endpoint
    #[arg(long, env = "TAGWEAVE_JETSTREAM", value_name = "URL", hide_env_values = true, help_heading = FEEDS)]
    jetstream: Option<JetstreamUrl>,

    #[command(flatten)]
    model: Model,
}

fn clock() -> impl TypedValueParser<Value = Clock> {
    PossibleValuesParser::new(["wall", "events"]).map(|name| if name == "wall" { Clock::Wall } else { Clock::Events })
}

impl Args {
    pub fn run(self) -> Result<()> {
        let listener = listen(&self.listen)?;
        let same_key = "every replica needs the same key, so with --log set TAGWEAVE_API_KEY";
        ensure!(!self.data.is_shared() || self.api_key.is_some(), same_key);
        let store = self.data.open_or_create()?;
        let full = self.key(&self.api_key, "api-key")?.context("the data folder is gone")?;
        let keys = Keys::new(full, self.key(&self.read_key, "read-key")?)?;
        if self.data.is_shared() && self.model.is_unpinned() {
            tracing::warn!("replicas may download different revisions of mT5; give each --generator ID@COMMIT");
        }
        let (download, deadline) = match self.clock {
            Clock::Wall => (Download::Background, self.generator_deadline.or(usual_deadline())),
            Clock::Events => (Download::Wait, None),
        };
        let generator = self.model.start_generator(self.data.folder(), download, deadline);
        let usual = options(keys, generator.clone());
        let service = Service::new(Options {
            clock: self.clock,
            schedule: Schedule {
                every: self.rebuild_every.unwrap_or(usual.schedule.every),
                pause: self.rebuild_pause.unwrap_or(usual.schedule.pause),
            },
            client_timeout: self.client_timeout.unwrap_or(usual.client_timeout),
            mastodon_secret: self.mastodon_secret,
            tag_url: self.tag_url.unwrap_or(usual.tag_url),
            jetstream: self.jetstream,
            ..usual
        });
        let settings = Settings { retain: self.retain, ..self.model.settings() };
        tracing::info!("listening on http://{}", listener.local_addr()?);
        service.serve(listener, move || {
            let engine = load(store.log(), settings, generator, download)?;
            store.join(engine)
        })
    }

    /// The key that was given, or else the one in the folder's file of this name. Replicas generate none.
    fn key(&self, given: &Option<String>, name: &str) -> Result<Option<Key>> {
        let Some(given) = given else {
            let Some(folder) = self.data.folder().filter(|_| !self.data.is_shared()) else { return Ok(None) };
            let file = folder.join(name);
            tracing::info!("the {name} is in {}", file.display());
            return Ok(Some(Key::from_file(&file)?));
        };
        // Parsed here and not by clap, whose errors repeat the value.
        let key = given.parse().with_context(|| format!("--{name} cannot be used"))?;
        if given.len() < SHORT_KEY {
            tracing::warn!("--{name} has fewer than {SHORT_KEY} characters, and could be guessed");
        }
        Ok(Some(key))
    }
}

pub fn usual_deadline() -> Option<Duration> {
    tagweave::generator::Limits::default().deadline
}

/// The usual options, reporting on this generator.
pub fn options(keys: Keys, generator: Option<Arc<Mt5>>) -> Options {
    Options { generator: generator.map(|generator| Arc::new(move || generator.status()) as _), ..Options::new(keys) }
}

pub fn listen(address: &str) -> Result<TcpListener> {
    let fault = || format!("could not listen on {address}; give --listen a free address such as 127.0.0.1:8090");
    TcpListener::bind(address).with_context(fault)
}

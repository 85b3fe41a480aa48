//! What Prometheus scrapes. No label holds anything that a user wrote.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::text::{encode_eof, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::GeneratorState;
use crate::service::State;
use crate::upkeep::age;

const PREFIX: &str = "tagweave";

type Labels<const N: usize, Value = &'static str> = [(&'static str, Value); N];
type Level = Gauge<f64, AtomicU64>;

/// What is counted as it happens.
pub struct Metrics {
    registry: Registry,
    latency: Family<Labels<1, String>, Histogram, fn() -> Histogram>,
    replies: Family<Labels<2, String>, Counter>,
    events: Family<Labels<2>, Counter>,
    rebuilds: Family<Labels<1>, Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        // From a quarter of a millisecond to half a minute.
        let buckets: fn() -> Histogram = || Histogram::new(exponential_buckets(0.000_25, 2.0, 18));
        let (latency, replies) = (Family::new_with_constructor(buckets), Family::default());
        let (events, rebuilds) = (Family::default(), Family::default());
        let mut registry = Registry::with_prefix(PREFIX);
        registry.register("request_duration_seconds", "Time to answer, by route", latency.clone());
        registry.register("requests", "Replies, by route and status", replies.clone());
        registry.register("events", "Records received, by where from and what became of them", events.clone());
        registry.register("rebuilds", "Rebuilds, by outcome", rebuilds.clone());
        Self { registry, latency, replies, events, rebuilds }
    }
}

impl Metrics {
    pub fn count_reply(&self, route: &str, status: u16, took: Duration) {
        self.latency.get_or_create(&[("route", route.to_owned())]).observe(took.as_secs_f64());
        self.replies.get_or_create(&[("route", route.to_owned()), ("status", status.to_string())]).inc();
    }

    pub fn count_events(&self, source: &'static str, outcome: &'static str, count: usize) {
        self.events.get_or_create(&[("source", source), ("outcome", outcome)]).inc_by(count as u64);
    }

    pub fn count_rebuild(&self, succeeded: bool) {
        self.rebuilds.get_or_create(&[("outcome", if succeeded { "ok" } else { "failed" })]).inc();
    }
}

/// Every metric, as OpenMetrics text.
pub fn text(state: &State) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    encode_registry(&mut text, &state.metrics.registry)?;
    encode_registry(&mut text, &levels(state))?;
    encode_eof(&mut text)?;
    Ok(text)
}

/// What is read at the moment of the scrape. A level that is not known is left out.
fn levels(state: &State) -> Registry {
    let status = state.engine().ok().map(|engine| engine.status());
    let (model, generator) = (status.as_ref().and_then(|status| status.model.as_ref()), state.generator());
    let (last_rebuild, following) = (state.rebuilds.record().last, state.following());
    let behind = following.as_ref().zip(status.as_ref()).map(|(log, status)| log.end.saturating_sub(status.position));
    let levels = [
        ("ready", "Whether the service is ready", Some(status.is_some().into())),
        ("posts", "Public posts and reposts held", status.as_ref().map(|status| status.posts.into())),
        (
            "events_since_rebuild",
            "Events applied since the model was built",
            status.as_ref().map(|status| status.events_since_rebuild as f64),
        ),
        (
            "model_age_seconds",
            "Time since the moment that the model was built for",
            model.map(|model| age(model.built_for).as_secs_f64()),
        ),
        ("last_rebuild_seconds", "How long the last rebuild took", last_rebuild.map(|(_, took)| took.as_secs_f64())),
        ("generator_ready", "Whether the generator answers", Some((generator.state == GeneratorState::Ready).into())),
        ("generator_queue", "Texts that wait for the generator", Some(generator.queued as f64)),
        ("jetstream_connected", "Whether the feed is connected", state.is_following_feed().map(f64::from)),
        ("log_reachable", "Whether the shared log answers", following.map(|log| log.error.is_none().into())),
        ("log_entries_behind", "Entries of the shared log that are still to be applied", behind.map(|n| n as f64)),
    ];
    let mut registry = Registry::with_prefix(PREFIX);
    for (name, help, value) in levels {
        if let Some(value) = value {
            let level = Level::default();
            level.set(value);
            registry.register(name, help, level);
        }
    }

    let (recall, lanes) = (Family::<Labels<1>, Level>::default(), Family::<Labels<1>, Level>::default());
    for (task, ranker) in model.iter().flat_map(|model| [("discover", &model.discover), ("suggest", &model.suggest)]) {
        if let Some(value) = ranker.held_out_recall {
            recall.get_or_create(&[("task", task)]).set(value.into());
        }
    }
    for lane in state.lanes.all() {
        lanes.get_or_create(&[("lane", lane.name)]).set(lane.occupied() as f64);
    }
    registry.register("held_out_recall", "Recall@10 on the latest days, which training did not see", recall);
    registry.register("lane_jobs", "Requests running or waiting, by kind of work", lanes);
    registry
}

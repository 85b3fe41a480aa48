//! A small app to test with.

#![allow(clippy::unwrap_used)]

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tagweave_engine::{Engine, Method, Query, RankedTags, Receipt, Settings};
use tagweave_events::{Event, Record, Time, parse_body};
use tagweave_storage::DiskLog;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 3_600;
pub const DAY: i64 = 86_400;

/// The wall clock, at noon.
pub const NOW: Time = Time::from_seconds(20_000 * DAY + 12 * HOUR);

pub fn ago(seconds: i64) -> Time {
    Time::from_seconds(NOW.seconds() - seconds)
}

pub fn event(value: &Value) -> Event {
    match parse_body(value.to_string().as_bytes(), Time::from_seconds(NOW.seconds() + DAY))
        .unwrap()
        .into_iter()
        .next()
        .unwrap()
        .1
    {
        Record::Event(event) => event,
        other => panic!("{value} is no event: {other:?}"),
    }
}

pub fn on_disk(folder: &Path, settings: Settings) -> Engine {
    Engine::open(Arc::new(DiskLog::open(folder).unwrap()), settings).unwrap()
}

pub fn names(list: RankedTags) -> Vec<String> {
    list.tags.into_iter().map(|tag| tag.tag).collect()
}

pub fn limit(limit: usize) -> Query {
    Query { limit, at: Some(NOW), ..Query::default() }
}

pub struct App {
    pub engine: Engine,
    posts: Cell<usize>,
}

impl App {
    pub fn new() -> Self {
        Self::of(Engine::in_memory(Settings::default()))
    }

    pub fn of(engine: Engine) -> Self {
        Self { engine, posts: Cell::new(0) }
    }

    pub fn send(&self, value: Value) -> Receipt {
        self.engine.ingest(vec![event(&value)], NOW).unwrap()
    }

    /// Returns the post's id. `more` holds further fields.
    pub fn post_with(&self, user: &str, age: i64, text: &str, more: Value) -> String {
        let id = format!("p{}", self.posts.replace(self.posts.get() + 1));
        let mut post = json!({"id": id, "user": user, "time": ago(age), "text": text, "lang": "en"});
        post.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        assert!(self.send(post).rejected.is_empty());
        id
    }

    pub fn post(&self, user: &str, age: i64, text: &str) -> String {
        self.post_with(user, age, text, json!({}))
    }

    /// Users `group0`, `group1` and so on each post the text.
    pub fn crowd(&self, group: &str, size: usize, age: i64, text: &str) -> Vec<String> {
        (0..size).map(|member| self.post(&format!("{group}{member}"), age, text)).collect()
    }

    pub fn rebuild(&self) {
        self.engine.rebuild(Some(NOW)).unwrap();
    }

    pub fn recommend(&self, user: &str) -> Vec<String> {
        names(self.engine.recommend(user, None, &limit(10)).unwrap())
    }

    pub fn suggest(&self, user: &str, draft: &str) -> Vec<String> {
        names(self.engine.suggest(Some(user), draft, &limit(10)).unwrap())
    }

    pub fn complete(&self, user: &str, prefix: &str) -> Vec<String> {
        names(self.engine.complete(Some(user), prefix, &limit(10)).unwrap())
    }

    pub fn trends(&self) -> Vec<String> {
        names(self.engine.trends(None, &limit(10)).unwrap())
    }

    /// Every reply that the user can get, as JSON, with community ids blanked.
    pub fn view(&self, user: &str, draft: &str) -> Value {
        let (engine, query) = (&self.engine, limit(30));
        let by_community = Query { method: Method::Community, ..limit(30) };
        let mut profile = engine.profile(user);
        profile.community = profile.community.map(|_| 0);
        let mut communities = engine.communities(100);
        communities.iter_mut().for_each(|community| community.id = 0);
        let tag = draft.split(' ').next().unwrap();
        json!({
            "recommend": engine.recommend(user, None, &query).unwrap(),
            "community": engine.recommend(user, None, &by_community).unwrap(),
            "suggest": engine.suggest(Some(user), draft, &query).unwrap(),
            "complete": engine.complete(Some(user), "", &query).unwrap(),
            "related": engine.related(Some(user), tag, &query).unwrap(),
            "trends": engine.trends(None, &Query::default()).unwrap(),
            "community_trends": engine.trends(Some(user), &query).unwrap(),
            "forecast": engine.forecast(1, &query).unwrap(),
            "profile": profile,
            "communities": communities,
        })
    }

    /// Whether anything that the user can ask for has the word, in any case.
    pub fn shows(&self, user: &str, word: &str) -> bool {
        self.view(user, word).to_string().to_lowercase().contains(&word.to_lowercase())
    }
}

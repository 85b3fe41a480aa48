//! Properties over random histories: order, copies, restarts and rebuilds do not matter, and neither does
//! anything that is not public.

#![allow(clippy::unwrap_used)]

use std::ops::ControlFlow;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tagweave_engine::{Archive, Engine, Settings};
use tagweave_storage::{DiskLog, Log, MemoryLog};

use crate::support::*;

const USERS: [&str; 6] = ["ash", "birch", "cedar", "elm", "fir", "oak"];
const WORDS: [&str; 10] = ["moss", "rain", "tide", "lamp", "@elm", "#Moss", "#moss", "#Fern", "#TidePool", "#Lamp"];
const POSTS: usize = 40;

fn config() -> Config {
    Config { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(&WORDS[..]), 1..6).prop_map(|words| words.join(" "))
}

/// An id fixes the author, the time and what is reposted. Versions differ in the rest.
fn post() -> impl Strategy<Value = Value> {
    let visibility =
        select(&["public", "public", "public", "public", "public", "public", "unlisted", "private", "direct"][..]);
    (0..POSTS, text(), visibility, 0..50i64).prop_map(|(id, text, visibility, edited)| {
        let age = (POSTS - id) as i64 * 50 * MINUTE;
        let original = (id % 4 == 3).then(|| (id / 2).to_string());
        json!({"id": id.to_string(), "user": USERS[id * 7 % 6], "time": ago(age), "text": text, "lang": "en",
               "visibility": visibility, "edited": ago(edited), "repost_of_post": original})
    })
}

fn any_event() -> impl Strategy<Value = Value> {
    let (user, tag) = (|| select(&USERS[..]), || select(&["moss", "fern", "lamp"][..]));
    let timed = prop_oneof![
        3 => (0..POSTS).prop_map(|id| json!({"type": "delete_post", "id": id.to_string()})),
        12 => (select(&["follow", "follow", "unfollow", "block", "unblock"][..]), user(), user())
            .prop_map(|(kind, user, target)| json!({"type": kind, "user": user, "target": target})),
        2 => (select(&["suspend", "unsuspend", "unsuspend", "delete_user"][..]), user()).prop_map(|(kind, user)| json!({"type": kind, "user": user})),
        3 => (user(), prop::option::of(select(&["Oslo", "Lima"][..])), prop::option::of(prop::bool::weighted(0.3)), 20..23u8)
            .prop_map(|(user, location, opt_out, age)| json!({"type": "profile", "user": user, "location": location, "opt_out": opt_out, "age": age})),
        2 => (select(&["dismiss", "undismiss"][..]), user(), tag()).prop_map(|(kind, user, tag)| json!({"type": kind, "user": user, "tag": tag})),
        1 => (select(&["ban_tag", "unban_tag"][..]), tag()).prop_map(|(kind, tag)| json!({"type": kind, "tag": tag})),
    ];
    let timed = (timed, 0..4i64).prop_map(|(mut event, age)| {
        event["time"] = json!(ago(age * HOUR));
        event
    });
    prop_oneof![3 => post(), 2 => timed]
}

fn views(app: &App) -> Vec<Value> {
    USERS.iter().chain(&["stranger"]).map(|user| app.view(user, "moss rain lamp")).collect()
}

fn fed(engine: Engine, events: &[Value]) -> App {
    engine.ingest(events.iter().map(event).collect(), NOW).unwrap();
    App::of(engine)
}

fn built(events: &[Value]) -> App {
    let app = fed(Engine::in_memory(Settings::default()), events);
    app.rebuild();
    app
}

/// What a tag's entry says that no model can change.
fn counts(app: &App) -> Vec<Value> {
    let of = |user: &&str| {
        let mut tags = app.engine.complete(Some(user), "", &limit(30)).unwrap().tags;
        tags.sort_by(|a, b| a.tag.cmp(&b.tag));
        let profile = app.engine.profile(user);
        let usage: Vec<_> = tags.into_iter().map(|tag| (tag.usage, tag.tag.to_lowercase())).collect();
        let mut hours = app.engine.hour_table(Some(NOW));
        hours.sort_by(|a, b| a.0.cmp(&b.0));
        json!([usage, hours, profile.social, profile.behavioural.posts, profile.demographic])
    };
    let trends =
        app.engine.trends(None, &limit(30)).unwrap().tags.into_iter().map(|tag| json!([tag.score, tag.history]));
    USERS.iter().map(of).chain(trends).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_mix_of_events_restarts_and_rebuilds_equals_a_fresh_build_of_the_survivors(
        (events, shuffled) in prop::collection::vec(any_event(), 20..90).prop_flat_map(|events| {
            let with_copies = [&events[..], &events[..10]].concat();
            (Just(events), Just(with_copies).prop_shuffle())
        }),
        pauses in prop::collection::vec(0..3u8, 5),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let mut app = App::of(on_disk(folder.path(), Settings::default()));
        for (batch, pause) in shuffled.chunks(shuffled.len().div_ceil(5)).zip(pauses) {
            app = fed(app.engine, batch);
            if pause == 1 {
                app.rebuild();
            } else if pause == 2 {
                drop(app);
                app = App::of(on_disk(folder.path(), Settings::default()));
            }
        }
        let in_order = built(&events);
        prop_assert_eq!(counts(&app), counts(&in_order), "the live counts need no rebuild");
        app.rebuild();
        let expected = views(&in_order);
        prop_assert_eq!(&views(&app), &expected);
        drop(app);

        let mut survivors = Vec::new();
        let log: Arc<dyn Log> = Arc::new(DiskLog::open(folder.path()).unwrap());
        Archive::open(log.clone()).unwrap().export(|event| { survivors.push(event); ControlFlow::Continue(()) }).unwrap();
        prop_assert_eq!(&views(&App::of(Engine::open(log, Settings::default()).unwrap())), &expected, "from the snapshot");
        let log: Arc<dyn Log> = Arc::new(MemoryLog::default());
        Archive::open(log.clone()).unwrap().add(survivors, NOW).unwrap();
        let fresh = App::of(Engine::open(log, Settings::default()).unwrap());
        fresh.rebuild();
        prop_assert_eq!(&views(&fresh), &expected, "from an export");
    }

    #[test]
    fn what_is_not_public_changes_no_reply_to_anyone_else(
        events in prop::collection::vec(any_event(), 20..90),
        hidden in prop::collection::vec((0..5usize, text(), 0..DAY, select(&USERS[..])), 1..25),
    ) {
        let mut more = vec![
            json!({"type": "profile", "user": "aloof", "opt_out": true, "location": "Oslo"}),
            json!({"type": "suspend", "user": "banned"}),
        ];
        for (n, (kind, text, age, other)) in hidden.into_iter().enumerate() {
            let (user, visibility) = [("aloof", "public"), ("banned", "public"), ("coy", "unlisted"), ("coy", "private"), ("coy", "direct")][kind];
            more.push(json!({"id": format!("h{n}"), "user": user, "time": ago(age), "text": format!("{text} aardvark #Aardvark"),
                             "lang": "en", "visibility": visibility, "reply_to_user": other}));
            more.extend((kind < 2).then(|| json!({"type": "follow", "user": user, "target": other})));
        }
        let all = [&more[..], &events[..]].concat();
        let live = |events: &[Value]| counts(&fed(Engine::in_memory(Settings::default()), events));
        prop_assert_eq!(live(&all), live(&events));
        prop_assert_eq!(views(&built(&all)), views(&built(&events)));
    }
}

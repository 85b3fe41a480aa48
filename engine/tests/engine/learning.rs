//! Self-training.

#![allow(clippy::unwrap_used)]

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use tagweave_engine::training::{Plan, Task, Trees};
use tagweave_engine::{Engine, Settings};
use tagweave_events::Event;

use crate::support::*;

/// Sixty days in which each user goes through their tags in turn, so that the last one used is never the next.
/// That is the opposite of the habits that the shipped rankers know.
fn rotations() -> Vec<Event> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut turns = [0; 12];
    let post = |n: i64| {
        let user = random.random_range(0..turns.len());
        turns[user] += 1;
        let novelty = if n % 5 == 0 { format!("#wave{}", n / 150 + user as i64 % 3) } else { String::new() };
        let text = format!("today's note #u{user}t{} {novelty}", turns[user] % 4);
        event(
            &json!({"id": n, "user": format!("u{user}"), "time": ago((4_000 - n) * 1_300), "text": text, "lang": "en"}),
        )
    };
    (0..4_000).map(post).collect()
}

fn engine(events: Vec<Event>, settings: Settings) -> Engine {
    let engine = Engine::in_memory(settings);
    engine.ingest(events, NOW).unwrap();
    engine
}

#[test]
fn a_rebuild_learns_what_the_shipped_ranker_gets_wrong() {
    let hits = |train| {
        let mut events = rotations();
        let later = events.split_off(3_900);
        let engine = engine(events, Settings { train, ..Settings::default() });
        assert_eq!(engine.rebuild(None).unwrap().model.unwrap().suggest.trained, train);
        let is_hit = |event: &Event| {
            let Event::Post(post) = event else { return false };
            let query = tagweave_engine::Query { at: Some(post.time), ..limit(1) };
            let first = names(engine.suggest(Some(&post.user), "today's note", &query).unwrap());
            engine.ingest(vec![event.clone()], NOW).unwrap();
            post.tag_spellings().contains(&first[0].as_str())
        };
        later.iter().filter(|event| is_hit(event)).count()
    };
    let (shipped, trained) = (hits(false), hits(true));
    assert!(shipped < 50 && trained > 80, "{shipped} and {trained} of 100");
}

#[test]
fn no_training_feature_changes_when_later_events_do() {
    let plan = Plan {
        weeks: 12,
        held_out_days: 7,
        training: [2_000, 9_000, 1_000_000],
        held_out: [100, 100, 1_000],
        trials: [0, 0],
    };
    let lessons = |events| engine(events, Settings::default()).lessons(plan, Some(NOW)).unwrap().0;
    let mut changed = rotations();
    for event in &mut changed[3_900..] {
        let Event::Post(post) = event else { continue };
        (post.user, post.text) = ("u0".into(), format!("today's other note #u1t1 #wave3 #Note{}", post.id));
    }
    changed.push(event(&json!({"type": "follow", "user": "u0", "target": "u1", "time": ago(HOUR)})));
    changed.push(event(&json!({"type": "profile", "user": "u0", "location": "Oslo", "time": ago(HOUR)})));
    let (before, after) = (lessons(rotations()), lessons(changed));
    for task in Task::ALL {
        let [before, after] = [&before, &after].map(|lessons| &lessons[task as usize].training);
        assert!(before.ends.len() > 50, "{task:?}");
        assert!(before.values == after.values && before.labels == after.labels, "{task:?}");
    }
}

#[test]
fn the_model_does_not_depend_on_the_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let engine = engine(rotations(), Settings::default());
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| engine.rebuild(Some(NOW)).unwrap());
        App::of(engine).view("u0", "today's note")
    });
    assert_eq!(one, three);
}

#[test]
fn events_sent_during_a_rebuild_are_kept() {
    let engine = engine(rotations(), Settings::default());
    let sent = std::thread::scope(|scope| {
        let rebuild = scope.spawn(|| engine.rebuild(None).unwrap());
        let post =
            |n: &u32| event(&json!({"id": format!("new{n}"), "user": "late", "time": NOW, "text": "#Meanwhile"}));
        (0..20_000)
            .take_while(|_| !rebuild.is_finished())
            .map(|n| engine.ingest(vec![post(&n)], NOW).unwrap().accepted)
            .sum::<usize>()
    });
    assert_eq!(engine.status().posts as usize, 4_000 + sent);
}

#[test]
fn the_shipped_rankers_were_trained_on_the_present_features() {
    let lessons = engine(rotations(), Settings::default()).lessons(Plan::REBUILD, None).unwrap().0;
    for (lesson, name) in lessons.iter().zip(["discover", "suggest", "forecast"]) {
        let file = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("defaults").join(name);
        let listed = std::fs::read_to_string(file.with_extension("txt")).unwrap();
        assert_eq!(lesson.training.feature_list(), listed, "remake them, as docs/ranking.md says");
        let trees = Trees::try_from(std::fs::read(file.with_extension("bin")).unwrap()).unwrap();
        assert_eq!(trees.width(), lesson.training.columns.len());
    }
}

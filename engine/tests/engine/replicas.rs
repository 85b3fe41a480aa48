//! Two engines on one log.

#![allow(clippy::unwrap_used)]

use std::io::{self, Write};
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use serde_json::json;
use tagweave_engine::{Engine, Settings, Source, TagWriter};
use tagweave_storage::{DiskLog, Entry, Error, Log, MemoryLog, Position, Snapshot};

use crate::support::*;

fn pair(log: &Arc<dyn Log>) -> [App; 2] {
    [(); 2].map(|()| App::of(Engine::open(log.clone(), Settings::default()).unwrap()))
}

#[test]
fn writers_that_interleave_end_with_the_same_answers() {
    let folder = tempfile::tempdir().unwrap();
    let [one, other] = pair(&(Arc::new(DiskLog::open(&folder).unwrap()) as _));
    std::thread::scope(|scope| {
        for (engine, name) in [(&one.engine, "a"), (&other.engine, "b")] {
            scope.spawn(move || {
                for n in 0..40 {
                    let text = format!("moss #Tag{}", n % 7);
                    let post = json!({"id": format!("{name}{n}"), "user": format!("u{}", n % 5), "time": ago(n), "text": text});
                    assert!(engine.ingest(vec![event(&post)], NOW).unwrap().position <= engine.position());
                }
            });
        }
    });
    assert_eq!([one.engine.catch_up().unwrap(), other.engine.catch_up().unwrap()], [80, 80]);
    assert_eq!(one.view("u1", "moss"), other.view("u1", "moss"));

    assert!(!other.engine.adopt_snapshot().unwrap());
    one.rebuild();
    one.post("u9", 0, "late #Fern");
    assert!(other.engine.adopt_snapshot().unwrap());
    assert_eq!(one.engine.status(), other.engine.status());
    assert_eq!(one.view("u1", "moss"), other.view("u1", "moss"));
}

#[test]
fn an_undated_event_wins_though_its_replica_has_the_slower_clock() {
    let [fast, slow] = pair(&(Arc::new(MemoryLog::default()) as _));
    fast.crowd("u", 3, HOUR, "#Moss");
    let late = |kinds: &[&str]| {
        let events = kinds.iter().map(|kind| event(&json!({"type": kind, "user": "me", "tag": "moss"})));
        slow.engine.ingest(events.collect(), ago(MINUTE)).unwrap();
    };
    fast.send(json!({"type": "dismiss", "user": "me", "tag": "moss"}));
    late(&["undismiss"]);
    assert_eq!(slow.recommend("me"), ["Moss"]);
    late(&["dismiss", "undismiss", "dismiss"]);
    assert!(slow.recommend("me").is_empty());
}

#[test]
fn an_entry_of_long_posts_fits_one_message() {
    let log: Arc<dyn Log> = Arc::new(MemoryLog::default());
    let [app, _] = pair(&log);
    let post = |n: u8| event(&json!({"id": n, "user": "u", "time": NOW, "text": "a".repeat(100_000)}));
    app.engine.ingest((0..12).map(post).collect(), NOW).unwrap();
    let mut sizes = Vec::new();
    log.read(1..=log.end().unwrap(), &mut |_, entry| {
        sizes.push(entry.events.len());
        ControlFlow::Continue(())
    })
    .unwrap();
    assert_eq!(sizes, [5, 5, 2]);
}

/// A log whose entries cannot be read back.
struct Unreadable(MemoryLog);

impl Log for Unreadable {
    fn id(&self) -> u128 {
        self.0.id()
    }

    fn end(&self) -> Result<Position, Error> {
        self.0.end()
    }

    fn append(&self, entries: &[Entry]) -> Result<Position, Error> {
        self.0.append(entries)
    }

    fn read(
        &self,
        _: RangeInclusive<Position>,
        _: &mut dyn FnMut(Position, Entry) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        Err(Error::Remote { action: "read".into(), cause: "no server can be reached".into() })
    }

    fn rewrite(&self, through: Position, edit: &mut dyn FnMut(Position, &mut Entry)) -> Result<(), Error> {
        self.0.rewrite(through, edit)
    }

    fn save_snapshot(&self, write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        self.0.save_snapshot(write)
    }

    fn load_snapshot(&self) -> Result<Option<Snapshot>, Error> {
        self.0.load_snapshot()
    }
}

struct Echo;

impl TagWriter for Echo {
    fn write(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
        Some(texts.iter().map(|&text| vec![text.to_owned()]).collect())
    }
}

#[test]
fn a_list_goes_out_without_the_generator_while_the_log_is_out_of_reach() {
    let engine = Engine::open(Arc::new(Unreadable(MemoryLog::default())), Settings::default()).unwrap();
    let app = App::of(engine.with_generator(Arc::new(Echo)));
    app.crowd("u", 3, HOUR, "#Moss");
    app.post("me", HOUR, "a walk");
    let list = app.engine.recommend("me", None, &limit(10)).unwrap();
    assert_eq!((list.skipped.clone(), names(list)), (vec![Source::Generator], vec!["Moss".to_owned()]));
}

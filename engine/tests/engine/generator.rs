//! Merging with a source that writes tags.

use std::sync::{Arc, Mutex};

use serde_json::json;
use tagweave_engine::{Engine, Method, Query, Settings, Source, TagWriter};

use crate::support::*;

/// Writes the same tags for any text, and notes what it was given.
struct Fixed(Option<Vec<&'static str>>, Mutex<Vec<String>>);

impl TagWriter for Fixed {
    fn write(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
        self.1.lock().ok()?.extend(texts.iter().map(|text| text.to_string()));
        Some(vec![self.0.as_ref()?.iter().map(|tag| tag.to_string()).collect(); texts.len()])
    }
}

fn app(tags: Option<Vec<&'static str>>) -> (App, Arc<Fixed>) {
    let writer = Arc::new(Fixed(tags, Mutex::default()));
    let app = App::of(Engine::in_memory(Settings::default()).with_generator(writer.clone()));
    app.crowd("u", 4, HOUR, "green things #Moss #Fern");
    app.post("me", 2 * HOUR, "a walk in the woods");
    (app, writer)
}

#[test]
fn an_invented_tag_is_offered_only_for_a_draft() {
    let (app, writer) = app(Some(vec!["Woodland", "fern"]));
    for method in [Method::Learned, Method::Community] {
        let query = Query { method, ..limit(10) };
        let list = app.engine.recommend("me", None, &query).unwrap();
        assert!(list.tags[0].sources.contains(&Source::Generator) && list.skipped.is_empty());
        assert_eq!(names(list), ["Fern", "Moss"]);
        assert!(names(app.engine.suggest(Some("me"), "trees", &query).unwrap()).contains(&"Woodland".to_owned()));
    }
    assert_eq!(writer.1.lock().unwrap()[..2], ["a walk in the woods", "trees"]);
}

#[test]
fn generated_tags_obey_bans_dismissals_and_the_draft() {
    let (app, _) = app(Some(vec!["Slur", "Boring", "Typed", "Fine"]));
    app.send(json!({"type": "ban_tag", "tag": "slur"}));
    app.send(json!({"type": "dismiss", "user": "me", "tag": "boring"}));
    app.rebuild();
    let mut list = app.suggest("me", "trees #typed");
    list.sort();
    assert_eq!(list, ["Fern", "Fine", "Moss"]);
}

#[test]
fn the_list_goes_out_without_a_generator_that_cannot_run() {
    let (app, _) = app(None);
    let list = app.engine.suggest(Some("me"), "green", &limit(10)).unwrap();
    assert_eq!((list.tags.len(), list.skipped), (2, vec![Source::Generator]));
}

#[test]
fn a_generator_counts_for_what_it_earns() {
    /// Right about every draft, or about none.
    struct Oracle(bool);
    impl TagWriter for Oracle {
        fn write(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
            let tag = |text: &&str| {
                format!("{}{}", if self.0 { "on" } else { "off" }, text.split(' ').next().unwrap_or_default())
            };
            Some(texts.iter().map(|text| vec![tag(text)]).collect())
        }
    }
    let [right, wrong] = [true, false].map(|is_right| {
        let app = App::of(Engine::in_memory(Settings::default()).with_generator(Arc::new(Oracle(is_right))));
        (0..3_000).for_each(|n| {
            drop(app.post(&format!("u{}", n % 9), (3_000 - n) * 9 * MINUTE, &format!("w{n} news #onw{n}")))
        });
        app.rebuild();
        let list = app.engine.suggest(Some("u0"), "fresh news", &limit(200)).unwrap().tags;
        list.into_iter().find(|tag| tag.sources == [Source::Generator]).unwrap().score
    });
    assert!(right > 0.3 && wrong < 0.01, "{right} and {wrong}");
}

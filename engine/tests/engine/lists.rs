//! Recommendations, suggestions, completion and related tags.

use serde_json::json;
use tagweave_engine::{Error, Method, Query, ReasonCode, Source};
use tagweave_events::Language;

use crate::support::*;

/// Birders in Oslo and bakers in Lima, who follow their own kind.
fn two_worlds() -> App {
    let app = App::new();
    let worlds = [
        ("birder", "Oslo", "heron and plover by the marsh", ["Birds", "Waders", "Owls", "Ringing"]),
        ("baker", "Lima", "sourdough loaf from the oven", ["Bread", "Rye", "Crumb", "Levain"]),
    ];
    for (group, place, words, tags) in worlds {
        for member in 0..12 {
            let user = format!("{group}{member}");
            app.send(json!({"type": "profile", "user": user, "location": place, "time": ago(30 * DAY)}));
            for other in 1..5 {
                app.send(json!({"type": "follow", "user": user, "target": format!("{group}{}", (member + other) % 12), "time": ago(30 * DAY)}));
            }
            for day in 0..10 {
                let tag = tags[(member + day % 3) % 4];
                app.post(&user, day as i64 * DAY + member as i64 * HOUR + 1, &format!("{words} #{tag}"));
            }
        }
    }
    app.rebuild();
    app
}

fn is_about_birds(tag: &str) -> bool {
    ["Birds", "Waders", "Owls", "Ringing"].contains(&tag)
}

#[test]
fn both_methods_put_the_communitys_unused_tag_first() {
    let app = two_worlds();
    for method in [Method::Learned, Method::Community] {
        let list = names(app.engine.recommend("birder0", None, &Query { method, ..limit(10) }).unwrap());
        assert_eq!((list[0].as_str(), list.len()), ("Ringing", 5), "{method:?}");
    }
    let [birder, baker] = ["birder0", "baker0"].map(|user| app.engine.profile(user));
    assert!(birder.community.is_some() && birder.community != baker.community);
    assert!(birder.homophilic.neighbours[0].user.starts_with("birder"));
}

#[test]
fn a_new_user_gets_a_personal_list_from_follows_a_profile_or_a_draft() {
    let app = two_worlds();
    for (group, place, draft, birds) in
        [("birder", "oslo", "a heron at dawn", true), ("baker", "Lima", "my first loaf", false)]
    {
        (0..3).for_each(|other| {
            drop(app.send(
                json!({"type": "follow", "user": format!("fan of {group}"), "target": format!("{group}{other}")}),
            ))
        });
        app.send(json!({"type": "profile", "user": format!("from {place}"), "location": place}));
        for list in [
            app.recommend(&format!("fan of {group}")),
            app.recommend(&format!("from {place}")),
            app.suggest("nobody", draft),
        ] {
            assert!(list[..2].iter().all(|tag| is_about_birds(tag) == birds), "{group}: {list:?}");
        }
    }
}

#[test]
fn a_tag_first_used_a_minute_ago_is_suggested() {
    let app = two_worlds();
    app.post("birder3", MINUTE, "waxwings on the rowan berries #WaxwingWinter");
    assert_eq!(app.suggest("birder7", "so many waxwings eating berries")[0], "WaxwingWinter");
}

#[test]
fn suggestions_leave_out_the_drafts_tags_and_excluded_ones() {
    let app = two_worlds();
    let query = Query { exclude: vec!["#OWLS".into()], ..limit(10) };
    let list = names(app.engine.suggest(Some("birder0"), "a heron #birds", &query).unwrap());
    assert!(list[..2].iter().all(|tag| tag == "Waders" || tag == "Ringing"), "{list:?}");
    assert!(!list.iter().any(|tag| tag == "Birds" || tag == "Owls"));
    assert_eq!(names(app.engine.recommend("birder0", Some("a heron"), &limit(1)).unwrap()), ["Ringing"]);
}

#[test]
fn a_tag_that_one_stranger_pushes_stays_below_the_top() {
    let app = App::new();
    (0..12).for_each(|tag| drop(app.crowd("u", 2, 20 * DAY, &format!("#old{tag}"))));
    (0..300).for_each(|age| drop(app.post("seller", age, "fine boots #BuyNow")));
    app.post("me", HOUR, "fine boots");
    app.rebuild();
    let list = app.engine.recommend("me", None, &limit(20)).unwrap().tags;
    assert!(list.iter().position(|tag| tag.tag == "BuyNow").is_some_and(|place| place >= 10));
    assert!(list.is_sorted_by(|a, b| a.score >= b.score));
}

#[test]
fn completion_goes_exact_then_own_then_others_then_one_offs() {
    let app = App::new();
    app.crowd("u", 2, 9 * DAY, "#bird");
    app.crowd("u", 30, HOUR, "#Birding");
    app.post("me", 20 * DAY, "#birdBOX");
    app.post("typist", MINUTE, "#Birdign");
    let list = app.engine.complete(Some("me"), "bird", &limit(10)).unwrap().tags;
    let found: Vec<_> = list.iter().map(|tag| (tag.tag.as_str(), tag.usage.as_ref().unwrap().uses)).collect();
    assert_eq!(found, [("bird", 2), ("birdBOX", 1), ("Birding", 30), ("Birdign", 1)]);
}

#[test]
fn related_tags_are_those_that_people_write_together() {
    let app = App::new();
    app.crowd("a", 5, HOUR, "#Owls #Night");
    app.crowd("b", 2, HOUR, "#Owls #Mice");
    app.crowd("c", 9, HOUR, "#Bread");
    (0..50).for_each(|age| drop(app.post("seller", age, "#Owls #BuyNow")));
    let list = app.engine.related(None, "#owls", &limit(10)).unwrap();
    assert_eq!(list.tags[0].reasons[0].text, "written beside it by 5 people");
    assert_eq!(names(list), ["Night", "Mice", "BuyNow"]);
}

#[test]
fn reasons_count_what_happened() {
    let app = App::new();
    app.crowd("u", 5, DAY, "#Moss");
    app.post("u5", 9 * DAY, "#Moss");
    [0, 1, 5]
        .iter()
        .for_each(|other| drop(app.send(json!({"type": "follow", "user": "me", "target": format!("u{other}")}))));
    let tag = app.engine.recommend("me", None, &limit(1)).unwrap().tags.remove(0);
    assert_eq!((tag.reasons[0].code, tag.reasons[0].values.count), (ReasonCode::Followees, Some(2)));
    assert_eq!(tag.reasons[0].text, "used by 2 people you follow this week");
    assert!(tag.sources.contains(&Source::Network));
}

#[test]
fn lists_keep_to_the_language_asked_for() {
    let app = App::new();
    app.crowd("u", 9, HOUR, "#Weather");
    (0..4).for_each(|user| drop(app.post_with(&format!("d{user}"), HOUR, "#Wetter", json!({"lang": "de-AT"}))));
    let german = Query { lang: Some(Language::parse("de")), ..limit(10) };
    let engine = &app.engine;
    for list in
        [engine.recommend("me", None, &german), engine.complete(None, "we", &german), engine.trends(None, &german)]
    {
        assert_eq!(names(list.unwrap()), ["Wetter"]);
    }
}

#[test]
fn a_mention_finds_the_account_that_has_the_handle() {
    let app = App::new();
    app.send(json!({"type": "profile", "user": "1001", "handle": "Heron"}));
    app.post("1001", 3 * DAY, "#Marsh");
    app.post("me", HOUR, "thanks @heron");
    let list = app.engine.recommend("me", None, &limit(1)).unwrap();
    assert!(list.tags[0].sources.contains(&Source::Network));
}

#[test]
fn a_request_past_a_limit_is_refused_by_name() {
    let app = App::new();
    let code = |result| if let Err(Error::Invalid { code, .. }) = result { code } else { "" };
    assert_eq!(code(app.engine.recommend("me", None, &limit(0))), "limit_out_of_range");
    assert_eq!(code(app.engine.suggest(None, &"a".repeat(1 << 20), &limit(1))), "text_too_long");
}

//! Faults that users have reported in similar products.

use serde_json::json;
use tagweave_engine::ReasonCode;

use crate::support::*;

#[test]
fn private_posts_show_to_nobody_but_their_authors() {
    let app = App::new();
    app.crowd("open", 4, HOUR, "a fine day #Surprising");
    for friend in 0..6 {
        app.post_with(
            &format!("friend{friend}"),
            MINUTE,
            "cake at six #SurpriseForMia",
            json!({"visibility": "private"}),
        );
    }
    for _ in 0..2 {
        assert_eq!(app.complete("mia", "surp"), ["Surprising"]);
        assert!(!app.shows("mia", "SurpriseForMia") && !app.shows("open0", "SurpriseForMia"));
        assert_eq!(app.complete("friend0", "surp"), ["SurpriseForMia", "Surprising"]);
        let own = app.engine.complete(Some("friend0"), "surprisef", &limit(1)).unwrap();
        assert_eq!(own.tags[0].usage.as_ref().unwrap().accounts, 0, "the other friends are not counted");
        app.rebuild();
    }
}

#[test]
fn one_account_cannot_make_a_trend() {
    let app = App::new();
    (0..200).for_each(|age| drop(app.post("seller", age, "#BuyNow")));
    app.crowd("watcher", 6, 10 * MINUTE, "look up #Eclipse");
    assert_eq!(app.trends(), ["Eclipse"]);
    assert_eq!(names(app.engine.forecast(3, &limit(10)).unwrap()), ["Eclipse"]);
}

#[test]
fn a_much_reposted_post_cannot_make_a_trend() {
    let app = App::new();
    let original = app.post("shop", HOUR, "win a bike #Giveaway");
    (0..300).for_each(|fan| drop(app.post_with(&format!("fan{fan}"), MINUTE, "", json!({"repost_of_post": original}))));
    app.crowd("watcher", 6, 10 * MINUTE, "look up #Eclipse");
    assert_eq!(app.trends(), ["Eclipse"]);
}

#[test]
fn the_spelling_that_most_people_use_is_shown() {
    let app = App::new();
    (0..20).for_each(|age| drop(app.post("first", DAY + age, "#birdsofoslo")));
    app.crowd("birder", 5, HOUR, "#BirdsOfOslo");
    assert_eq!(app.recommend("stranger"), ["BirdsOfOslo"]);
    assert_eq!(app.complete("first", "birds"), ["birdsofoslo"], "a user keeps their own spelling");
}

#[test]
fn the_exact_match_comes_first() {
    let app = App::new();
    app.crowd("cook", 3, DAY, "#jam");
    (0..30).for_each(|kind| drop(app.crowd("player", 10, HOUR, &format!("#jam{kind}"))));
    assert_eq!(app.complete("player0", "#JAM")[0], "jam");
}

#[test]
fn folding_keeps_different_words_apart() {
    let app = App::new();
    for (user, tag) in ["schön", "schon", "Straße", "STRASSE", "caf\u{e9}", "cafe\u{301}"].iter().enumerate() {
        app.post(&format!("u{user}"), HOUR, &format!("#{tag}"));
    }
    let accounts = |prefix| {
        let found = app.engine.complete(None, prefix, &limit(10)).unwrap().tags;
        found.into_iter().map(|tag| tag.usage.unwrap().accounts).collect::<Vec<_>>()
    };
    assert_eq!([accounts("sch"), accounts("stra"), accounts("caf")], [vec![1, 1], vec![2], vec![2]]);
}

#[test]
fn a_dismissal_hides_the_whole_tag_and_nothing_else() {
    let app = App::new();
    app.crowd("u", 3, HOUR, "#ART #party");
    app.send(json!({"type": "dismiss", "user": "me", "tag": "art"}));
    assert_eq!(app.recommend("me"), ["party"]);
    app.send(json!({"type": "undismiss", "user": "me", "tag": "Art"}));
    assert_eq!(app.recommend("me").len(), 2);
}

#[test]
fn dismissed_tags_are_replaced_at_once() {
    let app = App::new();
    (0..25).for_each(|tag| drop(app.crowd("u", 3, HOUR, &format!("#topic{tag}"))));
    app.rebuild();
    let first = app.recommend("me");
    first.iter().for_each(|tag| drop(app.send(json!({"type": "dismiss", "user": "me", "tag": tag}))));
    let second = app.recommend("me");
    assert_eq!((first.len(), second.len()), (10, 10));
    assert!(second.iter().all(|tag| !first.contains(tag)));
}

#[test]
fn an_empty_store_and_a_silent_user_get_answers() {
    let app = App::new();
    app.rebuild();
    assert!(app.recommend("me").is_empty() && app.suggest("me", "hello").is_empty() && app.trends().is_empty());
    app.crowd("u", 3, HOUR, "#Eclipse");
    let list = app.engine.recommend("me", None, &limit(10)).unwrap();
    assert_eq!((list.tags[0].tag.as_str(), list.tags[0].reasons[0].code), ("Eclipse", ReasonCode::Popular));
    assert_eq!(list.tags[0].reasons[0].text, "popular: used by 3 people this week");
}

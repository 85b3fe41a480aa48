//! Moderation, and what is kept out of other people's lists.

use serde_json::json;

use crate::support::*;

#[test]
fn a_banned_tag_is_gone_for_everyone_at_once() {
    let app = App::new();
    app.crowd("u", 6, HOUR, "some words #Slur #Fine");
    app.rebuild();
    assert!(app.shows("me", "slur"));
    app.send(json!({"type": "ban_tag", "tag": "SLUR"}));
    assert!(!app.shows("me", "slur") && !app.shows("u0", "slur"));
    app.send(json!({"type": "unban_tag", "tag": "slur"}));
    assert!(app.shows("me", "slur"));
}

#[test]
fn a_blocked_account_counts_for_nothing_in_the_blockers_lists() {
    let app = App::new();
    app.post("troll", HOUR, "rain again #Taunt #Weather");
    app.crowd("u", 2, HOUR, "rain again #Weather");
    app.send(json!({"type": "follow", "user": "me", "target": "troll"}));
    assert!(app.suggest("me", "rain again").contains(&"Taunt".to_owned()));
    app.send(json!({"type": "block", "user": "me", "target": "troll"}));
    assert_eq!(app.suggest("me", "rain again"), ["Weather"]);
    assert!(app.complete("me", "tau").is_empty());
    let reasons = app.engine.recommend("me", None, &limit(5)).unwrap().tags.remove(0).reasons;
    assert_eq!(
        reasons.iter().map(|reason| reason.text.as_str()).collect::<Vec<_>>(),
        ["popular: used by 2 people this week"]
    );
    assert!(app.shows("u0", "Taunt"), "others still see it");
}

#[test]
fn opting_out_and_suspension_act_at_once_and_can_be_undone() {
    let changes = [
        [
            json!({"type": "profile", "user": "shy", "opt_out": true}),
            json!({"type": "profile", "user": "shy", "opt_out": false}),
        ],
        [json!({"type": "suspend", "user": "shy"}), json!({"type": "unsuspend", "user": "shy"})],
    ];
    for [hide, show] in changes {
        let app = App::new();
        let original = app.post("shy", HOUR, "#Moss");
        app.post_with("fan", MINUTE, "", json!({"repost_of_post": original}));
        app.rebuild();
        app.send(hide);
        assert!(!app.shows("me", "moss"));
        assert_eq!(app.complete("shy", "mo"), ["Moss"]);
        app.rebuild();
        app.send(show);
        assert_eq!(app.recommend("me"), ["Moss"]);
    }
}

#[test]
fn a_private_use_keeps_a_tag_out_of_its_authors_recommendations() {
    let app = App::new();
    app.crowd("u", 3, HOUR, "#Moss #Fern");
    app.post_with("me", DAY, "#moss", json!({"visibility": "unlisted"}));
    assert_eq!(app.recommend("me"), ["Fern"]);
}

#[test]
fn a_users_export_has_their_events_and_no_one_elses() {
    let app = App::new();
    app.post("me", HOUR, "hello #Moss");
    app.post_with("me", HOUR, "a secret #Fern", json!({"visibility": "private"}));
    app.post_with("me", HOUR, "a message #Ivy", json!({"visibility": "direct"}));
    app.post("other", HOUR, "#Moss");
    app.send(json!({"type": "follow", "user": "me", "target": "other", "time": ago(DAY)}));
    let exported = serde_json::to_value(app.engine.events_of("me").unwrap()).unwrap();
    let said = |at: usize| (exported[at]["text"].as_str().unwrap_or(""), exported[at]["tags"].clone());
    assert_eq!([said(0), said(1)], [("hello #Moss", json!(["Moss"])), ("", json!(["Fern"]))]);
    assert_eq!((exported[2]["type"].as_str(), exported.get(3)), (Some("follow"), None));
}

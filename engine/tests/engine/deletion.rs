//! Edits, deletions, erasure and retention.

use std::path::Path;
use std::time::Duration;

use serde_json::json;
use tagweave_engine::Settings;

use crate::support::*;

fn on_disk_anywhere(folder: &Path, word: &str) -> bool {
    let files = folder.read_dir().into_iter().flatten().flatten();
    files
        .flat_map(|file| std::fs::read(file.path()))
        .any(|bytes| bytes.to_ascii_lowercase().windows(word.len()).any(|part| part == word.as_bytes()))
}

#[test]
fn the_later_edit_wins_whichever_arrives_first() {
    let app = App::new();
    let version =
        |text, edited| json!({"id": "1", "user": "u", "time": ago(HOUR), "text": text, "edited": ago(edited)});
    app.send(version("#Third", MINUTE));
    app.send(version("#Second", 9 * MINUTE));
    app.send(json!({"id": "1", "user": "u", "time": ago(HOUR), "text": "#First"}));
    assert_eq!(app.complete("me", ""), ["Third"]);
}

#[test]
fn new_content_without_an_edit_time_is_an_edit_but_never_loosens_visibility() {
    let app = App::new();
    let version =
        |text, visibility| json!({"id": "1", "user": "u", "time": ago(HOUR), "text": text, "visibility": visibility});
    for tag in ["One", "Two", "One"] {
        app.send(version(format!("#{tag}"), "public"));
        assert_eq!(app.complete("me", ""), [tag]);
    }
    app.send(version("#One".into(), "private"));
    app.send(version("#One".into(), "public"));
    assert!(app.complete("me", "").is_empty());
}

#[test]
fn a_deleted_post_takes_its_reposts_and_never_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let app = App::of(on_disk(folder.path(), Settings::default()));
    let original = json!({"id": "1", "user": "u", "time": ago(HOUR), "text": "#Regret"});
    let repost =
        |id| json!({"id": id, "user": "fan", "time": ago(MINUTE), "text": "RT #Regret", "repost_of_post": "1"});
    app.send(original.clone());
    app.send(repost("2"));
    app.rebuild();
    app.send(json!({"type": "delete_post", "id": "1"}));
    assert!(!app.shows("me", "regret") && !app.shows("fan", "regret"));
    app.rebuild();
    drop(app);

    let app = App::of(on_disk(folder.path(), Settings::default()));
    app.send(original);
    app.send(repost("3"));
    assert!(!app.shows("me", "regret"));
    assert!(!on_disk_anywhere(folder.path(), "regret"));
}

#[test]
fn an_unfollow_may_name_only_the_follow_and_arrive_before_it() {
    let app = App::new();
    app.send(json!({"type": "unfollow", "user": "me", "id": "f1", "time": ago(MINUTE)}));
    app.rebuild();
    app.send(json!({"type": "follow", "user": "me", "target": "a", "id": "f1", "time": ago(HOUR)}));
    app.send(json!({"type": "follow", "user": "me", "target": "b", "id": "f2", "time": ago(HOUR)}));
    assert_eq!((app.engine.profile("me").social.following, app.engine.profile("a").social.followers), (1, 0));
}

#[test]
fn text_that_is_not_public_never_reaches_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let app = App::of(on_disk(folder.path(), Settings::default()));
    app.post("u", HOUR, "daylight #Moss");
    for (visibility, word) in
        [("unlisted", "whisper"), ("private", "murmur"), ("direct", "confide #Intimate"), ("odd", "mutter")]
    {
        app.post_with("u", HOUR, &format!("{word} #Moss"), json!({"visibility": visibility}));
    }
    app.rebuild();
    assert!(on_disk_anywhere(folder.path(), "daylight"));
    assert!(
        !["whisper", "murmur", "confid", "intimate", "mutter"].iter().any(|word| on_disk_anywhere(folder.path(), word))
    );
}

#[test]
fn a_rebuild_erases_deleted_users_old_versions_and_posts_turned_private() {
    let folder = tempfile::tempdir().unwrap();
    let app = App::of(on_disk(folder.path(), Settings::default()));
    app.send(json!({"type": "profile", "user": "gone", "handle": "quokka", "location": "Hammerfest"}));
    let original = app.post("gone", HOUR, "marzipan #Axolotl");
    app.post_with("fan", MINUTE, "RT marzipan #Axolotl", json!({"repost_of_post": original}));
    app.post_with("fan", MINUTE, "RT marzipan #Axolotl", json!({"repost_of_user": "gone"}));
    let [edited, hidden] = ["typpo", "oversharing"].map(|word| app.post("fan", HOUR, &format!("{word} #Moss")));
    app.post("fan", HOUR, "daylight #Moss");
    app.rebuild();
    let words = ["quokka", "hammerfest", "marzipan", "axolotl", "typpo", "overshar"];
    assert!(words.iter().all(|word| on_disk_anywhere(folder.path(), word)));

    app.send(json!({"type": "delete_user", "user": "gone"}));
    app.post_with("fan", HOUR, "fixed #Moss", json!({"id": edited, "edited": NOW}));
    app.post_with("fan", HOUR, "oversharing #Moss", json!({"id": hidden, "visibility": "private"}));
    assert!(app.engine.needs_rebuild());
    app.rebuild();
    assert_eq!(words.into_iter().find(|word| on_disk_anywhere(folder.path(), word)), None);
    assert!(on_disk_anywhere(folder.path(), "daylight") && !app.engine.needs_rebuild());
}

#[test]
fn an_event_from_the_future_is_rejected_and_moves_no_clock() {
    let app = App::new();
    app.post("u", HOUR, "#Moss");
    let receipt = app.send(json!({"id": "x", "user": "u", "time": ago(-HOUR), "text": "#Soon"}));
    assert_eq!((receipt.accepted, receipt.rejected.len()), (0, 1));
    assert_eq!(app.engine.status().newest_post, Some(ago(HOUR)));
}

#[test]
fn a_second_copy_adds_nothing_to_the_log() {
    let app = App::new();
    let events = [
        json!({"id": "1", "user": "u", "time": ago(HOUR), "text": "#Moss"}),
        json!({"type": "follow", "user": "u", "target": "v"}),
        json!({"type": "profile", "user": "u", "age": 30}),
        json!({"type": "dismiss", "user": "u", "tag": "Fern", "time": ago(HOUR)}),
        json!({"type": "delete_post", "id": "2"}),
    ];
    let positions = [0, 1].map(|_| events.iter().map(|event| app.send(event.clone()).position).max());
    assert_eq!(positions, [Some(5), Some(5)]);
}

#[test]
fn under_retention_steady_traffic_levels_off() {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings { retain: Some(Duration::from_secs(3 * DAY as u64)), train: false, ..Settings::default() };
    let engine = on_disk(folder.path(), settings);
    let mut sizes = Vec::new();
    for day in (10..30).rev() {
        let post = |n| json!({"id": format!("{day}-{n}"), "user": format!("u{day}-{n}"), "time": ago(day * DAY - n), "text": format!("w{day}x{n} #t{day}x{n}")});
        let deletion = json!({"type": "delete_post", "id": format!("{day}-0"), "time": ago(day * DAY)});
        engine.ingest((0..40).map(post).chain([deletion]).map(|value| event(&value)).collect(), NOW).unwrap();
        engine.rebuild(None).unwrap();
        let mut snapshot = engine.log().load_snapshot().unwrap().unwrap();
        sizes.push(std::io::copy(&mut snapshot, &mut std::io::sink()).unwrap());
    }
    assert!(sizes[19] < sizes[6] * 11 / 10, "the snapshot holds all that is in memory: {sizes:?}");
    assert!(!on_disk_anywhere(folder.path(), "w20x5") && on_disk_anywhere(folder.path(), "w11x5"));
}

#[test]
fn a_follow_is_still_undone_by_its_id_after_a_rebuild() {
    let app = App::new();
    for (user, target) in [("zed", "ash"), ("me", "oak"), ("me", "ash"), ("gone", "ash")] {
        app.send(json!({"type": "follow", "user": user, "target": target, "id": target, "time": ago(HOUR)}));
    }
    app.send(json!({"type": "delete_user", "user": "gone"}));
    app.rebuild();
    let followers = || ["ash", "oak"].map(|user| app.engine.profile(user).social.followers);
    assert_eq!(followers(), [2, 1]);
    app.send(json!({"type": "unfollow", "user": "me", "id": "ash"}));
    assert_eq!(followers(), [1, 1]);
    app.send(json!({"type": "suspend", "user": "zed"}));
    assert_eq!(followers(), [0, 1]);
}

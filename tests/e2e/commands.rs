//! The commands that import, rank and export.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn imported_posts_give_lists_trends_and_communities() {
    let app = Installation::with(&network());
    for method in ["learned", "community"] {
        let list = app.json(&["recommend", "avocet", "--method", method]);
        assert!(tags(&list).contains(&"Owls") && !tags(&list).contains(&"Birds"), "{list}");
    }
    let list = app.json(&["suggest", "--user", "avocet", "A heron #Owls"]);
    assert!(tags(&list).contains(&"Birds") && !tags(&list).contains(&"Owls"), "{list}");
    assert_eq!(tags(&app.json(&["trends"]))[0], "Eclipse");
    assert_eq!(tags(&app.json(&["trends", "--forecast", "--limit", "2"])).len(), 2);
    assert!(tags(&app.json(&["trends", "--forecast", "--min-authors", "7"])).is_empty());

    let communities = app.json(&["communities"]);
    let sizes: Vec<_> = communities["communities"].as_array().unwrap().iter().map(|found| &found["size"]).collect();
    assert_eq!(sizes, [6, 6]);
    assert_eq!(app.json_lines(&["communities", "--export", "memberships", "--json"]).len(), 12);
    assert!(app.ok(&["communities", "--export", "topics"]).contains("heron"));
    assert_eq!(app.ok(&["communities", "--export", "graphml"]).matches("<node ").count(), 12);
}

#[test]
fn an_export_imported_elsewhere_gives_the_same_recommendations() {
    let first = Installation::with(&[network(), vec![json!({"type": "delete_post", "id": "egret-3"})]].concat());
    let second = Installation::with(&first.json_lines(&["export"]));
    assert_eq!(first.json_lines(&["batch"]).len(), 12);
    assert_eq!(first.ok(&["batch"]), second.ok(&["batch"]));
}

#[test]
fn a_bad_record_is_reported_with_its_line_and_the_good_ones_are_kept() {
    let app = Installation::new();
    let future = json!({"id": "2", "user": "a", "text": "#x", "time": ago(-3_600)});
    app.write("in.jsonl", lines(&[post("1", "a", "#x"), future, json!({"type": "like"}), post("3", "a", "#y")]));
    let Ran { status, out, err } = app.run(&["import", "--json", "in.jsonl"]);
    assert_eq!(status, 1);
    assert!(err.contains("in.jsonl:2: ") && err.contains("ahead of the clock"), "{err}");
    let counts: Value = serde_json::from_str(&out).unwrap();
    let expected = json!({
        "accepted": {"post": 2}, "unchanged": 0, "skipped": {"like": 1}, "rejected": {"future_time": 1}, "unreadable": {},
    });
    assert_eq!(counts, expected);
    assert_eq!(Vec::from_iter(app.post_ids()), ["1", "3"]);
}

#[test]
fn an_unreadable_file_does_not_stop_the_others() {
    let app = Installation::new();
    app.write("odd.csv", "colour,shape\nred,round\n");
    app.write("in.jsonl", lines(&[post("1", "a", "#x")]));
    assert!(app.fails(&["import", "odd.csv", "in.jsonl"]).contains("odd.csv"));
    assert_eq!(app.post_ids().len(), 1);
}

#[test]
fn importing_again_from_standard_input_changes_nothing() {
    let events = network();
    let app = Installation::with(&events);
    let again = Ran::of(app.command(&["import", "--json", "-"]).stdin(File::open(app.path("events.jsonl")).unwrap()));
    assert_eq!(serde_json::from_str::<Value>(&again.out).unwrap()["unchanged"], events.len());
}

#[test]
fn a_dry_run_or_a_mistyped_path_leaves_no_folder() {
    let app = Installation::new();
    app.write("in.jsonl", lines(&[post("1", "a", "#x")]));
    assert_eq!(app.json(&["import", "--dry-run", "in.jsonl"])["accepted"]["post"], 1);
    assert!(app.fails(&["import", "in.jsonl", "absent.csv"]).contains("absent.csv"));
    assert!(app.fails(&["recommend", "a"]).contains("there is no log in data"));
    assert!(!app.path("data").exists());
}

#[test]
fn wrong_usage_exits_with_2_and_names_the_flag() {
    let app = Installation::new();
    for (arguments, flag) in [
        (["trends", "--limit", "0"], "--limit"),
        (["batch", "--method", "best"], "--method"),
        (["trends", "--at", "yesterday"], "--at"),
        (["serve", "--retain", "90"], "--retain"),
        (["serve", "--retain", "6m"], "minutes or months"),
        (["serve", "--jetstream", "example.org"], "--jetstream"),
    ] {
        let Ran { status, err, .. } = app.run(&arguments);
        assert!(status == 2 && err.contains(flag), "{arguments:?}: {err}");
    }
}

#[test]
fn every_command_has_examples_and_completions_and_every_flag_a_variable() {
    let app = Installation::new();
    let (help, completions) = (app.ok(&["--help"]), app.ok(&["completions", "bash"]));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    assert!(commands.contains(&"serve"));
    for command in commands {
        let help = app.ok(&[command, "-h"]);
        assert!(help.contains("Examples:") && completions.contains(command), "{command}");
        let flags = help.lines().filter(|line| line.starts_with("      --")).count();
        assert_eq!(help.matches("[env:").count(), flags, "{help}");
    }
}

#[test]
fn the_generator_runs_alone_and_as_a_source() {
    let (app, model) = (Installation::with(&network()), in_checkout("fixtures/tiny-mt5"));
    let expected = fs::read_to_string(model.join("expected.jsonl")).unwrap();
    let case: Value = serde_json::from_str(expected.lines().next().unwrap()).unwrap();
    app.write("texts.jsonl", lines(&[json!({"text": case["post"]})]));
    let (model, texts) = (model.to_str().unwrap(), File::open(app.path("texts.jsonl")).unwrap());
    let written = Ran::of(app.command(&["generate", "--generator", model, "--precision", "f32"]).stdin(texts));
    assert_eq!(serde_json::from_str::<Value>(&written.out).unwrap()["output_ids"], case["output_ids"]);

    assert_eq!(app.json(&["suggest", "--generator", model, "A heron"])["skipped"], json!([]));
    let without = app.json(&["suggest", "--generator", "./absent", "A heron"]);
    assert_eq!(without["skipped"], json!(["generator"]));
    assert!(tags(&without).contains(&"Birds"));
}

#[test]
fn the_generator_is_tuned_only_on_what_is_public() {
    let text = |word: &str| format!("A long enough post about the {word} that we saw this morning #Nature");
    let mut private = post("2", "b", &text("beaver"));
    private["visibility"] = "private".into();
    let public = BIRDERS.into_iter().chain(BAKERS).map(|user| post(user, user, &text(&format!("otter and {user}"))));
    let hidden = [
        private,
        post("3", "c", &text("marten")),
        post("4", "d", &text("stoat")),
        json!({"type": "profile", "user": "c", "opt_out": true}),
        json!({"type": "suspend", "user": "d"}),
    ];
    let app = Installation::with(&public.chain(hidden).collect::<Vec<_>>());
    app.ok(&["generator", "prepare", "--dataset", "set"]);
    let files = fs::read_dir(app.path("set")).unwrap();
    let all: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(["otter", "beaver", "marten", "stoat"].map(|word| all.contains(word)), [true, false, false, false]);
}

#[test]
fn evaluate_prints_recall_beside_the_baselines() {
    let report = Installation::with(&network()).ok(&["evaluate", "--no-train", "--task", "suggest", "events.jsonl"]);
    assert!(["recall@10", "learned", "popularity"].iter().all(|word| report.contains(word)), "{report}");
}

#[test]
fn the_demo_prints_a_list_and_recall_then_serves_with_the_key_in_its_address() {
    let app = Installation::new();
    let server = app.start(&mut app.command(&["demo", "--no-train"]));
    let log = server.log();
    assert!(["simulated", "quiet_heron", "recall@30"].iter().all(|word| log.contains(word)), "{log}");
    let key = log.split_once("/#key=").unwrap().1.lines().next().unwrap();
    assert_eq!(tags(&server.with_key(key).get("/v1/users/quiet_heron/recommendations")).len(), 10);
    assert!(!app.path("data").exists());
}

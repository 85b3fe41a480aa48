//! The command, on files.

use std::path::Path;

use clap::Parser;
use serde_json::{Value, json};
use tagweave_events::Time;
use tempfile::TempDir;

use super::{simulated, small};
use crate::{Error, cli};

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    args: cli::Args,
}

/// A folder with a simulated history in `posts.jsonl`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let lines: String = simulated().iter().map(|event| serde_json::to_string(event).unwrap() + "\n").collect();
    std::fs::write(folder.path().join("posts.jsonl"), lines).unwrap();
    folder
}

/// Words with a dot are files in the folder.
fn run(folder: &Path, words: &str) -> Result<(usize, Value), Error> {
    let words = format!("evaluate posts.jsonl --json {words}");
    let words = words.split(' ').map(|word| if word.contains('.') { folder.join(word) } else { word.into() });
    let (args, mut out) = (Command::try_parse_from(words).unwrap().args, Vec::new());
    let rejected = cli::run(args, small().settings, None, Time::from_seconds(2_000_000_000), &mut out)?;
    Ok((rejected, serde_json::from_slice(&out).unwrap()))
}

#[test]
fn written_predictions_score_the_same_when_read_back() {
    let folder = folder();
    let options = "--protocol weekly --weeks 2 --questions 50 --no-baselines --method community";
    let (_, first) = run(folder.path(), &format!("{options} --predictions ours.jsonl")).unwrap();
    let (_, second) = run(folder.path(), &format!("{options} --score ours.jsonl")).unwrap();
    for task in 0..2 {
        let (ours, read) = (&first["rankings"][task]["methods"][0], &second["rankings"][task]["methods"][1]);
        assert!(ours["at"][4]["recall"]["value"].as_f64().unwrap() > 0.0);
        assert_eq!((&read["at"], &read["method"]), (&ours["at"], &json!("\"community\" in ours.jsonl")));
        assert_eq!(read["lead_of_first"]["p_value"], 1.0);
    }
}

#[test]
fn someone_elses_predictions_are_read_leniently_and_refused_clearly() {
    let folder = tempfile::tempdir().unwrap();
    let posts = "id,user,time,text\n1,7,2024-01-01,#a\n2,bo,2024-01-02,#b\n3,7,2024-01-30,#Café\n4,bo,2024-01-31,#c\n5,bo,never,#d\n";
    std::fs::write(folder.path().join("posts.jsonl"), posts).unwrap();
    let score = |text: &str| {
        std::fs::write(folder.path().join("theirs.jsonl"), text).unwrap();
        run(folder.path(), "--task discover --score theirs.jsonl --score-only --no-baselines")
    };
    let right = r##"{"user": 7, "tags": ["x", "X", "#CAFÉ"]}"##;
    let (rejected, report) = score(&format!("\u{feff}{right}\r\n\r\n{{\"user\": \"cy\", \"tags\": []}}")).unwrap();
    let scores = &report["rankings"][0]["methods"][0];
    assert_eq!((rejected, &scores["at"][1]["recall"]["value"], &scores["unanswered"]), (1, &json!(0.5), &json!(1)));
    assert!(report["notes"].to_string().contains("theirs.jsonl has 1 line for no question"));

    for (text, cause) in [
        (&*format!("{right}\n{right}"), "theirs.jsonl:2: an earlier line answers the same question"),
        (r#"{"user": "bo"}"#, "theirs.jsonl:1: missing field `tags`"),
        (r#"{"tags": []}"#, "needs `user` for discovery"),
        (r#"{"task": "suggest", "user": "bo", "tags": []}"#, "needs `post`"),
        (r#"{"user": "cy", "tags": []}"#, "no line answers a question"),
    ] {
        let fault = score(text).unwrap_err().to_string();
        assert!(fault.contains(cause), "{fault}");
    }
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = folder();
    let fault = |words| run(folder.path(), words).unwrap_err().to_string();
    assert!(fault("--predictions ./posts.jsonl").contains("also an input"));
    assert!(fault("--report missing/report.html").contains("folder does not exist"));
}

#[test]
fn the_page_has_every_part_and_keeps_a_files_text_as_text() {
    let folder = folder();
    let line = json!({"method": "<script>x</script>", "user": crate::Simulation::user(0), "tags": ["a"]});
    std::fs::write(folder.path().join("theirs.jsonl"), line.to_string()).unwrap();
    let options =
        "--task discover,suggest,forecast --questions 60 --ablation --score theirs.jsonl --report report.html";
    let (_, report) = run(folder.path(), options).unwrap();
    assert_eq!(report["forecast"]["forecasters"].as_array().unwrap().len(), 5);
    let page = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    for part in [
        "Recall by length",
        "by user activity",
        "without each source",
        "ROC curve",
        "Calibration",
        "seed",
        "&lt;script&gt;",
    ] {
        assert!(page.contains(part), "{part}");
    }
    for unwanted in ["<script", "://", "NaN", &crate::Simulation::user(0)] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}

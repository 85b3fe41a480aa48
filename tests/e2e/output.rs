//! Users' text stays text in a terminal and in a spreadsheet.

use std::process::Stdio;

use serde_json::json;

use crate::support::*;

/// Each of these users writes each of these tags, and `reader` writes none.
fn with_tags(users: &[&str], tags: &[&str]) -> Installation {
    let tagged = |user: &&str| json!({"id": user, "user": user, "tags": tags, "time": ago(60)});
    let follow = json!({"type": "follow", "user": "reader", "target": users[0]});
    Installation::with(&users.iter().map(tagged).chain([follow]).collect::<Vec<_>>())
}

#[test]
fn no_output_can_control_a_terminal() {
    let hostile = "a\u{1b}[2J\u{9b}31m\r\u{7}\u{202e}z";
    // The readers drop a tag with a control character, but not one that turns the line around.
    let tag = "31m\u{202e}z";
    let app = with_tags(&[hostile, "b", "c", "d", "e"], &[tag]);
    for arguments in [
        &["recommend", "reader"][..],
        &["recommend", "reader", "--json"],
        &["trends"],
        &["communities"],
        &["communities", "--export", "memberships"],
        &["batch", "--csv"],
        &["export"],
    ] {
        let out = app.ok(arguments);
        assert!(out.contains("31m"), "{arguments:?} does not show the text: {out}");
        assert!(!out.contains(['\u{1b}', '\u{9b}', '\r', '\u{7}', '\u{202e}']), "{arguments:?}: {out:?}");
    }
    assert_eq!(app.json_lines(&["export"])[0]["user"], hostile);
    assert!(!app.fails(&["import", hostile]).contains('\u{1b}'));
}

#[test]
fn no_cell_of_a_batch_is_a_formula() {
    let app = with_tags(&["a", "b", "c"], &["=1+1", "@SUM(A1)", "+2", "-3", "x;=4", "slow-food"]);
    let csv = app.ok(&["batch", "--csv"]);
    assert!(csv.starts_with("\u{feff}user,rank,tag,score,reasons\n"));
    for cell in ["\"'=1+1\"", "\"'@SUM(A1)\"", "'+2", "'-3", "\"x;'=4\"", "\"slow-food\""] {
        assert!(csv.contains(cell), "{cell} is not in {csv}");
    }
}

#[test]
fn columns_line_up_beside_wide_characters() {
    let table = with_tags(&["a", "b", "c"], &["カフェ", "coffee"]).ok(&["recommend", "reader"]);
    // Three wide characters fill as many columns as six narrow ones.
    assert!(table.starts_with("Tag      Score"), "{table}");
    assert!(table.contains("\n#カフェ  0.") && table.contains("\n#coffee  0."), "{table}");
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let posts: Vec<_> = (0..50).map(|id| post(&id.to_string(), "a", &"word ".repeat(5_000))).collect();
    let app = Installation::with(&posts);
    let mut child = app.command(&["export"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

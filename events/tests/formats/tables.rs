//! Tables as people save them.

use serde_json::json;
use tagweave_events::ReadOptions;

use crate::support::{Outcome, bytes, file, fixture, fixture_text};

const HEADER: &str = "id,user,time,text\n";

fn mapped(table: &str, mappings: &[&str]) -> Outcome {
    let columns = mappings.iter().map(|mapping| mapping.parse().expect("a mapping")).collect();
    Outcome::of_bytes(table, &ReadOptions { columns, ..ReadOptions::default() })
}

#[test]
fn a_researcher_s_table_gives_posts_and_each_author_once() {
    let expected = json!([
        {"type": "profile", "user": "11", "handle": "heron", "opt_out": false},
        {"type": "post", "id": "1766400000000000001", "user": "11", "time": "2024-03-19T10:00:00Z",
         "text": "First light, at the \"fjord\" #Birds", "followers": 1200},
        {"type": "profile", "user": "12", "handle": "wren", "opt_out": true},
        {"type": "post", "id": "1766400000000000002", "user": "12", "time": "2024-03-20T11:30:00Z",
         "text": "Blåmeis\ni dag", "tags": ["Fugler", "Vår"], "followers": 35},
        {"type": "post", "id": "1766400000000000003", "user": "11", "time": "2024-03-21T12:00:15Z",
         "text": "RT @kite: Up #High", "tags": ["High"], "followers": 1201, "repost": true, "repost_of_user": "13"},
    ]);
    assert_eq!(file(fixture("posts.csv")).json(), expected);
    let utf16 = format!("\u{feff}{}", fixture_text("posts.csv"));
    assert_eq!(bytes(utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).json(), expected);
}

#[test]
fn the_header_says_what_a_table_holds() {
    let follows = json!([
        {"type": "follow", "user": "wren", "target": "heron", "time": "2024-03-01T00:00:00Z"},
        {"type": "follow", "user": "heron", "target": "kite"},
    ]);
    assert_eq!(file(fixture("follows.csv")).json(), follows);
    let users = json!([
        {"type": "profile", "user": "wren", "location": "Tromsø", "age": 34},
        {"type": "profile", "user": "heron"},
    ]);
    assert_eq!(file(fixture("users.csv")).json(), users);
    for (table, event) in [
        ("Source,Target\na,b", json!({"type": "follow", "user": "a", "target": "b"})),
        ("blocker,blocked\na,b", json!({"type": "block", "user": "a", "target": "b"})),
        (
            "id,username,location,following\n7,a,Oslo,90",
            json!({"type": "profile", "user": "7", "handle": "a", "location": "Oslo"}),
        ),
        ("type,id,user,time,text,age\nprofile,,a,,,34.0", json!({"type": "profile", "user": "a", "age": 34})),
        ("type,user,tag\ndismiss,a,#b", json!({"type": "dismiss", "user": "a", "tag": "b"})),
    ] {
        assert_eq!(bytes(table).json(), json!([event]), "{table}");
    }
}

#[test]
fn the_way_of_saving_changes_nothing_but_lines() {
    let post = json!([{"type": "post", "id": "1", "user": "a", "time": "2024-03-19T14:30:00Z", "text": "hi"}]);
    for (table, line) in [
        ("\u{feff}ID;User;Time;Text\r\n\r\n;;;\r\n1; a ;2024-03-19 14:30;hi\r\n", 4),
        ("[Draft] Posts, by user and time\n\nTweet ID\tScreen Name\tCreated At\tFull Text\n1\ta\t1710858600\thi", 4),
        ("sep=|\nid|user|date|time|text|lang\n1|a|2024-03-19|14:30:00|hi|NA\n", 3),
        ("id,user,time,text,lang\r1.0,a,1710858600,hi\rid,user,time,text,lang\r", 2),
        (",id,id_str,user,time,type,text\n0,1.2E+17,1,a,1710858600,Tweet,hi,,\n", 2),
    ] {
        let outcome = bytes(table);
        assert_eq!((outcome.json(), outcome.records[0].0), (post.clone(), line), "{table}");
    }
}

#[test]
fn the_header_of_a_joined_file_is_no_follow() {
    for header in ["follower,followee", "\u{feff}follower,followee", "\u{feff}\"follower\",\"followee\""] {
        let joined = format!("{header}\r\na,b\r\n{header}\r\nc,d\r\n");
        assert_eq!(bytes(joined).summary(), [(2, "follow"), (4, "follow")], "{header}");
    }
}

#[test]
fn line_ends_of_several_kinds_lose_no_row() {
    let rows = "1,a,1710858600,\"x\ny\0\"\r2,a,1710858600,z\n3,a,1710858600,z\r\n";
    for end in ["\r", "\n"] {
        assert_eq!(bytes(format!("id,user,time,text{end}{rows}")).posts().len(), 3);
    }
}

#[test]
fn a_count_is_read_however_it_is_formatted() {
    for cell in ["1200", "1200.0", "1,200", "1.200", "1\u{a0}200", "1.2E+03"] {
        let outcome = bytes(format!("id;user;time;text;followers\n1;a;1710858600;x;{cell}"));
        assert_eq!(outcome.posts()[0].followers, Some(1200), "{cell}");
    }
    bytes("user,age\na,34.5").assert_complaint("bad_field", "whole number");
}

#[test]
fn a_list_is_read_in_the_usual_notations() {
    for cell in
        ["a b", "#a, #b", "a|b", "['a', 'b']", "[\"a\",\"b\"]", "{a,b}", "c(\"a\", \"b\")", "[{'text': 'a'}]", ""]
    {
        let outcome = bytes(format!("id\tuser\ttime\thashtags\ttext\n1\tu\t1710858600\t{cell}\t#a #b"));
        let post = outcome.posts()[0];
        assert_eq!(post.tag_spellings(), ["a", "b"], "{cell}");
        assert_eq!(post.tags.is_none(), cell.is_empty() || cell.contains(':'));
    }
}

#[test]
fn an_unknown_column_is_named_with_a_flag() {
    let table = "id,Poster,time,text,type\n1,a,1710858600,hi,photo\n";
    bytes(table).assert_complaint("missing_column", "--column user=HEADER");
    assert_eq!(mapped(table, &["user=poster"]).json(), json!([{"skipped": "photo"}]));
    assert_eq!(mapped(table, &["user=poster", "type="]).posts()[0].user, "a");
    mapped(table, &["user=poster", "visibility=Privcy"]).assert_complaint("missing_column", "Privcy");
    assert_eq!(mapped("follower,followee\na,b", &["user=poster"]).summary(), [(2, "follow")]);
    bytes("id,user,time,words,location\n").assert_complaint("missing_column", "`text`");
}

#[test]
fn a_rounded_id_is_refused_and_can_be_derived() {
    let table =
        format!("{HEADER}1.23E+17,a,1710858600,x\n\"1,23E+17\",a,1710858600,y\n1766400000000000000.0,a,1710858600,x\n");
    assert_eq!(bytes(&table).summary(), [(2, "rounded_id"), (3, "rounded_id"), (4, "rounded_id")]);
    bytes(&table).assert_complaint("rounded_id", "--derive-ids");
    bytes("user,time,text\n").assert_complaint("missing_column", "--derive-ids");
    let outcome = Outcome::of_bytes(table, &ReadOptions { derive_ids: true, ..ReadOptions::default() });
    let ids: Vec<_> = outcome.posts().iter().map(|post| &post.id).collect();
    assert!(ids[0] == ids[2] && ids[0] != ids[1]);
}

#[test]
fn a_deletion_among_derived_ids_is_refused_and_not_lost() {
    let table =
        "type,id,user,time,text\npost,1,a,1710858600,x\ndelete_post,1,a,1710858600,\nunfollow,2,a,1710858600,\n";
    let outcome = Outcome::of_bytes(table, &ReadOptions { derive_ids: true, ..ReadOptions::default() });
    assert_eq!(outcome.summary(), [(2, "post"), (3, "derived_id"), (4, "derived_id")]);
}

#[test]
fn a_stray_quote_is_reported_and_never_merges_rows() {
    let row = |text| format!("1,a,1710858600,{text}\n");
    let table = [HEADER.into(), row("\"open"), row("plain"), row("say \"hi\""), row("ok"), row("\"last")].concat();
    assert_eq!(bytes(&table).summary(), [(2, "bad_row"), (5, "post"), (6, "bad_row")]);
    bytes(&table).assert_complaint("bad_row", "--no-quoting");
    let outcome = Outcome::of_bytes(table, &ReadOptions { no_quoting: true, ..ReadOptions::default() });
    assert_eq!(outcome.posts().len(), 5);
}

#[test]
fn a_row_that_does_not_fit_costs_only_itself() {
    let rows: &[u8] = b"1,a,1710858600,one, two\n2,a,1710858600,bl\xe5\n3,a,1710858600,ok\n4,a,1710858600";
    let outcome = bytes([HEADER.as_bytes(), rows].concat());
    assert_eq!(outcome.summary(), [(2, "bad_row"), (3, "bad_encoding"), (4, "post"), (5, "bad_row")]);
}

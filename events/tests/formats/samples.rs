//! Other people's real files, in `../shared`. `.ci/formats` runs these.
//!
//! Expected values are picked from each file's JSON by path, which shares nothing with the readers.

#![expect(clippy::unwrap_used, reason = "a test's helper fails by panicking")]

use std::path::{Path, PathBuf};

use serde_json::{Deserializer, Value, json};
use tagweave_events::{ReadError, ReadOptions, Record, Time, hashtags, read};

use crate::support::{NOW, file, in_repository};

fn sample(path: &str) -> PathBuf {
    in_repository("../shared/formats/samples").join(path)
}

/// The JSON values of a file, up to the first broken one, with arrays flattened.
fn values(path: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(path).unwrap();
    let json = text.split_at(text.find(['[', '{']).unwrap()).1;
    Deserializer::from_str(json).into_iter().map_while(Result::ok).flat_map(|value| items(&value)).collect()
}

fn items(value: &Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items.clone(),
        Value::Null => Vec::new(),
        other => vec![other.clone()],
    }
}

fn each(list: &Value, key: &str) -> Vec<Value> {
    items(list).iter().map(|item| item[key].clone()).filter(|value| !value.is_null()).collect()
}

fn or<'a>(first: &'a Value, second: &'a Value) -> &'a Value {
    if first.is_null() { second } else { first }
}

fn time(value: &Value) -> Time {
    let text = value.as_str().unwrap();
    let time = text.parse().or_else(|_| jiff::Timestamp::strptime("%a %b %d %T %z %Y", text));
    Time::from_micros(time.unwrap().as_microsecond())
}

/// Compares each post's author, time, tags and reposted author, and counts the posts.
fn check(folder: &str, wanted: impl Fn(&str) -> bool, expect: impl Fn(&Value) -> Vec<Value>) -> usize {
    let mut count = 0;
    for entry in sample(folder).read_dir().unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with("LICENSE") || !wanted(&name) {
            continue;
        }
        let outcome = file(entry.path());
        let complaint = if name == "streaming_output_with_error.jsonl" { "bad_json" } else { "none" };
        assert_eq!(outcome.complaint().0, complaint, "{name}");
        let posts = outcome.posts().into_iter();
        let actual: Vec<_> = posts
            .map(|post| {
                let tags = post.tags.clone().unwrap_or_default();
                json!([
                    post.user,
                    post.edited.filter(|_| folder == "x-v2").unwrap_or(post.time),
                    tags,
                    post.repost_of_user
                ])
            })
            .collect();
        assert_eq!(actual, values(&entry.path()).iter().flat_map(&expect).collect::<Vec<_>>(), "{name}");
        count += actual.len();
    }
    count
}

#[test]
#[ignore = "needs ../shared"]
fn x_v1_samples() {
    let count = check(
        "x-v1.1",
        |_| true,
        |tweet| {
            let shown = or(&tweet["retweeted_status"], tweet);
            let tags = each(&or(&shown["extended_tweet"], shown)["entities"]["hashtags"], "text");
            let source = &tweet["retweeted_status"]["user"]["id_str"];
            vec![json!([tweet["user"]["id_str"], time(&tweet["created_at"]), tags, source])]
        },
    );
    assert_eq!(count, 12);
}

#[test]
#[ignore = "needs ../shared"]
fn x_v2_samples() {
    let holds_tweets = |name: &str| name != "counts.jsonl" && !name.contains("compliance");
    let count = check("x-v2", holds_tweets, |page| {
        let included = items(&page["includes"]["tweets"]);
        let expect = |tweet: &Value| {
            let reference = items(&tweet["referenced_tweets"]).into_iter().find(|other| other["type"] == "retweeted");
            let reference = reference.unwrap_or_default();
            let original = included.iter().find(|other| other["id"] == reference["id"]).unwrap_or(&reference);
            let tags = each(&or(original, tweet)["entities"]["hashtags"], "tag");
            json!([tweet["author_id"], time(&tweet["created_at"]), tags, original["author_id"]])
        };
        items(or(&page["data"], page)).iter().map(expect).collect()
    });
    assert_eq!(count, 120);
}

#[test]
#[ignore = "needs ../shared"]
fn x_archive_sample() {
    let expect = |entry: &Value| vec![json!(["322603863", time(&entry["tweet"]["created_at"]), [], null])];
    assert_eq!(check("x-archive", |name| name == "tweets.js", expect), 7);
    assert_eq!(file(sample("x-archive")).summary().iter().filter(|(_, kind)| *kind == "follow").count(), 6);
}

#[test]
#[ignore = "needs ../shared"]
fn mastodon_samples() {
    let statuses = check(
        "mastodon-rest",
        |_| true,
        |status| {
            let tags = each(&or(&status["reblog"], status)["tags"], "name");
            vec![json!([status["account"]["id"], time(&status["created_at"]), tags, status["reblog"]["account"]["id"]])]
        },
    );
    let activities = check(
        "activitypub",
        |_| true,
        |outbox| {
            let expect = |activity: &Value| {
                let names = each(&activity["object"]["tag"], "name");
                let tags: Vec<_> = names.iter().filter_map(|name| name.as_str()?.strip_prefix('#')).collect();
                json!([activity["actor"], time(&activity["published"]), tags, null])
            };
            items(&outbox["orderedItems"]).iter().map(expect).collect()
        },
    );
    assert_eq!((statuses, activities), (20, 20));
}

#[test]
#[ignore = "needs ../shared"]
fn jetstream_samples() {
    let count = check(
        "jetstream",
        |_| true,
        |frame| {
            let record = &frame["commit"]["record"];
            if record["$type"] != "app.bsky.feed.post" && record["$type"] != "app.bsky.feed.repost" {
                return Vec::new();
            }
            let posted = time(&record["createdAt"]).min(Time::from_micros(frame["time_us"].as_i64().unwrap()));
            let facets = each(&record["facets"], "features");
            let tags: Vec<_> = facets.iter().flat_map(|all| each(all, "tag")).chain(items(&record["tags"])).collect();
            let source = record["subject"]["uri"].as_str().and_then(|uri| uri.split('/').nth(2));
            vec![json!([frame["did"], posted, tags, source])]
        },
    );
    assert_eq!(count, 34);
}

#[test]
#[ignore = "needs ../shared"]
fn samples_without_posts_say_what_they_are() {
    file(sample("x-v2/counts.jsonl")).assert_complaint("no_posts", "tweet counts");
    file(sample("x-v2/tweets_compliance.jsonl")).assert_complaint("ambiguous_format", "compliance");
    file(sample("x-v2/users_compliance.jsonl")).assert_complaint("ambiguous_format", "compliance");
    file(sample("twitter-text/hashtags.json")).assert_complaint("missing_field", "no format");
    file(sample("twitter-text/extract.yml")).assert_complaint("unknown_format", "neither JSON");
    file(sample("atproto/datetime_syntax_valid.txt")).assert_complaint("unknown_format", "neither JSON");
}

#[test]
#[ignore = "needs ../shared"]
fn atproto_times_are_read_if_they_are_real() {
    for (name, is_real) in [("datetime_syntax_valid.txt", true), ("datetime_parse_invalid.txt", false)] {
        let text = std::fs::read_to_string(sample("atproto").join(name)).unwrap();
        for line in text.lines().filter(|line| line.starts_with(char::is_numeric)) {
            assert_eq!(line.parse::<Time>().is_ok(), is_real, "{line}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn twitter_text_conformance() {
    let sections = &values(&sample("twitter-text/hashtags.json"))[0];
    let cases: Vec<_> = sections.as_object().unwrap().values().flat_map(items).collect();
    for case in &cases {
        let expected: Vec<_> = items(&case["expected"]).iter().map(|tag| or(&tag["hashtag"], tag).clone()).collect();
        assert_eq!(expected, hashtags(case["text"].as_str().unwrap()).collect::<Vec<_>>(), "{case}");
    }
    assert_eq!(cases.len(), 76);
}

#[test]
#[ignore = "needs ../shared"]
fn every_record_of_the_corpora_is_an_event() {
    for (path, expected) in [
        ("bundestag/posts.jsonl.gz", 477_669),
        ("bundestag/follows.csv", 55_380),
        ("bundestag/users.csv", 596),
        ("congress/posts.jsonl.gz", 453_488),
        ("congress/follows.csv", 48_603),
        ("congress/users.csv", 515),
        ("ira-en/posts.jsonl.gz", 583_369),
        ("stocknet/posts.jsonl.gz", 96_824),
    ] {
        let mut count = 0;
        let outcome = read(&in_repository("../shared/corpora").join(path), &ReadOptions::default(), NOW, |item| {
            assert!(matches!(item.record, Record::Event(_)), "{item:?}");
            count += 1;
            Ok::<_, ReadError>(())
        });
        assert_eq!((outcome, count), (Ok(()), expected), "{path}");
    }
}

//! Replicas as their users meet them.

use serde_json::json;
use tagweave::replica::nats::NatsLog;
use tagweave::{Event, Post, Query, Recommender};

use super::{Nats, answers, rebuilds};
use crate::jetstream::{Feed, V2, wait_for_posts};
use crate::support::*;

fn machines<const N: usize>(nats: &Nats) -> [Installation; N] {
    [(); N].map(|()| Installation::sharing(&nats.address()))
}

#[test]
#[ignore = "needs nats-server"]
fn a_read_on_one_replica_waits_for_a_write_on_another() {
    let nats = Nats::alone();
    let machines: [_; 2] = machines(&nats);
    let servers = machines.each_ref().map(|machine| machine.serve(&[]));
    for round in 0..20 {
        let (writer, reader, tag) = (&servers[round % 2], &servers[1 - round % 2], format!("Round{round}x"));
        let position = &writer.post("/v1/events", json!([post(&tag, "ada", &format!("#{tag}"))]))["position"];
        assert_eq!(tags(&reader.get(&format!("/v1/completions?prefix={tag}&after={position}"))), [tag]);
    }
    assert_eq!(servers[0].send("GET", "/v1/trends?after=1000", "").error(), "503 behind");
    assert_eq!(servers[0].send("GET", "/v1/trends?after=soon", "").error(), "400 bad_parameter");
}

#[test]
#[ignore = "needs nats-server"]
fn one_replica_builds_and_the_others_serve_its_model() {
    let nats = Nats::alone();
    let [first, second] = machines(&nats);
    first.import(&network());
    let (builder, newcomer) = (first.serve(&[]), second.serve(&[]));
    assert_eq!((rebuilds(&builder), rebuilds(&newcomer)), (1.0, 0.0));
    assert_eq!(answers(&newcomer, &BIRDERS, ""), answers(&builder, &BIRDERS, ""));

    builder.tell(&[post("late", "gannet", "#Birds")]);
    let rebuilt = newcomer.post("/v1/rebuild", json!({}));
    assert_eq!(rebuilt["model"]["users"], 13);
    eventually("the first adopts it", || (builder.get("/v1/status")["engine"] == rebuilt).then_some(()));
    assert_eq!(rebuilds(&builder), 1.0);

    // A command with other settings reads the model, and leaves it alone.
    let listed = second.json(&["recommend", "avocet", "--topics", "2"]);
    assert_eq!(listed, builder.get("/v1/users/avocet/recommendations"));
    assert_eq!(newcomer.log().matches("adopted").count(), 0);
}

#[test]
#[ignore = "needs nats-server"]
fn without_nats_reads_go_on_and_writes_are_refused_until_it_is_back() {
    let mut nats = Nats::alone();
    let [machine] = machines(&nats);
    machine.import(&network());
    let (server, event) = (machine.serve(&[]), post("new", "ada", "#Birds").to_string());
    let before = answers(&server, &BAKERS, "");
    nats.kill(0);
    assert_eq!(server.send("POST", "/v1/events", &event).error(), "503 log_unavailable");
    eventually("it says so", || server.get("/v1/status")["replica"]["log_error"].is_string().then_some(()));
    assert_eq!(server.metric("tagweave_log_reachable"), Some(0.0));
    assert_eq!(answers(&server, &BAKERS, ""), before);
    server.get("/ready");
    assert!(machine.fails(&["export"]).contains("check that nats-server runs there"));

    nats.start(0);
    eventually("writes work again", || (server.send("POST", "/v1/events", &event).status == 200).then_some(()));
    assert!(machine.post_ids().contains("new"));
}

#[test]
#[ignore = "needs nats-server"]
fn one_replica_reads_the_feed_and_another_resumes_it_at_its_cursor() {
    let (nats, feed) = (Nats::alone(), Feed::new(V2));
    let [first, second] = machines(&nats);
    let (reader, mut socket) = (feed.follower(&first), feed.answer(101).1.unwrap());
    let standby = feed.follower(&second);
    feed.send(&mut socket, 1..=30);
    wait_for_posts(&standby, 30);
    drop(reader);

    // Had the second connected earlier, this would be that connection, without a cursor.
    let (cursor, socket) = feed.answer(101);
    assert_eq!(cursor, Some(30));
    let mut socket = socket.unwrap();
    feed.send(&mut socket, 30..=40);
    wait_for_posts(&standby, 40);
}

#[test]
#[ignore = "needs nats-server"]
fn an_app_joins_through_the_library() {
    let nats = Nats::alone();
    let join = || Recommender::join(NatsLog::open(&nats.options("app")).unwrap(), Default::default()).unwrap();
    let (one, other) = (join(), join());
    let post =
        Post { id: "1".into(), user: "ada".into(), text: "#Birds".into(), time: tagweave::now(), ..Post::default() };
    one.add([Event::Post(post)]).unwrap();
    let completed = || other.complete(None, "b", &Query::default()).unwrap().tags.pop();
    assert_eq!(eventually("the other has it", completed).tag, "Birds");
    one.rebuild().unwrap();
    eventually("the other has the model", || other.engine().status().model);
}

#[test]
fn replicas_must_be_given_their_key() {
    let refusal = Installation::sharing("not an address").fails(&["serve"]);
    assert!(refusal.contains("set TAGWEAVE_API_KEY"), "{refusal}");
}

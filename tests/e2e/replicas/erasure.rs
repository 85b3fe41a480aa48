//! Erasure and retention reach the servers' files and every replica's memory.

use std::time::Duration;

use serde_json::json;

use super::Nats;
use crate::support::*;

/// A server cuts the journal that replicates a stream every two to three minutes.
const JOURNAL_PATIENCE: Duration = Duration::from_secs(600);

const SECRETS: [&str; 3] = ["hushword", "Hushville", "hushlate"];

#[test]
#[ignore = "needs nats-server"]
fn a_deleted_user_leaves_every_server_of_a_cluster() {
    let nats = Nats::cluster();
    let machines = [(); 2].map(|()| Installation::sharing(&nats.address()));
    let profile = json!({"type": "profile", "user": "leaver", "location": "Hushville"});
    let spent = json!({"type": "delete_post", "id": "rye-0"});
    machines[0].import(&[network(), vec![post("gone", "leaver", "hushword"), profile, spent]].concat());
    // The first rebuild moves these into the base and the snapshot. The next post stays in the tail.
    let [one, other] = machines.each_ref().map(|machine| machine.serve_live(&["--rebuild-pause", "1ms"]));
    one.tell(&[post("late", "leaver", "hushlate")]);
    eventually("they are stored", || SECRETS.iter().all(|secret| nats.streams_hold(secret)).then_some(()));

    other.tell(&[json!({"type": "delete_user", "user": "leaver"})]);
    eventually("the streams are rid of them", || {
        (!SECRETS.iter().any(|secret| nats.streams_hold(secret))).then_some(())
    });
    for server in [&one, &other] {
        let rebuilt = || Some(server.get("/v1/status")["engine"].take()).filter(|it| it["events_since_rebuild"] == 0);
        assert_eq!(eventually("each serves a model built since", rebuilt)["posts"], 125);
    }
    within(JOURNAL_PATIENCE, "the journals are rid of them", || {
        std::thread::sleep(Duration::from_secs(1));
        (!SECRETS.iter().any(|secret| nats.holds(secret))).then_some(())
    });
    assert!(nats.holds("A heron and a wren"));
}

#[test]
#[ignore = "needs nats-server"]
fn old_posts_are_erased_only_when_retention_is_set() {
    let nats = Nats::alone();
    let machines = [(); 2].map(|()| Installation::sharing(&nats.address()));
    let old = json!({"id": "old", "user": "a", "text": "hushword", "time": ago(3 * 86_400)});
    machines[0].import(&[old, post("new", "a", "#x")]);
    let replica = machines[0].serve(&[]);
    assert!(nats.holds("hushword"));
    assert_eq!(machines[1].json(&["rebuild", "--retain", "2d"])["posts"], 1);
    assert!(!nats.holds("hushword"));
    assert_eq!(Vec::from_iter(machines[0].post_ids()), ["new"]);
    eventually("the replica forgets it", || (replica.get("/v1/status")["engine"]["posts"] == 1).then_some(()));
}

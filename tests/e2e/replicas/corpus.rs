//! A real history gives the same lists through NATS as from a folder.

use super::{Nats, answers, rebuilds};
use crate::support::*;

#[test]
#[ignore = "needs nats-server, and the corpus in ../shared"]
fn a_replica_gives_the_lists_of_the_embedded_log_on_bundestag() {
    let nats = Nats::cluster();
    let (folder, machine) = (Installation::new(), Installation::sharing(&nats.address()));
    let files = ["posts.jsonl.gz", "follows.csv", "users.csv"]
        .map(|file| in_checkout("../shared/corpora/bundestag").join(file));
    for installation in [&folder, &machine] {
        let Ran { status, err, .. } = Ran::of(installation.command(&["import"]).args(&files));
        assert_eq!(status, 0, "{err}");
        installation.ok(&["rebuild"]);
    }
    let (embedded, replica) = (folder.serve(&[]), machine.serve(&[]));
    assert_eq!(rebuilds(&replica), 0.0, "it starts from the shared snapshot");

    let users = embedded.get("/v1/users?limit=1000");
    let users = Vec::from_iter(users["users"].as_array().unwrap().iter().map(|user| user.as_str().unwrap()));
    let expected = answers(&embedded, &users, "");
    assert!(users.len() > 300 && expected.iter().filter(|list| !tags(list).is_empty()).count() > 3 * users.len());
    for (found, expected) in answers(&replica, &users, "").iter().zip(&expected) {
        assert_eq!(found, expected);
    }
}

//! Replicas on NATS JetStream. These need `nats-server` and `openssl`, so only `.ci/replicas` runs them.

#[path = "../../../storage/src/tests/contract/mod.rs"]
mod contract;
mod corpus;
mod erasure;
mod kills;
mod log;
mod migration;
mod nats;
mod security;
mod service;

use serde_json::{Value, json};
use tagweave::{events, storage};

use crate::support::*;
use nats::Nats;

contract::suite!(
    #[ignore = "needs nats-server"]
    contract_on_nats,
    {
        let nats = Nats::alone();
        let (log, lease) = log::building(&nats.options("default"));
        ((lease, nats), log)
    }
);

/// Every kind of list, for these users. `at` is a parameter, or empty.
fn answers(server: &Client, users: &[&str], at: &str) -> Vec<Value> {
    let mut answers = vec![server.get(&format!("/v1/trends?{at}")), server.get(&format!("/v1/trends/forecast?{at}"))];
    for user in users {
        for method in ["learned", "community"] {
            answers.push(server.get(&format!("/v1/users/{user}/recommendations?method={method}&{at}")));
        }
        answers.push(server.get(&format!("/v1/completions?prefix=b&user={user}&{at}")));
        let draft = json!({"user": user, "text": "A heron, Klimaschutz im Bundestag", "at": at.strip_prefix("at=")});
        answers.push(server.post("/v1/suggestions", draft));
    }
    answers
}

fn rebuilds(server: &Client) -> f64 {
    server.metric(r#"tagweave_rebuilds_total{outcome="ok"}"#).unwrap_or(0.0)
}

//! What the log on NATS does beyond the contract.

use std::io;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use serde_json::json;
use tagweave::replica::nats::{NatsLog, OpenError, Options};
use tagweave::replica::{BUILDER, Lease, Shared};
use tagweave::storage::{Cursor, Entry, Error, Log};

use super::Nats;
use super::contract::helpers::*;
use crate::support::eventually;

/// A handle with the builder's lease.
pub fn building(options: &Options) -> (NatsLog, Box<dyn Lease>) {
    let log = NatsLog::open(options).unwrap();
    let lease = eventually("the lease is free", || log.try_lease(BUILDER).unwrap());
    (log, lease)
}

#[test]
#[ignore = "needs nats-server"]
fn handles_share_a_log_with_those_of_the_same_name_alone() {
    let nats = Nats::alone();
    let (one, _lease) = building(&nats.options("a"));
    let [two, other] = ["a", "b"].map(|name| NatsLog::open(&nats.options(name)).unwrap());
    for (log, end) in [(&one, 2), (&two, 4), (&one, 5)] {
        fill(log, end);
    }
    assert_holds(&two, 1..=5);
    erase(&one, &[2, 5]);
    assert_holds(&two, [1, 3, 4]);
    assert_eq!((two.id(), two.end().unwrap()), (one.id(), 5));
    assert_eq!(other.end().unwrap(), 0);
    assert!(other.try_lease(BUILDER).unwrap().is_some());
    assert!(matches!(NatsLog::open_existing(&nats.options("c")), Err(OpenError::NoLog(_))));
}

#[test]
#[ignore = "needs nats-server"]
fn a_lease_has_one_holder_until_it_is_given_up() {
    let nats = Nats::alone();
    let ((_, lease), rival) = (building(&nats.options("a")), NatsLog::open(&nats.options("a")).unwrap());
    assert!(rival.try_lease(BUILDER).unwrap().is_none());
    assert!(matches!(rival.rewrite(1, &mut |_, _| {}), Err(Error::Remote { .. })));
    assert!(rival.try_lease("another role").unwrap().is_some());
    drop(lease);
    assert!(rival.try_lease(BUILDER).unwrap().is_some());
}

#[test]
#[ignore = "needs nats-server"]
fn a_builder_that_loses_its_lease_midway_changes_nothing() {
    let nats = Nats::alone();
    let with_lease = |lease| Options { lease, ..nats.options("a") };
    let (stalled, _lease) = building(&with_lease(Duration::from_secs(86_400)));
    fill(&stalled, 3);
    let mut successor = None;
    let rewritten = stalled.rewrite(3, &mut |position, entry| {
        entry.events.clear();
        if position == 3 {
            let (log, _) = successor.insert(building(&with_lease(Duration::from_secs(1))));
            erase(log, &[2]);
            save(log, b"new");
        }
    });
    assert!(rewritten.unwrap_err().to_string().contains("lease"));
    assert!(stalled.save_snapshot(&mut |out| out.write_all(b"stale")).is_err());
    assert_holds(&stalled, [1, 3]);
    assert_eq!(load(&successor.unwrap().0).unwrap(), b"new");
}

#[test]
#[ignore = "needs nats-server"]
fn a_rewrite_that_dies_loses_nothing_and_the_next_erases_its_remains() {
    let nats = Nats::alone();
    let (log, _lease) = building(&nats.options("a"));
    fill(&log, 60);
    let die = &mut |position, entry: &mut Entry| {
        entry.events.push(post("half-done"));
        assert!(position < 60, "the builder dies");
    };
    assert!(catch_unwind(AssertUnwindSafe(|| log.rewrite(60, die))).is_err());
    assert!(nats.holds("half-done"));
    assert_holds(&log, 1..=60);
    erase(&log, &[7]);
    assert!(!nats.holds("half-done") && !nats.holds("<7>") && nats.holds("<8>"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_snapshot_comes_back_whole_and_is_erased_by_the_next() {
    let nats = Nats::alone();
    let (log, _lease) = building(&nats.options("a"));
    let large: Vec<u8> = (0..3_000_000u32).flat_map(u32::to_le_bytes).chain(*b"hushword").collect();
    save(&log, &large);
    let failed = log.save_snapshot(&mut |out| out.write_all(&[1; 1_000_000]).and(Err(io::Error::other("no more"))));
    assert!(failed.unwrap_err().to_string().contains("no more"));
    assert!(load(&NatsLog::open(&nats.options("a")).unwrap()).unwrap() == large);

    let mut overtaken = log.load_snapshot().unwrap().unwrap();
    save(&log, b"");
    assert!(io::copy(&mut overtaken, &mut io::sink()).is_err());
    assert_eq!(load(&log).unwrap(), b"");
    assert!(!nats.holds("hushword"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_cluster_takes_an_entry_larger_than_a_message_and_keeps_its_end_when_emptied_and_killed() {
    let mut nats = Nats::cluster();
    let (log, _lease) = building(&nats.options("a"));
    let events = Vec::from_iter((0..20).map(|number| post(&number.to_string().repeat(60_000))));
    let cursor = Some(Cursor { feed: "feed".into(), value: 1 });
    let end = log.append(&[Entry { events: events.clone(), cursor: cursor.clone() }]).unwrap();
    let stored = all(&log);
    assert!(stored.iter().flat_map(|(_, entry)| &entry.events).eq(&events));
    assert_eq!(stored.last().map(|(position, entry)| (*position, &entry.cursor)), Some((end, &cursor)));

    erase(&log, &[]);
    (0..3).for_each(|server| nats.kill(server));
    (0..3).for_each(|server| nats.start(server));
    let log = eventually("the cluster is back", || NatsLog::open_existing(&nats.options("a")).ok());
    assert!(log.append(&[entry("next")]).unwrap() > end);
    assert!(rows(&log, 1..=end) == stored);
}

#[test]
#[ignore = "needs nats-server"]
fn streams_that_have_been_tampered_with_are_reported() {
    let nats = Nats::alone();
    let (options, log) = (nats.options("a"), NatsLog::open(&nats.options("a")).unwrap());
    let refusal = || NatsLog::open(&options).err().unwrap().to_string();
    fill(&log, 3);
    nats.ask("STREAM.MSG.DELETE.tagweave_a_tail", &json!({"seq": 2}));
    let lost = log.read(1..=3, &mut |_, _| ControlFlow::Continue(())).unwrap_err();
    assert!(lost.to_string().contains("entry 2 is missing"), "{lost}");

    let mut config = nats.ask("STREAM.INFO.tagweave_a_tail", &json!({}))["config"].take();
    config["max_age"] = 86_400_000_000_000_u64.into();
    nats.ask("STREAM.UPDATE.tagweave_a_tail", &config);
    assert!(refusal().contains("could drop messages"));

    nats.ask("STREAM.DELETE.tagweave_a_head", &json!({}));
    assert!(refusal().contains("is empty, though there are entries"));
}

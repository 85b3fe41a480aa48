//! Three servers and two replicas under load, while a server, a replica and the builder are killed in turn.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, RwLock};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Nats, answers, rebuilds};
use crate::support::*;

const TAIL: &str = "tagweave_default_tail";
const POSTS_PER_WRITE: usize = 10;
const BETWEEN_REQUESTS: Duration = Duration::from_millis(20);

/// The clients of an app, and what they have been told.
#[derive(Default)]
struct Load {
    /// The replicas that are meant to be up.
    replicas: [RwLock<Option<Client>>; 2],
    stopped: AtomicBool,
    writes: AtomicUsize,
    reads: AtomicUsize,
    /// Posts that were acknowledged, and whose deletion has not been asked for.
    kept: Mutex<BTreeSet<String>>,
    /// Posts whose deletion was acknowledged.
    deleted: Mutex<BTreeSet<String>>,
}

/// Stops the load, also when the test fails.
struct Stop<'a>(&'a Load);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.stopped.store(true, Ordering::Relaxed);
    }
}

impl Load {
    fn rounds(&self) -> impl Iterator<Item = usize> {
        (0..).take_while(|_| !self.stopped.load(Ordering::Relaxed)).inspect(|_| thread::sleep(BETWEEN_REQUESTS))
    }

    /// Each write adds posts, and deletes an earlier one, so that every rebuild rewrites the log.
    fn write(&self, replica: usize) {
        for round in self.rounds() {
            let Some(client) = self.replicas[replica].read().unwrap().clone() else { continue };
            let ids = Vec::from_iter((0..POSTS_PER_WRITE).map(|number| format!("{replica}-{round}-{number}")));
            let doomed = self.kept.lock().unwrap().pop_first();
            let written = |(id, user): (&String, &&str)| post(id, user, &format!("A heron #Birds #Bay{}", round % 17));
            let mut events: Vec<Value> = ids.iter().zip(BIRDERS.iter().chain(&BAKERS)).map(written).collect();
            events.extend(doomed.iter().map(|id| json!({"type": "delete_post", "id": id})));
            match client.try_send("POST", "/v1/events", &lines(&events)) {
                Ok(reply) if reply.status == 200 => {
                    assert_eq!(reply.ok()["accepted"], events.len());
                    self.kept.lock().unwrap().extend(ids);
                    self.deleted.lock().unwrap().extend(doomed);
                    self.writes.fetch_add(1, Ordering::Relaxed);
                }
                Ok(reply) => assert_eq!(reply.error(), "503 log_unavailable"),
                Err(_) => {}
            }
        }
    }

    /// Every read of a replica that is meant to be up must succeed.
    fn read(&self) {
        for round in self.rounds() {
            if let Some(client) = &*self.replicas[round % 2].read().unwrap() {
                assert!(!tags(&client.get("/v1/users/avocet/recommendations")).is_empty());
                self.reads.fetch_add(1, Ordering::Relaxed);
            }
        }
    }

    fn start(&self, replica: usize, machine: &Installation) -> Option<Server> {
        let server = machine.serve_live(&["--rebuild-every", "2s", "--no-train"]);
        *self.replicas[replica].write().unwrap() = Some(server.clone());
        Some(server)
    }

    /// Kills a replica with its writes under way, and says whether it was rebuilding.
    fn kill(&self, replica: usize, server: &mut Option<Server>) -> bool {
        *self.replicas[replica].write().unwrap() = None;
        let log = server.take().unwrap().kill();
        log.rfind("rebuilding the model") > log.rfind("rebuilt the model").max(log.rfind("the rebuild failed"))
    }

    /// Waits for more writes and reads, and for a rebuild.
    #[track_caller]
    fn goes_on(&self, servers: &[Option<Server>]) {
        let counts = || [&self.writes, &self.reads].map(|count| count.load(Ordering::Relaxed));
        let built = || servers.iter().flatten().map(|server| rebuilds(server)).sum::<f64>();
        let [writes, reads] = counts();
        eventually("requests succeed", || {
            matches!(counts(), [w, r] if w > writes + 40 && r > reads + 40).then_some(())
        });
        let before = built();
        eventually("the model is rebuilt", || (built() > before).then_some(()));
    }
}

#[test]
#[ignore = "needs nats-server"]
fn killing_a_server_a_replica_and_the_builder_loses_nothing_and_stops_no_read() {
    let (mut nats, load) = (Nats::cluster(), Load::default());
    let machines = [(); 2].map(|()| Installation::sharing(&nats.address()));
    machines[0].import(&network());
    let mut servers = [0, 1].map(|replica| load.start(replica, &machines[replica]));

    thread::scope(|scope| {
        let _stop = Stop(&load);
        scope.spawn(|| load.write(0));
        scope.spawn(|| load.write(1));
        scope.spawn(|| load.read());
        load.goes_on(&servers);

        let leader = nats.leader(TAIL);
        nats.kill(leader);
        load.goes_on(&servers);
        nats.start(leader);
        load.goes_on(&servers);

        load.kill(0, &mut servers[0]);
        load.goes_on(&servers);
        servers[0] = load.start(0, &machines[0]);
        load.goes_on(&servers);

        // A rebuild can end just before the signal comes, and then it is tried again.
        let is_building = |server: &Option<Server>| server.as_ref().unwrap().get("/v1/status")["rebuilding"] == true;
        let builder = eventually("a builder is killed at work", || {
            let builder = servers.iter().position(is_building)?;
            let at_work = load.kill(builder, &mut servers[builder]);
            servers[builder] = if at_work { None } else { load.start(builder, &machines[builder]) };
            at_work.then_some(builder)
        });
        load.goes_on(&servers);
        servers[builder] = load.start(builder, &machines[builder]);
        load.goes_on(&servers);
    });

    let (at, [one, other]) = (format!("at={}", ago(-3_600)), servers.map(Option::unwrap));
    let engine = |server: &Server| server.get("/v1/status")["engine"].take();
    let agree = || engine(&one) == engine(&other) && answers(&one, &BIRDERS, &at) == answers(&other, &BIRDERS, &at);
    eventually("the replicas give the same answers", || agree().then_some(()));
    let posts = engine(&one)["posts"].take();
    drop((one, other));

    // With the present leader gone too, what is read has been through two changes of leader.
    nats.kill(nats.leader(TAIL));
    eventually("the cluster answers", || (machines[0].run(&["export"]).status == 0).then_some(()));
    let (held, kept, deleted) = (machines[0].post_ids(), load.kept.lock().unwrap(), load.deleted.lock().unwrap());
    assert_eq!(kept.difference(&held).next(), None, "an acknowledged post is lost");
    assert_eq!(deleted.intersection(&held).next(), None, "a deleted post is back");
    assert_eq!(posts, held.len());
    assert!(kept.len() > 2_000 && deleted.len() > 200);
}

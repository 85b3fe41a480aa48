//! SIGKILL at random moments loses nothing that was acknowledged.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use rand::random_range;
use serde_json::{Value, json};

use crate::support::*;

/// The kills are spread over several folders, so that the log stays quick to open.
const FOLDERS: usize = 10;
const KILLS_IN_EACH: usize = 10;

/// What has been promised. A post whose deletion was sent but not acknowledged is in neither set.
#[derive(Default)]
struct Promises {
    kept: BTreeSet<String>,
    deleted: BTreeSet<String>,
}

fn posts(prefix: &str, count: usize) -> (Vec<String>, Vec<Value>) {
    let ids: Vec<_> = (0..count).map(|number| format!("{prefix}-{number}")).collect();
    let posts = ids.iter().zip(BIRDERS.iter().cycle()).map(|(id, user)| post(id, user, &format!("A heron #{user}")));
    (ids.clone(), posts.collect())
}

/// Sends new posts and a deletion, over and over, until the server is gone.
fn write_until_killed(client: &Client, round: usize, promises: &mut Promises) {
    for batch in 0.. {
        let (ids, mut events) = posts(&format!("{round}-{batch}"), 5);
        let doomed = promises.kept.pop_first();
        events.extend(doomed.iter().map(|id| json!({"type": "delete_post", "id": id})));
        let Ok(reply) = client.try_send("POST", "/v1/events", &lines(&events)) else { return };
        assert_eq!(reply.ok()["accepted"], events.len());
        promises.kept.extend(ids);
        promises.deleted.extend(doomed);
    }
}

/// With `rebuilding`, the log is being rewritten and the snapshot saved all the while.
fn kill_server(app: &Installation, round: usize, rebuilding: bool, promises: &mut Promises) {
    let server = app.serve(&["--no-train", "--topics", "2"]);
    let client = Client::clone(&server);
    thread::scope(|scope| {
        scope.spawn(|| write_until_killed(&client, round, promises));
        scope.spawn(
            || while rebuilding && client.try_send("POST", "/v1/rebuild", "").map(|reply| reply.ok()).is_ok() {},
        );
        thread::sleep(Duration::from_micros(random_range(0..120_000)));
        drop(server);
    });
}

/// Kills an import within the time that a whole one takes, and says whether that cut it short.
fn kill_import(app: &Installation, round: usize, promises: &mut Promises) -> bool {
    let mut import = |name: String, time: Option<Duration>| {
        let (ids, events) = posts(&name, 300);
        app.write("more.jsonl", lines(&events));
        let (began, mut child) =
            (Instant::now(), app.command(&["import", "more.jsonl"]).stdout(Stdio::null()).spawn().unwrap());
        if let Some(time) = time {
            thread::sleep(time.mul_f64(random_range(0.0..1.0)));
            child.kill().unwrap();
        }
        let status = child.wait().unwrap();
        assert!(status.success() || status.code().is_none(), "the import failed by itself");
        promises.kept.extend(ids.into_iter().filter(|_| status.success()));
        (began.elapsed(), status.success())
    };
    let (time, _) = import(format!("whole-{round}"), None);
    !import(format!("cut-{round}"), Some(time)).1
}

#[test]
fn nothing_acknowledged_is_lost_in_a_hundred_kills() {
    let mut deletions = 0;
    for _ in 0..FOLDERS {
        let (app, mut promises, mut kills) = (Installation::new(), Promises::default(), 0);
        for round in 0.. {
            match kills % 3 {
                _ if kills == KILLS_IN_EACH => break,
                0 => kill_server(&app, round, true, &mut promises),
                1 => kill_server(&app, round, false, &mut promises),
                // An import that ends before the signal has not been killed.
                _ if !kill_import(&app, round, &mut promises) => continue,
                _ => {}
            }
            kills += 1;
            let found = app.post_ids();
            assert_eq!(promises.kept.difference(&found).next(), None, "a post was lost");
            assert_eq!(promises.deleted.intersection(&found).next(), None, "a deleted post came back");
        }
        deletions += promises.deleted.len();
    }
    assert!(deletions > 0, "no write was acknowledged before a kill");
}

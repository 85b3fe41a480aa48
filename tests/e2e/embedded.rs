//! The routes inside another app, around a generator that the test holds back.

use std::net::TcpListener;
use std::sync::{Arc, RwLock};
use std::thread;

use actix_web::{App, HttpServer, rt, web};
use serde_json::json;
use tagweave::engine::TagWriter;
use tagweave::http::{self, Clock, GeneratorStatus, Keys, Service};
use tagweave::{Options, Recommender};

use crate::support::*;

/// Writes `#Held` once nobody holds its lock.
#[derive(Default)]
struct Held(RwLock<()>);

impl TagWriter for Held {
    fn write(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
        self.0.read().ok().map(|_| vec![vec!["Held".into()]; texts.len()])
    }
}

/// A service that has not started, beside a route of the app's own.
fn embedded() -> (Service, Client) {
    let options = http::Options::new(Keys::new(KEY.parse().unwrap(), None).unwrap());
    let generator = Some(Arc::new(GeneratorStatus::default) as _);
    let service = Service::new(http::Options { clock: Clock::Events, generator, ..options });
    let (listener, routes) = (TcpListener::bind("127.0.0.1:0").unwrap(), service.clone());
    let client = Client::new(listener.local_addr().unwrap().port());
    let app =
        move || App::new().configure(|config| routes.configure(config)).route("/own", web::get().to(async || "1"));
    thread::spawn(move || {
        rt::System::new()
            .block_on(async { HttpServer::new(app).workers(1).disable_signals().listen(listener)?.run().await })
    });
    (service, client)
}

#[test]
fn it_is_healthy_at_once_and_ready_only_between_start_and_stop() {
    let (service, client) = embedded();
    client.keyless().get("/health");
    assert_eq!(client.keyless().get("/own"), 1);
    for path in ["/ready", "/v1/trends"] {
        assert_eq!(client.send("GET", path, "").error(), "503 not_ready");
    }
    service.start(Recommender::in_memory(Options::default()).engine().clone()).unwrap();
    client.get("/ready");
    service.stop();
    assert_eq!(client.send("GET", "/ready", "").error(), "503 not_ready");
}

#[test]
fn a_stuck_generator_starves_no_other_route() {
    let ((service, client), generator) = (embedded(), Arc::new(Held::default()));
    let recommender = Recommender::in_memory(Options { generator: Some(generator.clone()), ..Options::default() });
    service.start(recommender.engine().clone()).unwrap();

    let (hold, draft) = (generator.0.write().unwrap(), json!({"text": "A heron"}).to_string());
    let mut stuck: Vec<_> = (0..100).map(|_| client.raw().begin("/v1/suggestions", draft.len())).collect();
    stuck.iter_mut().for_each(|request| request.write(&draft));
    let jobs = || client.metric(r#"tagweave_lane_jobs{lane="generating"}"#);
    eventually("all are waiting", || jobs().filter(|&jobs| jobs == 100.0));

    client.tell(&[post("1", "a", "#Birds")]);
    assert_eq!(tags(&client.get("/v1/completions?prefix=b")), ["Birds"]);
    drop(hold);
    assert!(stuck.iter_mut().all(|request| tags(&request.reply().ok()).contains(&"Held")));
}

//! The queue's rules, against a model that works only when the test lets it.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use super::*;
use crate::error::Error;

const LONG: Option<Duration> = Some(Duration::from_secs(3600));

/// Reports each batch, waits for leave to go on, and tags each text with itself.
struct Gated(Sender<Vec<String>>, Receiver<()>);

impl Write for Gated {
    fn write(&self, texts: &[&str]) -> Result<Vec<Vec<String>>> {
        self.0.send(texts.iter().map(|text| text.to_string()).collect()).unwrap();
        self.1.recv().ok();
        assert!(!texts.contains(&"poison"));
        Ok(texts.iter().map(|text| vec![text.to_string()]).collect())
    }
}

/// The service, the batches that its model sees, and the gate, which dropping opens for good.
fn gated(queue: usize, deadline: Option<Duration>) -> (Service, Receiver<Vec<String>>, Sender<()>) {
    let ((report, batches), (gate, leave)) = (channel(), channel());
    let mut model = Some(Gated(report, leave));
    let limits = Limits { queue, deadline, cache: 4 };
    let service = Service::spawn(State::Loading, limits, move || Ok(model.take().unwrap()));
    service.wait_until_ready().unwrap();
    (service, batches, gate)
}

#[test]
fn waiting_texts_are_batched_and_a_full_queue_refuses_only_callers_with_a_deadline() {
    let (service, batches, gate) = gated(3, LONG);
    let _first = service.submit(&["first"], None).unwrap();
    assert_eq!(batches.recv().unwrap(), ["first"]);
    let waiting = ["b", "a", "b"].map(|text| service.submit(&[text], None).unwrap().remove(0));
    assert_eq!(service.status().queued, 3);
    assert_eq!(service.tags(&["c"]), Err(Unavailable::Busy));
    thread::scope(|scope| {
        let patient = scope.spawn(|| service.tags_waiting(&["d", "e", "f", "g"]));
        drop(gate);
        assert_eq!(patient.join().unwrap().unwrap(), [["d"], ["e"], ["f"], ["g"]]);
    });
    assert_eq!(batches.recv().unwrap(), ["a", "b"]);
    assert_eq!(waiting.map(|answer| answer.recv().unwrap().unwrap()), [["b"], ["a"], ["b"]]);
}

#[test]
fn a_late_text_is_dropped_and_a_cached_one_needs_no_time() {
    let (service, batches, gate) = gated(8, Some(Duration::ZERO));
    drop(gate);
    assert_eq!(service.tags(&["late"]), Err(Unavailable::Late));
    assert_eq!(service.tags_waiting(&["a b"]).unwrap(), [["a b"]]);
    assert_eq!(service.tags(&[" a  b #tag"]).unwrap(), [["a b"]]);
    drop(service);
    assert_eq!(batches.iter().collect::<Vec<_>>(), [["a b"]]);
}

#[test]
fn a_panic_fails_only_the_text_that_caused_it() {
    let (service, _batches, gate) = gated(8, LONG);
    drop(gate);
    let answers = service.submit(&["poison", "fine"], None).unwrap();
    assert!(matches!(answers[0].recv().unwrap(), Err(Unavailable::Failed(_))));
    assert_eq!(answers[1].recv().unwrap().unwrap(), ["fine"]);
}

#[test]
fn nobody_waits_for_a_download_and_a_failure_names_its_cause() {
    let (finish, finished) = channel::<()>();
    let service = Service::spawn(State::Downloading, Limits::default(), move || {
        finished.recv().ok();
        Err::<Gated, _>(Error::Input("no such model".into()))
    });
    assert_eq!(service.tags_waiting(&["a"]), Err(Unavailable::Downloading));
    drop(finish);
    assert_eq!(service.wait_until_ready(), Err(Unavailable::Failed("no such model".into())));
    assert_eq!(service.status().state, State::Failed("no such model".into()));
}

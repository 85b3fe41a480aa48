//! Downloads, from a mock of the hub on loopback that redirects as the real one does.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;
use tagweave_generator::{Error, Hub};

use super::*;

#[derive(Default)]
struct Mock {
    /// The digit that the commit of `main` repeats.
    main: u8,
    cut_weights: bool,
    spoil_weights: bool,
    /// The first byte of each transfer of the weights.
    transfers: Vec<usize>,
    requests: usize,
}

impl Mock {
    fn answer(&mut self, mut stream: TcpStream) -> io::Result<()> {
        let lines = BufReader::new(&stream).lines().map_while(|line| line.ok());
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let (method, path) = head[0].split_once(' ').unwrap_or_default();
        let path = path.trim_end_matches(" HTTP/1.1");
        let from = head.iter().find_map(|it| it.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok());
        let name = path.rsplit('/').next().unwrap_or_default();
        let mut file = fs::read(tiny_file(name)).unwrap_or_default();
        let hash = ring::digest::digest(&ring::digest::SHA256, &file);
        let etag: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        let main = self.main.to_string().repeat(40);
        let commit = path.split('/').nth(4).filter(|revision| *revision != "main").unwrap_or(&main);
        let (own, size) = (stream.local_addr()?, file.len());
        let mut reply = |status: u16, headers: String, length: usize, body: &[u8]| {
            write!(stream, "HTTP/1.1 {status} X\r\n{headers}content-length: {length}\r\nconnection: close\r\n\r\n")?;
            stream.write_all(if method == "HEAD" { b"" } else { body })
        };
        self.requests += 1;
        let facts = format!("x-repo-commit: {commit}\r\n");
        match (path.split('/').nth(1), name) {
            (Some("private"), _) => reply(401, String::new(), 0, b""),
            _ if file.is_empty() => reply(404, facts, 0, b""),
            (Some("pickled"), "model.safetensors") => reply(404, facts, 0, b""),
            (Some("files"), _) => {
                let start = from.unwrap_or(0);
                self.transfers.push(start);
                file[size - 1] ^= u8::from(self.spoil_weights);
                let end = if self.cut_weights { size / 2 } else { size };
                reply(if start > 0 { 206 } else { 200 }, String::new(), size - start, &file[start..end])
            }
            (_, "model.safetensors") => {
                let linked = format!("x-linked-etag: \"{etag}\"\r\nx-linked-size: {size}\r\n");
                reply(302, format!("{facts}{linked}location: http://{own}/files/{name}\r\n"), 0, b"")
            }
            (Some("api"), _) => reply(200, format!("{facts}etag: W/\"{etag}\"\r\n"), size, &file),
            _ => reply(307, format!("location: /api/a/b/{commit}/{name}\r\n"), 0, b""),
        }
    }
}

fn serve(cache: &TempDir) -> (Hub, Arc<Mutex<Mock>>) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let endpoint = format!("http://{}", listener.local_addr().expect("an address"));
    let mock = Arc::new(Mutex::new(Mock::default()));
    let shared = Arc::clone(&mock);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            shared.lock().answer(stream).ok();
        }
    });
    (Hub { endpoint, cache: cache.path().into(), offline: false, token: None, pin: None }, mock)
}

fn source(id: &str) -> Source {
    id.parse().expect("a valid id")
}

#[test]
fn a_model_lands_in_the_standard_cache_and_then_needs_no_network() {
    let (cache, model) = (scratch(), source("owner/tiny"));
    let (hub, mock) = serve(&cache);
    let offline = Hub { offline: true, ..hub.clone() };
    assert!(failure(offline.fetch(&model, false)).contains("HF_HUB_OFFLINE"));
    assert_eq!(mock.lock().requests, 0);
    assert!(hub.needs_download(&model));

    let folder = hub.fetch(&model, false).unwrap();
    assert_eq!(folder, cache.path().join("models--owner--tiny/snapshots").join("0".repeat(40)));
    for name in FILES {
        assert!(fs::read(folder.join(name)).unwrap() == fs::read(tiny_file(name)).unwrap());
    }
    mock.lock().requests = 0;
    assert!(!hub.needs_download(&model));
    Generator::load(&model, &Options { hub, ..options(Precision::Int8) }).unwrap();
    assert_eq!(mock.lock().requests, 0);
}

#[test]
fn a_broken_transfer_never_looks_whole_and_is_resumed() {
    let (cache, model) = (scratch(), source("owner/tiny"));
    let (hub, mock) = serve(&cache);
    mock.lock().spoil_weights = true;
    assert!(failure(hub.fetch(&model, false)).contains("checksum"));
    *mock.lock() = Mock { cut_weights: true, ..Mock::default() };
    assert!(matches!(hub.fetch(&model, false), Err(Error::Network { .. })));
    assert!(hub.needs_download(&model));
    assert!(hub.needs_download(&source(&format!("owner/tiny@{}", "0".repeat(40)))));

    mock.lock().cut_weights = false;
    load(hub.fetch(&model, false).unwrap(), Precision::Int8).unwrap();
    let size = fs::read(tiny_file("model.safetensors")).unwrap().len();
    assert_eq!(mock.lock().transfers, [0, size / 2]);
}

#[test]
fn a_pin_holds_the_first_revision_after_the_branch_moves_and_the_cache_is_lost() {
    let (cache, data, model) = (scratch(), scratch(), source("owner/tiny"));
    let (hub, mock) = serve(&cache);
    let pinned = Hub { pin: Some(data.path().join("pin.json")), ..hub.clone() };
    let first = pinned.fetch(&model, false).unwrap();
    mock.lock().main = 1;
    fs::remove_dir_all(&cache).unwrap();
    assert!(hub.fetch(&model, false).unwrap().ends_with("1".repeat(40)));
    assert!(pinned.needs_download(&model));
    assert_eq!(pinned.fetch(&model, false).unwrap(), first);
}

#[test]
fn a_refusal_says_what_to_do() {
    let cache = scratch();
    let (hub, _) = serve(&cache);
    assert!(failure(hub.fetch(&source("private/tiny"), false)).contains("HF_TOKEN"));
    assert!(failure(hub.fetch(&source("pickled/tiny"), false)).contains("only safetensors"));
}

/// The first T5 also has what the fixture lacks: ReLU, tied embeddings and a scaled output.
#[test]
#[ignore = "downloads google-t5/t5-small"]
fn a_real_model_downloads_and_runs() {
    let cache = scratch();
    let hub = Hub { cache: cache.path().into(), ..Hub::default() };
    let options = Options { hub, ..options(Precision::F32) };
    let generator = Generator::load(&source("google-t5/t5-small"), &options).unwrap();
    let written = generator.generate(&["The house is wonderful."]).unwrap().remove(0);
    // From transformers 5.27.1, with the model card's prompt and settings.
    let expected = [0, 6939, 2206, 2193, 25354, 7, 21, 8, 826, 569, 783, 442, 10, 37, 629, 19, 1627, 5, 1];
    assert_eq!(written.output_ids, expected);
    assert!((written.score + 0.122_985).abs() < 1e-3);
}

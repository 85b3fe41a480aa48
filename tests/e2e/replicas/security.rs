//! Credentials and TLS.

use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use nkeys::KeyPair;
use serde_json::{Value, json};

use super::Nats;
use crate::support::*;

/// Imports and reads back a post with these flags.
#[track_caller]
fn assert_works(machine: &Installation, flags: &[&str]) {
    machine.write("one.jsonl", post("1", "ada", "#Birds").to_string());
    machine.ok(&[&["import", "one.jsonl"], flags].concat());
    assert!(machine.ok(&[&["export"], flags].concat()).contains("#Birds"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_password_or_a_token_is_needed_and_never_shown() {
    let logins = [("user: ada, password: \"hush/word\"", "ada:hush%2Fword"), ("token: hushword", "hushword")];
    for (settings, login) in logins {
        let mut nats = Nats::configured(&format!("authorization {{ {settings} }}"));
        let machine = Installation::sharing(&format!("nats://{login}@{}", nats.hosts()));
        assert_works(&machine, &[]);
        let mut said = machine.ok(&["serve", "--help"]);
        for wrong in [nats.address(), format!("nats://{login}-not@{}", nats.hosts())] {
            let refusal = machine.fails(&["export", "--log", &wrong, "--log-level", "debug"]);
            assert!(refusal.contains("check the credentials"), "{refusal}");
            said += &refusal;
        }
        let server = machine.serve(&["--log-level", "debug"]);
        nats.kill(0);
        nats.start(0);
        let event = post("2", "ada", "").to_string();
        eventually("it logs in again", || (server.send("POST", "/v1/events", &event).status == 200).then_some(()));
        said += &server.stop();
        assert!(!said.contains("hush"), "{said}");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn an_nkey_opens_the_log_with_only_the_documented_permissions() {
    let user = KeyPair::new_user();
    let publish = r#"["tagweave.>", "$O.*.>", "$JS.API.STREAM.>"]"#;
    let permissions = format!(r#"{{ publish: {publish}, subscribe: ["tagweave.*.news", "_INBOX.>"] }}"#);
    let users = format!("[{{ nkey: {}, permissions: {permissions} }}]", user.public_key());
    let nats = Nats::configured(&format!("authorization {{ users: {users} }}"));
    let machine = Installation::sharing(&nats.address());
    machine.write("right.nk", format!("\u{feff}{}\r\n", user.seed().unwrap()));
    machine.write("wrong.nk", KeyPair::new_user().seed().unwrap());
    machine.write("other", "hushword");
    assert_works(&machine, &["--nats-creds", "right.nk"]);
    machine.write("undo.jsonl", json!({"type": "delete_post", "id": "1"}).to_string());
    machine.ok(&["import", "undo.jsonl", "--nats-creds", "right.nk"]);
    machine.ok(&["rebuild", "--nats-creds", "right.nk"]);
    assert!(!nats.holds("#Birds"));
    for (file, cause) in
        [("wrong.nk", "check the credentials"), ("other", "neither"), ("absent", "could not read absent")]
    {
        let refusal = machine.fails(&["export", "--nats-creds", file]);
        assert!(refusal.contains(cause) && !refusal.contains("hush"), "{refusal}");
    }
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut nats: Value) -> String {
    nats["version"] = 2.into();
    let claims = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "name": "test", "nats": nats});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), claims];
    let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
#[ignore = "needs nats-server"]
fn a_creds_file_opens_the_log() {
    let (operator, user) = (KeyPair::new_operator(), KeyPair::new_user());
    let [system, account] = [(); 2].map(|()| KeyPair::new_account());
    let limits = json!({"subs": -1, "conn": -1, "data": -1, "payload": -1, "disk_storage": -1, "streams": -1});
    let nats = Nats::configured(&format!(
        "operator: {}\nsystem_account: {system_key}\nresolver: MEMORY\nresolver_preload {{ {system_key}: {}, {}: {} }}",
        jwt(&operator, &operator, json!({"type": "operator"})),
        jwt(&operator, &system, json!({"type": "account"})),
        account.public_key(),
        jwt(&operator, &account, json!({"type": "account", "limits": limits})),
        system_key = system.public_key(),
    ));
    let token = jwt(&account, &user, json!({"type": "user", "subs": -1, "data": -1, "payload": -1}));
    let block = |name: &str, text: &str| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n\n");
    let machine = Installation::sharing(&nats.address());
    let creds = block("NATS USER JWT", &token) + &block("USER NKEY SEED", &user.seed().unwrap());
    for saved in [format!("\u{feff}{}", creds.trim().replace('\n', "\r\n")), creds] {
        machine.write("user.creds", saved);
        assert_works(&machine, &["--nats-creds", "user.creds"]);
    }
    assert!(machine.fails(&["export"]).contains("check the credentials"));
}

/// Writes `NAME.pem` and `NAME.key`: an authority, or with `signed` a certificate for loopback from `ca.pem`.
fn certify(machine: &Installation, name: &str, signed: bool) {
    let mut openssl = Command::new("openssl");
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    openssl.args(format!("{request} -subj /CN={name} -out {name}.pem -keyout {name}.key").split(' '));
    if signed {
        let leaf = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        openssl.args(leaf.split(' '));
    }
    let Ran { status, err, .. } = Ran::of(openssl.current_dir(machine.path("")));
    assert_eq!(status, 0, "{err}");
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn tls_verifies_both_sides_and_is_never_dropped() {
    let machine = Installation::new();
    for (name, signed) in [("ca", false), ("stranger", false), ("server", true), ("client", true)] {
        certify(&machine, name, signed);
    }
    let [authority, certificate, key] = ["ca.pem", "server.pem", "server.key"].map(|name| machine.path(name));
    let tls =
        format!("cert_file: {certificate:?}, key_file: {key:?}, ca_file: {authority:?}, verify: true, timeout: 60");
    let (secure, plain) = (Nats::configured(&format!("tls {{ {tls} }}")), Nats::alone());
    let [secure, plain] = [&secure, &plain].map(|nats| format!("tls://{}", nats.hosts()));
    let (trust, identity) = (["--nats-ca", "ca.pem"], ["--nats-cert", "client.pem", "--nats-key", "client.key"]);
    assert_works(&machine, &[&["--log", &secure][..], &trust, &identity].concat());

    let distrust = [&["--nats-ca", "stranger.pem"][..], &identity].concat();
    for (address, flags) in [(&secure, &trust[..]), (&secure, &identity), (&secure, &distrust), (&plain, &[])] {
        let refusal = machine.fails(&[&["import", "one.jsonl", "--log", address], flags].concat());
        assert!(refusal.contains("certificates"), "{flags:?}: {refusal}");
    }
}

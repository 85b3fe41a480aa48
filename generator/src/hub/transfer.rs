//! Requests to the hub: what a file is, and its bytes.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::{Hub, is_commit, is_plain_name};
use crate::error::{AtPath, Error, Result};
use crate::hash::file_hash;

/// How long the hub may stay silent.
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: usize = 5;

/// What the hub says of a file.
pub(super) struct Remote {
    pub commit: String,
    /// Names the content. For large files it is their SHA-256.
    pub etag: String,
    pub size: u64,
    url: String,
}

pub(super) struct Client<'a> {
    hub: &'a Hub,
    model: &'a str,
    agent: Agent,
}

fn header<'a>(response: &'a Response<Body>, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| response.headers().get(*name)?.to_str().ok())
}

impl<'a> Client<'a> {
    pub(super) fn new(hub: &'a Hub, model: &'a str) -> Self {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange but builds far faster")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .user_agent(concat!("tagweave/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(PATIENCE))
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE));
        Self { hub, model, agent: config.build().into() }
    }

    fn network(&self, cause: impl ToString) -> Error {
        Error::Network { model: self.model.into(), cause: cause.to_string() }
    }

    pub(super) fn refusal(&self, cause: impl ToString) -> Error {
        Error::Refused { model: self.model.into(), cause: cause.to_string() }
    }

    fn bad_status(&self, status: StatusCode) -> Error {
        let said = format!("the hub answered {status}");
        match status.as_u16() {
            401 | 403 => self.refusal(said + "; check the name, or set HF_TOKEN if it is private"),
            408 | 429 | 500.. => self.network(said),
            _ => self.refusal(said),
        }
    }

    fn send(&self, mut request: RequestBuilder<WithoutBody>) -> Result<Response<Body>> {
        // ureq drops this header when it follows a redirect, so the token reaches only the hub.
        if let Some(token) = &self.hub.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        request.call().map_err(|cause| self.network(format!("{}: {cause}", self.hub.endpoint)))
    }

    /// Describes a file, or gives `None` if the revision has no such file.
    pub(super) fn describe(&self, revision: &str, name: &str) -> Result<Option<Remote>> {
        let (endpoint, revision) = (self.hub.endpoint.trim_end_matches('/'), revision.replace('/', "%2F"));
        let url = format!("{endpoint}/{}/resolve/{revision}/{name}", self.model);
        let head = |url: &str| self.send(self.agent.head(url).config().max_redirects(0).build());
        let mut response = head(&url)?;
        let origin = endpoint.split('/').take(3).collect::<Vec<_>>().join("/");
        // A redirect within the hub leads to the facts. One to its file servers carries them.
        for _ in 0..MAX_REDIRECTS {
            match header(&response, &["location"]).filter(|target| target.starts_with('/')) {
                Some(target) => response = head(&format!("{origin}{target}"))?,
                None => break,
            }
        }
        match response.status() {
            StatusCode::NOT_FOUND => return Ok(None),
            status if status.as_u16() >= 400 => return Err(self.bad_status(status)),
            _ => {}
        }
        let facts = || {
            let commit = header(&response, &["x-repo-commit"]).filter(|it| is_commit(it))?.into();
            let etag = header(&response, &["x-linked-etag", "etag"])?;
            let etag = etag.trim_start_matches("W/").trim_matches('"');
            let size = header(&response, &["x-linked-size", "content-length"])?.parse().ok()?;
            is_plain_name(etag).then(|| Remote { commit, etag: etag.into(), size, url })
        };
        let strange = || self.network(format!("{endpoint} does not answer like a model hub"));
        facts().map(Some).ok_or_else(strange)
    }

    /// Downloads into a file beside `blob`, going on from an earlier try, and gives it that name
    /// only once it is whole. The caller holds the blob's lock.
    pub(super) fn download(&self, remote: &Remote, blob: &Path, bar: &ProgressBar) -> Result<()> {
        let partial = blob.with_added_extension("incomplete");
        let mut file = OpenOptions::new().create(true).write(true).truncate(false).open(&partial).at(&partial)?;
        let mut have = file.metadata().at(&partial)?.len();
        if have < remote.size {
            let mut request = self.agent.get(&remote.url);
            if have > 0 {
                request = request.header("range", format!("bytes={have}-"));
            }
            let response = self.send(request)?;
            match response.status() {
                StatusCode::PARTIAL_CONTENT => {}
                StatusCode::OK => have = 0,
                status => return Err(self.bad_status(status)),
            }
            file.set_len(have).and_then(|()| io::Seek::seek(&mut file, io::SeekFrom::End(0))).at(&partial)?;
            bar.set_position(have);
            let mut body = bar.wrap_read(response.into_body().into_reader().take(remote.size - have));
            let broke = |cause: &dyn std::fmt::Display| self.network(format!("the transfer broke off: {cause}"));
            have += io::copy(&mut body, &mut file).map_err(|cause| broke(&cause))?;
            if have < remote.size {
                return Err(broke(&format!("{have} of {} bytes arrived", remote.size)));
            }
        }
        file.sync_all().at(&partial)?;
        drop(file);
        let has_checksum = remote.etag.len() == 64;
        if have != remote.size || (has_checksum && file_hash(&partial).at(&partial)? != remote.etag) {
            fs::remove_file(&partial).at(&partial)?;
            return Err(self.network("a file arrived damaged: it does not match its checksum"));
        }
        fs::rename(&partial, blob).at(blob)
    }
}

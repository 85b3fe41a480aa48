//! How to reach a log, and the connection made from that.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_nats::{Client, ConnectErrorKind, ConnectOptions};

use super::address::Login;
use super::{Address, OpenError};

/// A server that misses two pings is left for another.
const PING_INTERVAL: Duration = Duration::from_secs(3);

/// nats-server's default `max_payload`, which the largest valid event fits.
pub(super) const MESSAGE_BYTES: usize = 1 << 20;

/// How to reach a log on NATS. Start from [`Options::new`].
#[derive(Clone, Debug)]
pub struct Options {
    /// Where it is.
    pub address: Address,
    /// A `.creds` file, or a file that holds an NKey seed.
    pub credentials: Option<PathBuf>,
    /// The PEM certificates to trust, in place of the system's. Giving them requires TLS.
    pub authority: Option<PathBuf>,
    /// A PEM certificate and its key, for servers that verify their clients. Giving them requires TLS.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// How many servers keep a new log: by default 3 in a cluster, and otherwise 1.
    pub copies: Option<usize>,
    /// How long a lease outlives a holder that has stopped renewing it. Give every replica the same.
    pub lease: Duration,
}

impl Options {
    /// The usual options for this address.
    pub fn new(address: Address) -> Self {
        Self {
            address,
            credentials: None,
            authority: None,
            identity: None,
            copies: None,
            lease: Duration::from_secs(15),
        }
    }

    pub(super) fn unusable(&self, cause: impl Into<String>) -> OpenError {
        OpenError::Unusable { address: self.address.to_string(), cause: cause.into() }
    }

    pub(super) async fn connect(&self) -> Result<Client, OpenError> {
        let options = self.secure(ConnectOptions::new().name("tagweave").no_echo().ping_interval(PING_INTERVAL))?;
        let client = options.connect(&self.address.servers[..]).await.map_err(|cause| {
            let remedy = match cause.kind() {
                ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => "check the credentials",
                _ => "check that nats-server runs there, and the certificates if it uses TLS",
            };
            self.unusable(format!("{cause}; {remedy}"))
        })?;
        let server = client.server_info();
        if !server.jetstream {
            return Err(self.unusable("JetStream is off; start nats-server with --jetstream"));
        }
        if server.max_payload < MESSAGE_BYTES {
            return Err(self.unusable("the server's max_payload is below its default of 1 MB; raise it"));
        }
        Ok(client)
    }

    fn secure(&self, mut options: ConnectOptions) -> Result<ConnectOptions, OpenError> {
        options = match self.address.login.clone() {
            Some(Login::Token(token)) => options.token(token),
            Some(Login::Password(user, password)) => options.user_and_password(user, password),
            None => options,
        };
        if let Some(path) = &self.credentials {
            let text = self.read(path)?;
            let neither = |_| self.unusable(format!("{} is neither a .creds file nor an NKey seed", path.display()));
            options = match text.trim_start_matches('\u{feff}').trim() {
                seed if seed.starts_with("SU") => options.nkey(seed.into()),
                creds => options.credentials(&format!("{creds}\n")).map_err(neither)?,
            };
        }
        // The client reads these at each connection, and its errors do not say which file is missing.
        if let Some(path) = &self.authority {
            self.read(path)?;
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = &self.identity {
            self.read(certificate).and(self.read(key))?;
            options = options.add_client_certificate(certificate.clone(), key.clone()).require_tls(true);
        }
        Ok(options)
    }

    fn read(&self, path: &Path) -> Result<String, OpenError> {
        fs::read_to_string(path).map_err(|cause| self.unusable(format!("could not read {}: {cause}", path.display())))
    }
}

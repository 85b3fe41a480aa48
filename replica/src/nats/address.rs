//! Where a log is: `nats://[USER:PASSWORD@ | TOKEN@]HOST[:PORT][,HOST[:PORT]]…[/NAME]`, or the same with `tls://`.

use std::fmt;
use std::str::FromStr;

use async_nats::ServerAddr;
use percent_encoding::percent_decode_str;

use super::OpenError;

const USUAL_NAME: &str = "default";

/// A name becomes part of file names on the servers.
const MAX_NAME_BYTES: usize = 64;

/// The servers of a log, its name there, and perhaps a login, which is never shown.
#[derive(Clone)]
pub struct Address {
    pub(super) servers: Vec<ServerAddr>,
    pub(super) name: String,
    pub(super) login: Option<Login>,
    shown: String,
}

#[derive(Clone)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(super) enum Login {
    Token(String),
    Password(String, String),
}

impl FromStr for Address {
    type Err = OpenError;

    fn from_str(text: &str) -> Result<Self, OpenError> {
        let fault = OpenError::Address;
        let known = |(scheme, _): &(&str, &str)| ["nats", "tls"].contains(scheme);
        let (scheme, rest) = text.split_once("://").filter(known).ok_or(fault("must start with nats:// or tls://"))?;
        if rest.contains("://") {
            return Err(fault("must have its scheme and login once, before the first host"));
        }
        let (login, rest) = rest.rsplit_once('@').map_or((None, rest), |(login, rest)| (Some(login), rest));
        let (hosts, name) = rest.split_once('/').unwrap_or((rest, ""));
        let name = if name.is_empty() { USUAL_NAME } else { name };
        if name.len() > MAX_NAME_BYTES
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Err(fault("has a name that is not up to 64 letters, digits, `-` and `_`"));
        }
        let server = |host: &str| {
            let parsed = format!("{scheme}://{host}").parse::<ServerAddr>().ok();
            parsed.filter(|_| !host.is_empty() && !host.contains(['?', '#']))
        };
        let servers = hosts.split(',').map(server).collect::<Option<_>>().ok_or(fault("has a bad host or port"))?;
        let shown = format!("{scheme}://{hosts}/{name}");
        Ok(Self { servers, name: name.into(), login: login.map(Login::parse), shown })
    }
}

impl Login {
    fn parse(text: &str) -> Self {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        match text.split_once(':') {
            Some((user, password)) => Self::Password(decoded(user), decoded(password)),
            None => Self::Token(decoded(text)),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.shown)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gives_its_servers_name_and_login_and_shows_no_login() {
        let address: Address = "tls://ada:s%25c/r@t@one,[::1]:4333/prod".parse().unwrap();
        assert_eq!(Vec::from_iter(address.servers.iter().map(ServerAddr::port)), [4222, 4333]);
        assert_eq!(address.login, Some(Login::Password("ada".into(), "s%c/r@t".into())));
        assert_eq!(format!("{address:?}"), "tls://one,[::1]:4333/prod");

        let address: Address = "nats://secret@one".parse().unwrap();
        assert_eq!((&*address.name, address.login), ("default", Some(Login::Token("secret".into()))));
    }

    #[test]
    fn a_bad_address_is_refused_without_being_repeated() {
        for bad in [
            "secret",
            "ws://secret@a",
            "nats://secret@",
            "nats://a:secret",
            "nats://secret@a/b.c",
            "nats://secret@a,nats://b",
        ] {
            assert!(!bad.parse::<Address>().unwrap_err().to_string().contains("secret"), "{bad}");
        }
    }
}

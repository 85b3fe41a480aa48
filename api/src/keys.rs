//! The keys that callers present.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs};

use rand::distr::{Alphanumeric, SampleString};
use subtle::ConstantTimeEq;

/// About 238 bits.
const GENERATED_CHARS: usize = 40;

/// A secret. Its debug form hides it, and it is compared in constant time.
#[derive(Clone)]
pub struct Key(String);

/// The two keys of a service.
#[derive(Clone, Debug)]
pub struct Keys {
    full: Key,
    read: Option<Key>,
}

/// Why a key cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    /// It could not be sent in a header.
    #[error("a key must be one or more visible ASCII characters, with no spaces")]
    Malformed,
    /// The read-only key would open every route.
    #[error("the read-only key is the same as the full key; choose another")]
    Same,
    /// Its file could not be read or written.
    #[error("could not use the key file {path}: {cause}")]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

/// What a route asks of its caller, or what a key allows, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Open,
    Read,
    Full,
}

impl Key {
    /// A new random key.
    pub fn generate() -> Self {
        Self(Alphanumeric.sample_string(&mut rand::rng(), GENERATED_CHARS))
    }

    /// The key in a file, which is made if it is missing. Either way only its owner can read the file afterwards.
    pub fn from_file(path: &Path) -> Result<Self, KeyError> {
        let load = || {
            if !path.try_exists()? {
                Self::generate().write(path)?;
            }
            make_private(path)?;
            fs::read_to_string(path)?.trim().parse().map_err(io::Error::other)
        };
        load().map_err(|cause| KeyError::File { path: path.into(), cause })
    }

    /// The secret itself.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// A temporary file is private from the start, and a crash cannot leave half a key in place.
    fn write(&self, path: &Path) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        writeln!(file, "{}", self.0)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }

    fn is(&self, presented: &[u8]) -> bool {
        self.0.as_bytes().ct_eq(presented).into()
    }
}

#[cfg(unix)]
fn make_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    if fs::metadata(path)?.permissions().mode() & 0o077 != 0 {
        tracing::warn!("other users could read {}; it is private now, but consider a new key", path.display());
        fs::set_permissions(path, fs::Permissions::from_mode(0o600))?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

impl FromStr for Key {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let sendable = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        sendable.then(|| Self(text.to_owned())).ok_or(KeyError::Malformed)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Key(hidden)")
    }
}

impl Keys {
    /// `full` opens every route, and `read` only those that give ranked tags.
    pub fn new(full: Key, read: Option<Key>) -> Result<Self, KeyError> {
        match &read {
            Some(read) if full.is(read.0.as_bytes()) => Err(KeyError::Same),
            _ => Ok(Self { full, read }),
        }
    }

    /// What the value of an `Authorization` header allows.
    pub(crate) fn access(&self, authorization: &[u8]) -> Access {
        let presented = match authorization.split_at_checked("Bearer ".len()) {
            Some((scheme, key)) if scheme.eq_ignore_ascii_case(b"Bearer ") => key.trim_ascii(),
            _ => return Access::Open,
        };
        match (self.full.is(presented), self.read.as_ref().is_some_and(|key| key.is(presented))) {
            (true, _) => Access::Full,
            (_, true) => Access::Read,
            _ => Access::Open,
        }
    }
}

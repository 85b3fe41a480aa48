//! Finds a model's folder, downloading it from the Hugging Face hub if need be.

mod repository;
mod source;
mod transfer;

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use self::repository::Repository;
pub(crate) use self::source::is_plain_name;
pub use self::source::{DEFAULT_MODEL, Source};
use crate::checkpoint::read_json;
use crate::error::{Error, Result};
use crate::files::write_json;

/// The hub and its cache on disk. The default follows the usual `HF_*` variables.
#[derive(Clone)]
pub struct Hub {
    /// The hub's address (`HF_ENDPOINT`).
    pub endpoint: String,
    /// Where downloads are kept (`HF_HUB_CACHE`, or `hub` in `HF_HOME`).
    pub cache: PathBuf,
    /// Never use the network (`HF_HUB_OFFLINE`).
    pub offline: bool,
    /// For private models (`HF_TOKEN`).
    pub token: Option<String>,
    /// A JSON file that records the commit at which each model was first had. The same source
    /// then always means that commit, whatever happens to its branch or to the cache.
    pub pin: Option<PathBuf>,
}

impl std::fmt::Debug for Hub {
    /// Leaves out the token.
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = f.debug_struct("Hub");
        fields.field("endpoint", &self.endpoint).field("cache", &self.cache).finish_non_exhaustive()
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that the variable `name` gives, or else `usual` in the Hugging Face home.
pub(crate) fn home_folder(name: &str, usual: &str) -> PathBuf {
    let path = |name| variable(name).map(PathBuf::from);
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = || path("HF_HOME").unwrap_or_else(|| caches().unwrap_or_default().join("huggingface"));
    path(name).unwrap_or_else(|| home().join(usual))
}

impl Default for Hub {
    fn default() -> Self {
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            cache: home_folder("HF_HUB_CACHE", "hub"),
            offline: variable("HF_HUB_OFFLINE").is_some_and(is_on),
            token: variable("HF_TOKEN"),
            pin: None,
        }
    }
}

fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Hub {
    /// Whether [`Hub::fetch`] has to use the network.
    pub fn needs_download(&self, source: &Source) -> bool {
        let Source::Hub { id, .. } = source else { return false };
        let absent = |revision: String| Repository::new(self, id).cached(&revision).is_none();
        !self.offline && self.pins().is_ok_and(|pins| absent(revision(source, &pins)))
    }

    /// The model's folder. A model that is whole in the cache is used without asking the hub.
    pub fn fetch(&self, source: &Source, progress: bool) -> Result<PathBuf> {
        let repository = match source {
            Source::Folder(folder) => return Ok(folder.clone()),
            Source::Hub { id, .. } => Repository::new(self, id),
        };
        let mut pins = self.pins()?;
        let revision = revision(source, &pins);
        let commit = match repository.cached(&revision) {
            Some(commit) => commit,
            None => repository.download(&revision, progress)?,
        };
        if let Some(path) = &self.pin
            && pins.insert(source.to_string(), commit.clone()).is_none()
        {
            write_json(path, &pins)?;
        }
        Ok(repository.snapshot(&commit))
    }

    fn pins(&self) -> Result<BTreeMap<String, String>> {
        let Some(path) = self.pin.as_ref().filter(|path| path.exists()) else {
            return Ok(BTreeMap::new());
        };
        let pins: BTreeMap<String, String> = read_json(path)?;
        match pins.values().find(|commit| !is_commit(commit)) {
            Some(other) => Err(Error::checkpoint(path, format!("`{other}` is not a commit"))),
            None => Ok(pins),
        }
    }
}

fn revision(source: &Source, pins: &BTreeMap<String, String>) -> String {
    match (pins.get(&source.to_string()), source) {
        (Some(revision), _) | (None, Source::Hub { revision: Some(revision), .. }) => revision.clone(),
        _ => "main".into(),
    }
}

//! One model in the standard Hugging Face cache, which other programs share.
//!
//! Content lies in `blobs/ETAG`, `snapshots/COMMIT/NAME` links to it, and `refs/BRANCH` holds a
//! commit. The weights are linked last, so a snapshot that has them has everything.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::transfer::{Client, Remote};
use super::{Hub, is_commit};
use crate::checkpoint::{
    CONFIG, GENERATION_CONFIG, TOKENIZER, TOKENIZER_EXTRAS, WEIGHTS, WEIGHTS_INDEX, advice_on_missing, weight_files,
};
use crate::error::{AtPath, Result};
use crate::files::write_bytes;
use crate::progress::{Unit, progress_bar};

pub(super) struct Repository<'a> {
    hub: &'a Hub,
    id: &'a str,
    folder: PathBuf,
    locks: PathBuf,
}

impl<'a> Repository<'a> {
    pub(super) fn new(hub: &'a Hub, id: &'a str) -> Self {
        let name = format!("models--{}", id.replace('/', "--"));
        Self { hub, id, folder: hub.cache.join(&name), locks: hub.cache.join(".locks").join(name) }
    }

    pub(super) fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    /// Marks a file that the hub is known not to have.
    fn absence(&self, commit: &str, name: &str) -> PathBuf {
        self.folder.join(".no_exist").join(commit).join(name)
    }

    /// The commit of `revision`, if all that loading it needs is on disk.
    pub(super) fn cached(&self, revision: &str) -> Option<String> {
        let named = || fs::read_to_string(self.folder.join("refs").join(revision)).ok();
        let commit = if is_commit(revision) { revision.into() } else { named()?.trim().to_owned() };
        let snapshot = self.snapshot(&commit);
        let has = |name: &str| snapshot.join(name).is_file();
        // Another program may have fetched the weights without the settings, which change the tags.
        let settled = has(GENERATION_CONFIG) || self.absence(&commit, GENERATION_CONFIG).exists() || self.hub.offline;
        let weights = weight_files(&snapshot).ok()?.iter().all(|name| has(name));
        (settled && weights && has(CONFIG) && has(TOKENIZER)).then_some(commit)
    }

    /// Downloads what is missing of `revision`, and gives its commit.
    pub(super) fn download(&self, revision: &str, progress: bool) -> Result<String> {
        let client = Client::new(self.hub, self.id);
        if self.hub.offline {
            return Err(client.refusal("it is not in the cache, and HF_HUB_OFFLINE is set"));
        }
        let unknown = || client.refusal(format!("the hub has no such model at `{revision}`"));
        let commit = client.describe(revision, CONFIG)?.ok_or_else(unknown)?.commit;
        let snapshot = self.snapshot(&commit);
        let fetch = |name: &str| -> Result<bool> {
            if snapshot.join(name).is_file() {
                return Ok(true);
            }
            match client.describe(&commit, name)? {
                Some(remote) => self.add(&client, &remote, &snapshot, name, progress).map(|()| true),
                None => write_bytes(&self.absence(&commit, name), "").map(|()| false),
            }
        };
        let require = |name: &str| match fetch(name)? {
            true => Ok(()),
            false => Err(client.refusal(advice_on_missing(name))),
        };
        require(CONFIG)?;
        require(TOKENIZER)?;
        for name in [GENERATION_CONFIG].iter().chain(&TOKENIZER_EXTRAS) {
            fetch(name)?;
        }
        if !fetch(WEIGHTS)? {
            fetch(WEIGHTS_INDEX)?;
            weight_files(&snapshot)?.iter().try_for_each(|name| require(name))?;
        }
        if !is_commit(revision) {
            write_bytes(&self.folder.join("refs").join(revision), &commit)?;
        }
        Ok(commit)
    }

    fn add(&self, client: &Client, remote: &Remote, snapshot: &Path, name: &str, progress: bool) -> Result<()> {
        let blobs = self.folder.join("blobs");
        for folder in [&blobs, &self.locks, snapshot] {
            fs::create_dir_all(folder).at(folder)?;
        }
        let path = self.locks.join(format!("{}.lock", remote.etag));
        let lock = File::create(&path).at(&path)?;
        lock.lock().at(&path)?;
        let (blob, entry) = (blobs.join(&remote.etag), snapshot.join(name));
        if !blob.is_file() {
            tracing::info!("downloading {name} of {} ({} bytes)", self.id, remote.size);
            client.download(remote, &blob, &progress_bar(progress, name, remote.size, Unit::Bytes))?;
        }
        match link(&remote.etag, &entry) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            linked => linked.at(&entry),
        }
    }
}

fn link(etag: &str, entry: &Path) -> io::Result<()> {
    let blob = Path::new("../../blobs").join(etag);
    #[cfg(unix)]
    return std::os::unix::fs::symlink(blob, entry);
    // Symbolic links need privileges on Windows.
    #[cfg(not(unix))]
    return fs::hard_link(entry.with_file_name(blob), entry);
}

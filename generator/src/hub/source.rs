//! Where a model comes from.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::Error;

/// The model that is used unless another is named.
pub const DEFAULT_MODEL: &str = "thealper2/mt5-small-hashtag-generation";

/// Where a model comes from.
///
/// Text names a folder if that folder exists, or if it starts with `.` or `/`. Otherwise it must be
/// a hub `id[@revision]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A model on the Hugging Face hub.
    Hub {
        /// Such as `google/flan-t5-small`.
        id: String,
        /// A branch, tag or commit. Without one, `main` is used.
        revision: Option<String>,
    },
    /// A folder as `transformers` saves one.
    Folder(PathBuf),
}

impl Default for Source {
    fn default() -> Self {
        Self::Hub { id: DEFAULT_MODEL.into(), revision: None }
    }
}

/// Whether `name` is safe both as a file name and as a part of a URL.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let path = Path::new(text);
        if path.is_dir() || path.has_root() || text.starts_with('.') {
            return Ok(Self::Folder(path.to_owned()));
        }
        let (id, revision) = text.split_once('@').map_or((text, None), |(id, at)| (id, Some(at)));
        let plain = |name: &str| name.split('/').all(is_plain_name);
        if plain(id) && id.matches('/').count() <= 1 && revision.is_none_or(plain) {
            return Ok(Self::Hub { id: id.into(), revision: revision.map(Into::into) });
        }
        Err(Error::Input(format!(
            "`{text}` is neither a folder nor a Hugging Face model such as owner/name[@revision]"
        )))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hub { id, revision: None } => write!(f, "{id}"),
            Self::Hub { id, revision: Some(revision) } => write!(f, "{id}@{revision}"),
            Self::Folder(path) => write!(f, "{}", path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_folders_and_nonsense_are_told_apart() {
        let hub = Source::Hub { id: "a/b.c".into(), revision: Some("refs/pr/1".into()) };
        assert_eq!("a/b.c@refs/pr/1".parse::<Source>().unwrap(), hub);
        assert_eq!(DEFAULT_MODEL.parse::<Source>().unwrap(), Source::default());
        for folder in ["src", "./absent", "/absent/model"] {
            assert_eq!(folder.parse::<Source>().unwrap(), Source::Folder(folder.into()));
        }
        for text in ["", "a/b/c", "a b", "a/b@", "a/b@../c", "a/..x", "https://example.org/a"] {
            assert!(text.parse::<Source>().is_err(), "{text}");
        }
    }
}

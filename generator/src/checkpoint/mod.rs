//! A model's folder as `transformers` saves it, checked before anything is computed.

mod config;
mod search;
mod tensors;

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Map;

pub(crate) use self::config::{Config, FeedForward};
pub(crate) use self::search::{Search, Stopping};
pub(crate) use self::tensors::{Stored, Tensors, WEIGHTS, WEIGHTS_INDEX, weight_files};
use crate::error::{AtPath, Error, Result};
use crate::prompt::Vocabulary;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const GENERATION_CONFIG: &str = "generation_config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
/// Files that only `transformers` reads. A fine-tuned model passes them on from its base.
pub(crate) const TOKENIZER_EXTRAS: [&str; 2] = ["tokenizer_config.json", "special_tokens_map.json"];

/// An open checkpoint. The weights stay on disk until they are asked for.
pub(crate) struct Checkpoint {
    pub folder: PathBuf,
    pub config: Config,
    pub search: Search,
    pub tensors: Tensors,
}

impl Checkpoint {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            return Err(Error::checkpoint(folder, "there is no such model folder"));
        }
        let path = required(folder, CONFIG)?;
        let model = read_json(&path)?;
        let config = Config::parse(&model).map_err(|cause| Error::checkpoint(&path, cause))?;
        let path = folder.join(GENERATION_CONFIG);
        let settings = if path.exists() { read_json(&path)? } else { Map::new() };
        let search =
            Search::parse(settings, &model, config.vocab_size).map_err(|cause| Error::checkpoint(&path, cause))?;
        required(folder, TOKENIZER)?;
        Ok(Self { folder: folder.to_owned(), config, search, tensors: Tensors::open(folder)? })
    }

    pub(crate) fn vocabulary(&self) -> Result<Vocabulary> {
        Vocabulary::open(&self.folder.join(TOKENIZER), self.config.vocab_size)
    }
}

/// What to do about a checkpoint that lacks the file `name`.
pub(crate) fn advice_on_missing(name: &str) -> String {
    let advice = match name {
        WEIGHTS => "only safetensors are loaded; `save_pretrained` in transformers writes them",
        TOKENIZER => "`AutoTokenizer.save_pretrained` in transformers writes it",
        _ => "the checkpoint is incomplete",
    };
    format!("there is no {name} ({advice})")
}

fn required(folder: &Path, name: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    if path.is_file() { Ok(path) } else { Err(Error::checkpoint(folder, advice_on_missing(name))) }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&fs::read(path).at(path)?)
        .map_err(|cause| Error::checkpoint(path, format!("the JSON is damaged: {cause}")))
}

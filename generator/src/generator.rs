//! A loaded model, and the choices made in loading it.

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::str::FromStr;

use parking_lot::Mutex;
use rayon::ThreadPool;
use serde::{Deserialize, Serialize};

use crate::beam::Hypothesis;
use crate::checkpoint::{Checkpoint, Search};
use crate::error::{Error, Result};
use crate::hub::{Hub, Source, home_folder};
use crate::infer::{Float, Model};
use crate::int8::Int8;
use crate::progress::{Unit, progress_bar};
use crate::prompt::{Vocabulary, parse_tags};
use crate::threads::thread_pool;

/// Posts that are decoded together. Their beams share each reading of the weights.
pub(crate) const BATCH: usize = 8;

/// Threads beyond this wait on memory, and are better left to the rest of the program.
const USEFUL_THREADS: usize = 4;

/// The arithmetic that a model runs in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Precision {
    /// Writes the same tokens as `transformers`.
    F32,
    /// Many times faster and smaller, and nearly always writes the same tags.
    #[default]
    Int8,
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "f32" => Ok(Self::F32),
            "int8" => Ok(Self::Int8),
            _ => Err(Error::Input(format!("the precision is `{text}`, not f32 or int8"))),
        }
    }
}

/// How to load a model.
#[derive(Debug, Clone)]
pub struct Options {
    /// The arithmetic.
    pub precision: Precision,
    /// How many threads compute. By default there is one for each core, up to four.
    pub threads: Option<NonZeroUsize>,
    /// Where models are downloaded from and to.
    pub hub: Hub,
    /// Where quantised weights are kept between runs. By default that is `tagweave` in the Hugging
    /// Face assets cache (`HF_ASSETS_CACHE`, or `assets` in `HF_HOME`).
    pub quantised_cache: Option<PathBuf>,
    /// Whether to draw progress bars, if standard error is a terminal.
    pub progress: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            precision: Precision::default(),
            threads: None,
            hub: Hub::default(),
            quantised_cache: Some(home_folder("HF_ASSETS_CACHE", "assets").join("tagweave")),
            progress: false,
        }
    }
}

/// What the model wrote for one post.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// The distinct tags in the order written, without `#`, parsed as the model card does.
    pub tags: Vec<String>,
    /// The tokens, starting with the decoder's start token.
    pub output_ids: Vec<u32>,
    /// The mean log-probability of the generated tokens, under the usual length penalty of 1.
    pub score: f32,
}

/// A loaded model. Calls from several threads take turns; [`crate::Service`] batches them.
pub struct Generator {
    vocabulary: Vocabulary,
    search: Search,
    model: Mutex<Box<dyn Model>>,
    pool: ThreadPool,
}

impl Generator {
    /// Loads a model, downloading it first if it is not on disk.
    pub fn load(source: &Source, options: &Options) -> Result<Self> {
        let checkpoint = Checkpoint::open(&options.hub.fetch(source, options.progress)?)?;
        let pool = thread_pool(options.threads, USEFUL_THREADS)?;
        // An encoder layer has up to 7 matrices and a decoder layer 11, and then comes the output.
        let matrices = 7 * checkpoint.config.num_layers + 11 * checkpoint.config.decoder_layers() + 1;
        let bar = progress_bar(options.progress, "loading", matrices as u64, Unit::Items);
        let load = || -> Result<Box<dyn Model>> {
            let cache = options.quantised_cache.as_deref();
            Ok(match options.precision {
                Precision::F32 => Box::new(Float::load(&checkpoint, &bar)?),
                Precision::Int8 => Box::new(Int8::load(&checkpoint, cache, &bar)?),
            })
        };
        let (vocabulary, model) = pool.join(|| checkpoint.vocabulary(), load);
        let (vocabulary, model) = (vocabulary?, Mutex::new(model?));
        Ok(Self { vocabulary, search: checkpoint.search, model, pool })
    }

    /// The tokens that the model reads for a post: the card's prompt around the cleaned text.
    pub fn input_ids(&self, text: &str) -> Result<Vec<u32>> {
        self.vocabulary.prompt(text)
    }

    /// Writes tags for each of `texts`.
    pub fn generate(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Generation>> {
        let mut generations = Vec::with_capacity(texts.len());
        for batch in texts.chunks(BATCH) {
            let prompts = batch.iter().map(|text| self.input_ids(text.as_ref()));
            let prompts = prompts.collect::<Result<Vec<_>>>()?;
            for best in self.search(&prompts)? {
                let tags = parse_tags(&self.vocabulary.decode(&best.tokens)?);
                generations.push(Generation { tags, output_ids: best.tokens, score: best.score });
            }
        }
        Ok(generations)
    }

    fn search(&self, prompts: &[Vec<u32>]) -> Result<Vec<Hypothesis>> {
        let search = || {
            let model = &mut **self.model.lock();
            self.pool.install(|| model.search(prompts, &self.search))
        };
        if rayon::current_thread_index().is_none() {
            return search();
        }
        // A rayon thread runs other jobs while it waits, and one of them might want this lock.
        std::thread::scope(|scope| scope.spawn(search).join()).unwrap_or_else(|panic| resume_unwind(panic))
    }
}

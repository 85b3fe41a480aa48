//! The flags that choose the model and the generator, and an engine opened by them.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::builder::FalseyValueParser;
use tagweave::Settings;
use tagweave::engine::Engine;
use tagweave::generator::{Hub, Limits, Mt5, Options, Precision, Source, State};
use tagweave::replica::Replica;
use tagweave::storage::Log;
use tagweave_generator::DEFAULT_MODEL;

use super::data::Data;
use super::flags::up_to;
use super::print::working;

const HEADING: &str = "The model";

/// In a data folder, the commit at which each generator was first had.
const PIN: &str = "generator.json";

/// Beyond this LDA's tables take gigabytes.
const MAX_TOPICS: usize = 1_000;

#[derive(clap::Args)]
pub struct Model {
    /// mT5: a Hugging Face id[@revision], a folder, or none
    #[arg(long, env = "TAGWEAVE_GENERATOR", value_name = "MODEL", default_value = DEFAULT_MODEL)]
    #[arg(value_parser = generator, help_heading = HEADING)]
    generator: Choice,

    /// mT5's arithmetic
    #[arg(long, env = "TAGWEAVE_PRECISION", value_name = "f32|int8", default_value = "int8", help_heading = HEADING)]
    precision: Precision,

    /// How many periods the history is cut into
    #[arg(long, env = "TAGWEAVE_PERIODS", value_name = "N", default_value_t = Settings::default().periods)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..), help_heading = HEADING)]
    periods: u8,

    /// How many topics are fitted
    #[arg(long, env = "TAGWEAVE_TOPICS", value_name = "N", default_value_t = Settings::default().topics)]
    #[arg(value_parser = up_to(MAX_TOPICS), help_heading = HEADING)]
    topics: usize,

    /// Seeds every random choice
    #[arg(long, env = "TAGWEAVE_SEED", value_name = "N", default_value_t = Settings::default().seed)]
    #[arg(help_heading = HEADING)]
    seed: u64,

    /// Use the shipped rankers, and train none on this history
    #[arg(long, env = "TAGWEAVE_NO_TRAIN", value_parser = FalseyValueParser::new(), help_heading = HEADING)]
    no_train: bool,
}

#[derive(Clone)]
struct Choice(Option<Source>);

fn generator(text: &str) -> tagweave_generator::Result<Choice> {
    (text != "none").then(|| text.parse()).transpose().map(Choice)
}

/// What to do about a generator that is not on disk.
#[derive(Clone, Copy, PartialEq)]
pub enum Download {
    /// Wait for it, with a progress bar.
    Wait,
    /// Answer without it meanwhile.
    Background,
    /// Do without it.
    Never,
}

impl Model {
    pub fn settings(&self) -> Settings {
        Settings { periods: self.periods, topics: self.topics, seed: self.seed, train: !self.no_train, retain: None }
    }

    /// Starts the generator, if there is to be one. Without a `deadline` every list waits for it.
    pub fn start_generator(
        &self,
        data: Option<&Path>,
        download: Download,
        deadline: Option<Duration>,
    ) -> Option<Arc<Mt5>> {
        let hub = Hub { pin: data.map(|folder| folder.join(PIN)), ..Hub::default() };
        let source =
            self.generator.0.clone().filter(|source| download != Download::Never || !hub.needs_download(source))?;
        let usual = Options::default();
        let threads = NonZeroUsize::new(rayon::current_num_threads()).filter(|&threads| is_bounded(threads));
        let options =
            Options { precision: self.precision, threads, hub, progress: download == Download::Wait, ..usual };
        Some(Mt5::start(source, options, Limits { deadline, ..Limits::default() }))
    }

    /// Whether a generator was asked for.
    pub fn wants_generator(&self) -> bool {
        self.generator.0.is_some()
    }

    /// The engine, with a model that is up to date. A shared log's model is left as it is, since replicas serve it.
    pub fn open(&self, data: &Data, download: Download) -> Result<Arc<Engine>> {
        let replica = self.open_as_it_is(data, self.settings(), download)?;
        let wanted =
            |engine: &Engine| if data.is_shared() { engine.status().model.is_none() } else { engine.needs_rebuild() };
        replica.build_if(wanted, |engine| working("Building the model", || engine.rebuild(None)))?;
        Ok(Arc::clone(replica.engine()))
    }

    pub fn open_as_it_is(&self, data: &Data, settings: Settings, download: Download) -> Result<Replica> {
        let store = data.open()?;
        let engine = load(store.log(), settings, self.start_generator(data.folder(), download, None), download)?;
        store.join(engine)
    }

    /// Whether the generator comes from the hub at whichever revision is newest.
    pub fn is_unpinned(&self) -> bool {
        matches!(self.generator.0, Some(Source::Hub { revision: None, .. }))
    }
}

/// Whether `--threads` is below the number of cores. If not, the generator knows best how many are of use to it.
fn is_bounded(threads: NonZeroUsize) -> bool {
    std::thread::available_parallelism().is_ok_and(|cores| threads < cores)
}

/// Opens the engine while the generator loads, then waits for that. One that fails is logged, and lists say so.
pub fn load(log: Arc<dyn Log>, settings: Settings, generator: Option<Arc<Mt5>>, download: Download) -> Result<Engine> {
    let engine = Engine::open(log, settings)?;
    let Some(generator) = generator else { return Ok(engine) };
    if generator.service().status().state == State::Downloading {
        tracing::info!("downloading {}; `--generator none` does without it", generator.source());
        if download != Download::Wait {
            return Ok(engine.with_generator(generator));
        }
    }
    generator.service().wait_until_ready().ok();
    Ok(engine.with_generator(generator))
}

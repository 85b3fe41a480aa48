//! `tagweave demo`

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::Result;
use clap::builder::FalseyValueParser;
use tagweave::Query;
use tagweave::engine::Engine;
use tagweave::http::{Clock, Key, Keys, Options, Service};
use tagweave::storage::MemoryLog;
use tagweave_eval::{Evaluation, Simulation, evaluate};

use super::serve::{USUAL_ADDRESS, listen, options, usual_deadline};
use crate::cli::model::{Download, Model, load};
use crate::cli::print::{self, working};

const EXAMPLES: &str = "\
Examples:
  tagweave demo
  tagweave demo --no-serve --generator none";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the list and the table, and stop
    #[arg(long, env = "TAGWEAVE_NO_SERVE", value_parser = FalseyValueParser::new())]
    no_serve: bool,
    /// The page's address and port [default: 127.0.0.1:8080, or any free port]
    #[arg(long, env = "TAGWEAVE_LISTEN", value_name = "ADDR")]
    listen: Option<String>,
    #[command(flatten)]
    model: Model,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let listener = match &self.listen {
            _ if self.no_serve => None,
            Some(address) => Some(listen(address)?),
            None => Some(listen(USUAL_ADDRESS).or_else(|_| listen("127.0.0.1:0"))?),
        };
        // A download would be cut short when the demo ends.
        let download = if self.no_serve { Download::Never } else { Download::Background };
        let generator = self.model.start_generator(None, download, usual_deadline());
        if generator.is_none() && self.model.wants_generator() {
            tracing::info!("mT5 is not downloaded yet, so the list is from the other sources");
        }
        let engine =
            Arc::new(load(Arc::new(MemoryLog::default()), self.model.settings(), generator.clone(), download)?);
        self.show(&engine)?;

        let Some(listener) = listener else { return Ok(()) };
        // Always a key of its own, since it is printed.
        let key = Key::generate();
        let address = format!("http://{}/#key={}", listener.local_addr()?, key.reveal());
        writeln!(io::stdout(), "\nOpen {address}\nNothing is kept. Ctrl-C stops it.")?;
        let service = Service::new(Options {
            clock: Clock::Events,
            simulated: true,
            ..options(Keys::new(key, None)?, generator)
        });
        service.start(Arc::clone(&engine))?;
        service.serve(listener, || Ok(engine))
    }

    fn show(&self, engine: &Engine) -> Result<()> {
        let (simulation, user, mut out) = (Simulation::demo(), Simulation::user(0), io::stdout());
        let status = working("Simulating a community and building its model", || {
            engine.ingest(simulation.events().collect(), simulation.end)?;
            engine.rebuild(None)
        })?;
        let (users, posts) = (simulation.users, status.posts);
        let communities = status.model.map_or(0, |model| model.communities);
        writeln!(out, "A simulated network of {users} users and {posts} posts, with {communities} communities found.")?;
        writeln!(out, "\nNew tags for {user}\n")?;
        print::tags(&engine.recommend(&user, None, &Query::default())?, false)?;

        let report = working("Measuring recall", || evaluate(simulation.events(), &Evaluation::quick()))?;
        writeln!(out, "\nRecall on held-out posts. They are simulated, so this shows the wiring, not the quality.\n")?;
        Ok(writeln!(out, "{}", report.recall_table().to_string().trim_end())?)
    }
}

//! Feeds a history to an engine, never further than the moment that is asked about.

use std::iter::Peekable;
use std::sync::Arc;
use std::vec::IntoIter;

use tagweave_engine::{Engine, Method, Query, Settings, TagWriter};
use tagweave_events::Event;

use crate::corpus::{ARRIVAL, BATCH, Corpus, all_accepted};
use crate::error::{Error, Result};
use crate::evaluation::{Evaluation, Protocol};
use crate::protocol::Moment;
use crate::ranking::DEEPEST;
use crate::ranking::questions::Question;

/// A generator with no deadline, so that no score depends on how busy the machine is.
struct Patient(Arc<dyn TagWriter>);

impl TagWriter for Patient {
    fn write(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
        self.0.write_patiently(texts)
    }
}

pub struct Replay {
    pub engine: Engine,
    coming: Peekable<IntoIter<Event>>,
    posts: usize,
}

impl Replay {
    /// `events` must be those that the corpus was made of.
    pub fn new(events: Vec<Event>, evaluation: &Evaluation) -> Self {
        // The engine then cuts what it is given into the very periods that the protocol does.
        let periods = evaluation.settings.periods - u8::from(evaluation.protocol != Protocol::Weekly);
        let mut engine = Engine::in_memory(Settings { periods, ..evaluation.settings.clone() });
        if let Some(generator) = &evaluation.generator {
            engine = engine.with_generator(Arc::new(Patient(Arc::clone(generator))));
        }
        Self { engine, coming: events.into_iter().peekable(), posts: 0 }
    }

    /// Gives the engine all that came before `moment`.
    pub fn advance(&mut self, moment: Moment) -> Result<()> {
        loop {
            let due = std::iter::from_fn(|| {
                let event = self.coming.next_if(|event| match event {
                    _ if self.posts < moment.posts => true,
                    Event::Post(_) => false,
                    other => other.time() < Some(moment.time),
                })?;
                self.posts += usize::from(matches!(event, Event::Post(_)));
                Some(event)
            });
            let batch: Vec<Event> = due.take(BATCH).collect();
            if batch.is_empty() {
                return Ok(());
            }
            all_accepted(self.engine.ingest(batch, ARRIVAL)?)?;
        }
    }

    /// The engine's list for a question whose moment it has reached.
    pub fn ask(&self, corpus: &Corpus, question: &Question, method: Method) -> Result<Vec<String>> {
        let query = Query { limit: DEEPEST, at: Some(question.moment.time), method, ..Query::default() };
        let user = corpus.user(question.user);
        let list = match &question.draft {
            Some((_, draft)) => self.engine.suggest(Some(user), draft, &query)?,
            None => self.engine.recommend(user, None, &query)?,
        };
        if !list.skipped.is_empty() {
            return Err(Error::Generator);
        }
        Ok(list.tags.into_iter().map(|ranked| ranked.tag).collect())
    }
}

//! Feeds a history to an engine, never further than the moment that is asked about.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::sync::Arc;
use std::vec::IntoIter;

use rayon::prelude::*;
use tagweave_engine::{Engine, Method, Query, Settings, TagWriter};
use tagweave_events::Event;

use crate::corpus::Corpus;
use crate::error::{Error, Result};
use crate::evaluation::{Evaluation, Protocol, Task};
use crate::forecast::HourTable;
use crate::protocol::{Folds, Moment};
use crate::ranking::questions::Question;
use crate::ranking::{DEEPEST, Sheet};
use crate::sieve::{ARRIVAL, BATCH, all_accepted};

/// A generator with no deadline, so that no score depends on how busy the machine is.
struct Patient(Arc<dyn TagWriter>);

impl TagWriter for Patient {
    fn write(&self, texts: &[&str]) -> Option<Vec<Vec<String>>> {
        self.0.write_patiently(texts)
    }
}

/// What is done at a moment, in the order in which it is done.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stop {
    Rebuild,
    Ask { sheet: usize },
    Hour,
}

/// For one sheet, each method's list for each question, as the engine spells it.
pub type Lists = Vec<Vec<Vec<String>>>;

pub struct Replay<'a> {
    pub engine: Engine,
    evaluation: &'a Evaluation,
    coming: Peekable<IntoIter<Event>>,
    posts: usize,
}

impl<'a> Replay<'a> {
    /// `events` must be those that the corpus was made of.
    pub fn new(events: Vec<Event>, evaluation: &'a Evaluation) -> Self {
        // The engine then cuts what it is given into the very periods that the protocol does.
        let periods = evaluation.settings.periods - u8::from(evaluation.protocol != Protocol::Weekly);
        let mut engine = Engine::in_memory(Settings { periods, ..evaluation.settings.clone() });
        if let Some(generator) = &evaluation.generator {
            engine = engine.with_generator(Arc::new(Patient(Arc::clone(generator))));
        }
        Self { engine, evaluation, coming: events.into_iter().peekable(), posts: 0 }
    }

    /// Asks each question at its moment, and fills the table of hours if there is one.
    pub fn run(
        &mut self,
        corpus: &Corpus,
        folds: Folds,
        sheets: &[Sheet],
        mut hours: Option<&mut HourTable>,
    ) -> Result<Vec<Lists>> {
        let methods = &self.evaluation.methods;
        let needs_rankers = hours.is_some() || methods.contains(&Method::Learned);
        let mut answers = vec![vec![Vec::new(); methods.len()]; sheets.len()];
        for (moment, stop) in self.stops(corpus, folds, sheets, hours.is_some()) {
            self.advance(moment)?;
            match stop {
                Stop::Rebuild => {
                    tracing::info!("building the model for {} from {} posts", moment.time, moment.posts);
                    let build = if needs_rankers { Engine::rebuild } else { Engine::refresh };
                    build(&self.engine, Some(moment.time))?;
                }
                Stop::Ask { sheet } => {
                    let questions = &sheets[sheet].questions;
                    let end = questions.partition_point(|question| question.moment <= moment);
                    for (&method, lists) in methods.iter().zip(&mut answers[sheet]) {
                        let due = questions[lists.len()..end].par_iter().map(|due| self.ask(corpus, due, method));
                        lists.extend(due.collect::<Result<Vec<_>>>()?);
                    }
                }
                Stop::Hour => hours.iter_mut().try_for_each(|hours| hours.record(&self.engine, moment.time))?,
            }
        }
        Ok(answers)
    }

    fn stops(&self, corpus: &Corpus, folds: Folds, sheets: &[Sheet], hourly: bool) -> BTreeSet<(Moment, Stop)> {
        let mut stops = BTreeSet::new();
        if !self.evaluation.methods.is_empty() {
            for (sheet, Sheet { questions, .. }) in sheets.iter().enumerate() {
                stops.extend(questions.iter().map(|question| (question.moment, Stop::Ask { sheet })));
            }
        }
        if hourly {
            let (most, seed) = (self.evaluation.most_questions(Task::Forecast), self.evaluation.settings.seed);
            let hours = HourTable::hours(corpus, folds, most, seed).into_iter().flatten();
            stops.extend(hours.map(|hour| (Moment::at(hour, corpus), Stop::Hour)));
        }
        if !stops.is_empty() {
            stops.extend(folds.cuts().map(|cut| (Moment::at(cut, corpus), Stop::Rebuild)));
        }
        stops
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
    fn ask(&self, corpus: &Corpus, question: &Question, method: Method) -> Result<Vec<String>> {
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

//! Indexes the public posts in order, stopping to ask the questions that the later ones answer.
//!
//! An example's features come from the same code as a live request's, on a state that holds nothing later than
//! the question. The same goes for its topics and communities, which are fitted along the way.

use tagweave_storage::Log;

use super::lesson::Student;
use super::pass::Pass;
use super::plan::{About, Plan, Stop};
use super::trainee::Trainee;
use super::trust::Trial;
use super::{Lessons, Rankers, Task};
use crate::clock::{Moment, WEEK, time};
use crate::error::Result;
use crate::ids::Id;
use crate::model::Society;
use crate::settings::Settings;
use crate::state::State;
use crate::texts::read_texts;
use crate::writer::TagWriter;

/// Topics and communities are fitted afresh after this long.
const REFIT: u32 = 13 * WEEK;

/// A replay's setting.
pub struct Replay<'a> {
    /// It must be compacted and unindexed, and ends with every public post indexed.
    pub state: &'a mut State,
    pub log: &'a dyn Log,
    pub settings: &'a Settings,
    pub plan: Plan,
    pub now: Moment,
}

impl Replay<'_> {
    /// Keeps every example.
    pub fn lessons(self) -> Result<Lessons> {
        let mut lessons = Lessons::default();
        self.teach(&mut lessons.0)?;
        Ok(lessons)
    }

    /// Trains and checks the installation's rankers.
    pub fn rankers(self, generator: Option<&dyn TagWriter>) -> Result<Rankers> {
        let mut trainees = Task::ALL.map(|task| Trainee::new(task, self.settings.seed));
        let mut trials = self.teach(&mut trainees)?.into_iter();
        Ok(Rankers(trainees.map(|trainee| trainee.graduate(generator, &trials.next().unwrap_or_default()))))
    }

    /// `students` are in the order of [`Task::ALL`], and so are the trials returned.
    fn teach<S: Student>(self, students: &mut [S; 3]) -> Result<[Vec<Trial>; 3]> {
        let Self { state, log, settings, plan, now } = self;
        let mut pass = Pass::new(state, log, plan, students);
        let times = || pass.public(0, Moment::MAX).map(|(_, card)| card.time);
        let span = times().next().zip(times().next_back());
        let stops = span.map(|span| plan.stops(span, now, |from, to| pass.drafts(from, to))).unwrap_or_default();
        let drafts =
            stops.iter().filter_map(|stop| if let About::Draft(post) = stop.about { Some(post) } else { None });
        let texts =
            read_texts(log, drafts.filter_map(|post| Some((post, pass.state.ledger.whereabouts(post)?))).collect())?;
        let mut fitted: Option<Moment> = None;
        for (count, Stop { at, held_out, about }) in stops.into_iter().enumerate() {
            let ledger = &pass.state.ledger;
            let posts = if let About::Draft(post) = about { post.index() } else { ledger.posts_before(at) };
            if fitted.is_none_or(|fitted| at >= fitted + REFIT) {
                pass.model.society = Society::fit(ledger, posts, time(at), settings, |_| None);
                fitted = Some(at);
            }
            pass.index_before(posts);
            let seed = settings.seed ^ (count as u64) << 32;
            match about {
                About::Users(users) => pass.ask_users(at, users, held_out, seed),
                About::Tags(rows) => pass.ask_tags(at, rows, held_out, seed),
                About::Draft(post) => pass.ask_draft(post, texts.get(&post).map_or("", String::as_str), held_out, seed),
            }?;
        }
        pass.index_before(pass.state.ledger.cards().len());
        Ok(pass.trials)
    }
}

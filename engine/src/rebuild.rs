//! Builds a fresh state and model from the surviving events, beside the ones that are serving, and swaps them in.

use std::time::Duration;

use tagweave_events::Time;

use crate::clock::{Moment, time};
use crate::engine::{Engine, World};
use crate::error::Result;
use crate::index::Change;
use crate::learn::{Lessons, Plan, Rankers, replay};
use crate::ledger::{Fate, Ledger};
use crate::model::{Model, Shortlist, Society};
use crate::names::Names;
use crate::reply::Status;
use crate::snapshot;
use crate::state::State;

/// For discovery and for drafts, the held-out questions that mT5 is tried on in a rebuild.
const TRIALS: [usize; 2] = [30, 120];

/// Below this many posts a rebuild is quick enough to be worth any change. Above, a twentieth must be new.
const SMALL: u64 = 20_000;

/// What a rebuild starts from.
struct Start {
    ledger: Ledger,
    now: Moment,
    /// The users of the last model, and the community of each.
    members: Names<crate::ids::UserId>,
    communities: Vec<Option<u32>>,
    rankers: Rankers,
}

impl Engine {
    /// Whether there is no model for these settings, something is waiting to be erased, or much has changed.
    pub fn needs_rebuild(&self) -> bool {
        let World { state, model, changes } = &*self.world.read();
        let posts = u64::from(state.index.posts);
        model.built.as_ref().is_none_or(|(_, settings)| *settings != self.settings)
            || state.ledger.needs_erasing
            || *changes > if posts < SMALL { 0 } else { posts / 20 }
    }

    /// Rebuilds the model for `at`, or for the newest public post if that is later, and erases from the log what has
    /// been deleted or has expired. Reads and writes go on meanwhile. On an error the old model goes on serving.
    pub fn rebuild(&self, at: Option<Time>) -> Result<Status> {
        self.build(at, self.settings.train)
    }

    /// A quicker rebuild that keeps the present rankers, for a first answer while a full one is still to come.
    pub fn refresh(&self, at: Option<Time>) -> Result<Status> {
        self.build(at, false)
    }

    /// Replays the history into examples, as a rebuild does for training. The model is left as it is.
    pub fn lessons(&self, plan: Plan, at: Option<Time>) -> Result<Lessons> {
        let Start { ledger, now, .. } = self.start(at);
        replay(&mut State::unindexed(ledger), &*self.log, &self.settings, plan, now)
    }

    fn start(&self, at: Option<Time>) -> Start {
        let (intake, world) = (self.intake.lock(), self.world.read());
        let (ledger, now) = (world.state.ledger.clone(), world.state.now(at));
        let (users, rankers) = (world.model.society.nodes.clone(), world.model.rankers.clone());
        let communities = (0..users.len() as u32).map(|node| world.model.society.structure.community(node)).collect();
        drop((world, intake));
        let horizon = self
            .settings
            .retain
            .map_or(0, |retain| Duration::from_secs(now.into()).saturating_sub(retain).as_secs() as Moment);
        Start {
            members: ledger.user_names.renumber(&users).0,
            communities,
            ledger: ledger.compacted(horizon),
            now,
            rankers,
        }
    }

    fn build(&self, at: Option<Time>, train: bool) -> Result<Status> {
        let _one_at_a_time = self.rebuilding.lock();
        // Threads of its own keep a rebuild's work out of the way of whatever else uses the shared ones.
        let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build()?;
        let mut world = threads.install(|| self.build_world(self.start(at), train))?;
        if world.state.ledger.needs_erasing {
            self.erase(&world.state.ledger)?;
            world.state.ledger.needs_erasing = false;
        }
        snapshot::save(&*self.log, &world)?;

        self.swap_in(world)?;
        Ok(self.status())
    }

    fn build_world(&self, start: Start, train: bool) -> Result<World> {
        let Start { ledger, now, members, communities, mut rankers } = start;
        let (public, hidden): (Vec<_>, Vec<_>) =
            ledger.cards().map(|(id, card)| (id, card.public)).partition(|&(_, public)| public);
        let mut state = State::unindexed(ledger);
        if train {
            let plan = Plan { trials: if self.generator.is_some() { TRIALS } else { [0, 0] }, ..Plan::REBUILD };
            let lessons = replay(&mut state, &*self.log, &self.settings, plan, now)?;
            rankers = Rankers::learn(&lessons, self.generator.as_deref(), self.settings.seed)?;
        } else {
            if !self.settings.train {
                rankers = Rankers::default();
            }
            state.reindex(Change::Add, public.into_iter().map(|(id, _)| id));
        }
        let previous = |user| communities[members.get(state.ledger.user_names.name(user))?.0 as usize];
        let society = Society::fit(&state, &self.settings, time(Moment::MAX), previous);
        let shortlist = Shortlist::of(&state.index, now);
        // Only now, so that nothing above can have seen them.
        state.reindex(Change::Add, hidden.into_iter().map(|(id, _)| id));
        let settings = crate::Settings { train, ..self.settings.clone() };
        Ok(World { state, model: Model { built: Some((now, settings)), society, shortlist, rankers }, changes: 0 })
    }

    /// Rewrites the log without what `ledger` no longer holds.
    fn erase(&self, ledger: &Ledger) -> Result<()> {
        Ok(self.log.rewrite(ledger.position, &mut |position, entry| {
            let kept =
                std::mem::take(&mut entry.events).into_iter().filter_map(|event| match ledger.fate(position, event) {
                    Fate::Survives(event) | Fate::Guards(event) => Some(event),
                    Fate::Spent => None,
                });
            entry.events = kept.collect();
            entry.cursor.take_if(|cursor| ledger.cursors.get(&cursor.feed) != Some(&cursor.value));
        })?)
    }
}

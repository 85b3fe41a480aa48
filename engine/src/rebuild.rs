//! Builds a fresh state and model from the surviving events, beside the ones that are serving, and swaps them in.

use std::time::Duration;

use tagweave_events::Time;

use crate::background::in_background;
use crate::clock::{Moment, time};
use crate::engine::{Engine, World};
use crate::error::Result;
use crate::ids::{Id, UserId};
use crate::learn::{Lessons, Plan, Rankers, Replay};
use crate::ledger::{Fate, Ledger};
use crate::model::{Model, Shortlist, Society};
use crate::packed::Names;
use crate::reply::Status;
use crate::snapshot;
use crate::state::State;

/// For discovery and for drafts, the held-out questions that mT5 is tried on in a rebuild.
const TRIALS: [usize; 2] = [30, 120];

/// Below this many posts a rebuild is quick enough to be worth any change. Above, a twentieth must be new.
const SMALL: u64 = 20_000;

/// What a rebuild starts from.
pub struct Start {
    pub ledger: Ledger,
    now: Moment,
    pub communities: Communities,
    rankers: Rankers,
}

/// The users of the last model, and the community of each.
pub struct Communities(Names<UserId>, Vec<Option<u32>>);

impl Communities {
    pub fn of(&self, user: &str) -> Option<u32> {
        self.1[self.0.get(user)?.index()]
    }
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
        self.replay(&mut State::unindexed(ledger.compacted(self.horizon(now))), plan, now).lessons()
    }

    fn replay<'a>(&'a self, state: &'a mut State, plan: Plan, now: Moment) -> Replay<'a> {
        Replay { state, log: &*self.log, settings: &self.settings, plan, now }
    }

    pub(crate) fn start(&self, at: Option<Time>) -> Start {
        // Writers wait here rather than at the lock, where readers would queue behind them.
        let _no_writes = self.intake.lock();
        let World { state, model: Model { society, rankers, .. }, .. } = &*self.world.read();
        Start {
            communities: Communities(
                state.ledger.user_names.renumber(&society.nodes).0,
                society.nodes.iter().map(|&user| society.community(user)).collect(),
            ),
            ledger: state.ledger.clone(),
            now: state.now(at),
            rankers: rankers.clone(),
        }
    }

    /// Posts before this are past the retention period.
    fn horizon(&self, now: Moment) -> Moment {
        let oldest = |retain| Duration::from_secs(now.into()).saturating_sub(retain).as_secs() as Moment;
        self.settings.retain.map_or(0, oldest)
    }

    fn build(&self, at: Option<Time>, train: bool) -> Result<Status> {
        let _one_at_a_time = self.rebuilding.lock();
        let start = self.start(at);
        let world = in_background(|| {
            let mut world = self.build_world(start, train)?;
            if world.state.ledger.needs_erasing {
                self.erase(&world.state.ledger)?;
                world.state.ledger.needs_erasing = false;
                tracing::debug!("erased from the log");
            }
            snapshot::save(&*self.log, &world)?;
            tracing::debug!("saved the snapshot");
            Ok(world)
        })?;
        self.swap_in(world)?;
        Ok(self.status())
    }

    fn build_world(&self, start: Start, train: bool) -> Result<World> {
        let Start { ledger, now, communities, mut rankers } = start;
        let ledger = ledger.compacted(self.horizon(now));
        tracing::debug!("compacted the ledger");
        // Before there is an index, so that the graph and the index are never in memory together.
        let previous = |user| communities.of(ledger.user_names.name(user));
        let society = Society::fit(&ledger, ledger.cards().len(), time(Moment::MAX), &self.settings, previous);
        drop(communities);
        tracing::debug!("found the communities");

        let (posts, mut state) = (ledger.cards().ids(), State::unindexed(ledger));
        if train {
            let plan = Plan { trials: if self.generator.is_some() { TRIALS } else { [0, 0] }, ..Plan::REBUILD };
            rankers = self.replay(&mut state, plan, now).rankers(self.generator.as_deref())?;
        } else {
            if !self.settings.train {
                rankers = Rankers::default();
            }
            state.index_all(posts.clone(), true);
        }
        tracing::debug!("indexed the public posts");
        let shortlist = Shortlist::of(&state.index, now);
        // Only now, so that nothing above can have seen them.
        state.index_all(posts, false);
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

//! The users: their communities, handles, profiles and follows.

use rand::{Rng, rngs::SmallRng};
use rustc_hash::FxHashSet;
use tagweave_events::{Event, Link, Profile, Relation, Time};

use super::Simulation;
use super::chance::{About, generator, pick, skewed, zipf};
use super::words::{ADJECTIVES, NOUNS, PLACES};

/// Communities for each square root of the users: eight for 300 users, 460 for a million.
const COMMUNITIES_PER_ROOT: f64 = 0.46;
/// The share of users who move to another community.
const DRIFTERS: f64 = 0.04;
/// The share of users who sometimes post in another language than English.
const POLYGLOTS: f64 = 0.08;
/// The share of follows that go to the celebrities of the whole network.
const FOLLOWS_OF_CELEBRITIES: f64 = 0.15;

/// Users are numbered community by community, and within one from the most prominent.
pub(super) struct People {
    seed: u64,
    follows_per_user: usize,
    /// The first user of each community, and then the number of users.
    starts: Vec<usize>,
    /// Each user's place in the order of joining, which decides their handle.
    places: Vec<u32>,
}

/// What is particular about one user.
pub(super) struct Habits {
    home: usize,
    /// The community they move to, and when, as a share of the simulated time.
    drift: Option<(usize, f64)>,
    follows: usize,
    pub polyglot: bool,
}

impl Habits {
    /// The user's community at a moment, and whether they have moved by then.
    pub fn community_at(&self, progress: f64) -> (usize, bool) {
        let moved = self.drift.filter(|&(_, when)| progress >= when);
        moved.map_or((self.home, false), |(community, _)| (community, true))
    }
}

impl People {
    pub fn new(simulation: &Simulation) -> Self {
        let users = simulation.users;
        let count = ((users as f64).sqrt() * COMMUNITIES_PER_ROOT).round().max(1.0) as usize;
        // Sizes fall off with the square root of the rank, from a little way down that curve.
        let reach = |community: usize| ((community + 2) as f64).sqrt() - 2f64.sqrt();
        let starts = (0..=count).map(|c| (reach(c) / reach(count) * users as f64).round() as usize);
        let mut people = Self {
            seed: simulation.seed,
            follows_per_user: simulation.follows_per_user,
            starts: starts.collect(),
            places: vec![0; users],
        };
        for place in 0..users {
            let user = people.joiner(place);
            people.places[user] = place as u32;
        }
        people
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn communities(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn size_of(&self, community: usize) -> usize {
        self.starts[community + 1] - self.starts[community]
    }

    /// The user at a place in the order of joining.
    pub fn joiner(&self, place: usize) -> usize {
        // A prime above any number of users. Stepping by it deals users out to communities, so that
        // neither handles nor the order of events give the communities away.
        const STRIDE: u64 = 4_294_967_311;
        (place as u64 * (STRIDE % self.count() as u64) % self.count() as u64) as usize
    }

    pub fn home_of(&self, user: usize) -> usize {
        self.starts.partition_point(|&start| start <= user) - 1
    }

    /// A member of the community, with prominent ones more likely.
    pub fn member(&self, community: usize, rng: &mut SmallRng) -> usize {
        self.starts[community] + skewed(rng, self.size_of(community))
    }

    pub fn handle(&self, user: usize) -> String {
        handle_at(self.places[user] as usize)
    }

    pub fn habits(&self, user: usize) -> Habits {
        let rng = &mut generator(self.seed, About::Habits, user as u64);
        let (home, communities) = (self.home_of(user), self.communities());
        let drift = (communities > 1 && rng.random_bool(DRIFTERS))
            .then(|| ((home + rng.random_range(1..communities)) % communities, rng.random_range(0.3..0.8)));
        // A Pareto draw of shape 2, whose mean is twice its least value.
        let follows = self.follows_per_user as f64 / 2.0 / (1.0 - rng.random::<f64>()).sqrt();
        let follows = (follows.round() as usize).min(self.count() / 2);
        Habits { home, drift, follows, polyglot: rng.random_bool(POLYGLOTS) }
    }

    /// The user's `nth` choice of whom to follow. A drifter's odd choices are in their new community.
    fn choice(&self, user: usize, habits: &Habits, nth: usize) -> usize {
        let rng = &mut generator(self.seed, About::Followee, (user as u64) << 32 | nth as u64);
        if rng.random_bool(FOLLOWS_OF_CELEBRITIES) {
            let community = zipf(rng, self.communities());
            return self.starts[community] + zipf(rng, self.size_of(community));
        }
        self.member(habits.drift.filter(|_| nth % 2 == 1).map_or(habits.home, |drift| drift.0), rng)
    }

    /// Someone the user follows and, if they are a drifter, still reads.
    pub fn followee(&self, user: usize, habits: &Habits, moved: bool, rng: &mut SmallRng) -> Option<usize> {
        let nth = rng.random_range(0..habits.follows.max(1));
        let nth = if habits.drift.is_some() { nth & !1 | usize::from(moved) } else { nth };
        (nth < habits.follows).then(|| self.choice(user, habits, nth)).filter(|&other| other != user)
    }

    pub fn profile(&self, user: usize, time: Time) -> Event {
        // The share of users who live where their community is centred.
        const LOCALS: f64 = 0.5;
        // The share of users who give their age, and the share who give their location.
        const FORTHCOMING: f64 = 0.85;
        let (rng, home) = (&mut generator(self.seed, About::Profile, user as u64), self.home_of(user));
        let place = if rng.random_bool(LOCALS) { PLACES[home % PLACES.len()] } else { pick(rng, &PLACES) };
        let age = 18 + (home * 7 % 30) as u8 + rng.random_range(0..25);
        Event::Profile(Profile {
            user: self.handle(user),
            time: Some(time),
            handle: Some(self.handle(user)),
            location: rng.random_bool(FORTHCOMING).then(|| place.to_owned()),
            age: rng.random_bool(FORTHCOMING).then_some(age),
            opt_out: None,
        })
    }

    pub fn follows(&self, user: usize, time: Time) -> Vec<Event> {
        let (habits, mut seen) = (self.habits(user), FxHashSet::from_iter([user]));
        // Choices repeat in a small community, so the search for new ones has to give up somewhere.
        let choices = (0..4 * habits.follows).map(|nth| self.choice(user, &habits, nth));
        let follow = |target| {
            Event::Link(Link {
                relation: Relation::Follow,
                active: true,
                user: self.handle(user),
                target: Some(self.handle(target)),
                id: None,
                time: Some(time),
            })
        };
        choices.filter(|&target| seen.insert(target)).take(habits.follows).map(follow).collect()
    }
}

/// The two lists have lengths with no common factor, so every pair comes up before any repeats.
pub(super) fn handle_at(place: usize) -> String {
    let (adjective, noun) = (ADJECTIVES[place % ADJECTIVES.len()], NOUNS[place % NOUNS.len()]);
    match place / (ADJECTIVES.len() * NOUNS.len()) {
        0 => [adjective, "_", noun].concat(),
        round => format!("{adjective}_{noun}{round}"),
    }
}

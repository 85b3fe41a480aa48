//! Topics, communities and neighbours, on the engine's ids.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tagweave_events::Time;
use tagweave_graph::{Structure, analyse};

use super::activity::{Survey, Word, place};
use crate::clock::Moment;
use crate::ids::UserId;
use crate::ledger::{Ledger, User};
use crate::packed::Table;
use crate::settings::Settings;

/// The members who speak for a community or a place in a request: those who used a tag most recently.
const CORE: usize = 300;
const RESIDENTS: usize = 100;

#[derive(Default, Serialize, Deserialize)]
pub struct Society {
    /// The user at each node of the graph, in ascending order.
    pub nodes: Vec<UserId>,
    pub structure: Structure,
    /// When each period starts.
    pub periods: Vec<Moment>,
    /// Each topic's leading words.
    pub topics: Vec<Vec<Word>>,
    /// The community of each user, plus one, or zero. A reply's reasons look up a thousand.
    communities: Table<UserId, u32>,
    /// How many follow each node.
    followers: Vec<u32>,
    cores: BTreeMap<u32, Vec<UserId>>,
    residents: BTreeMap<String, Vec<UserId>>,
}

impl Society {
    /// Fits it to what a [`Survey`] covers. `previous` gives a user's community in the last model, so that ids carry over.
    pub fn fit(
        ledger: &Ledger,
        posts: usize,
        until: Time,
        settings: &Settings,
        previous: impl Fn(UserId) -> Option<u32>,
    ) -> Self {
        let survey = Survey::of(ledger, posts, until, settings.periods);
        let previous: Vec<_> = survey.nodes.iter().map(|&user| previous(user)).collect();
        let structure = analyse(&survey, &settings.graph(), &previous);
        let (vocabulary, followers) = (survey.vocabulary(), survey.followers());
        let Survey { nodes, periods, last_use, .. } = survey;
        let words = |topic| structure.topic_terms(topic).iter().map(|&(term, _)| vocabulary[term as usize]).collect();
        let topics = (0..structure.topic_count() as u32).map(words).collect();

        let mut by_recency: Vec<_> =
            nodes.iter().zip(0..).map(|(&user, node)| (Reverse(last_use[user]), user, node)).collect();
        by_recency.sort_unstable();
        let mut communities = Table::of_defaults(ledger.users.len());
        let (mut cores, mut residents) = (BTreeMap::new(), BTreeMap::new());
        let admit =
            |group: &mut Vec<UserId>, most: usize, user: UserId| group.extend((group.len() < most).then_some(user));
        for (_, user, node) in by_recency {
            if let Some(community) = structure.community(node) {
                communities[user] = community + 1;
                admit(cores.entry(community).or_default(), CORE, user);
            }
            if let Some(place) = place(&ledger.users[user], until) {
                admit(residents.entry(place).or_default(), RESIDENTS, user);
            }
        }
        Self { nodes, structure, periods, topics, communities, followers, cores, residents }
    }

    pub fn node(&self, user: UserId) -> Option<u32> {
        self.nodes.binary_search(&user).ok().map(|node| node as u32)
    }

    #[inline]
    pub fn community(&self, user: UserId) -> Option<u32> {
        self.communities.get(user)?.checked_sub(1)
    }

    pub fn followers(&self, user: UserId) -> u32 {
        self.node(user).map_or(0, |node| self.followers[node as usize])
    }

    pub fn core(&self, community: u32) -> &[UserId] {
        self.cores.get(&community).map_or(&[], Vec::as_slice)
    }

    /// People in the same place as `user`.
    pub fn residents(&self, user: &User, until: Time) -> &[UserId] {
        place(user, until).and_then(|place| self.residents.get(&place)).map_or(&[], Vec::as_slice)
    }

    /// The people most like `user`, with how alike they are.
    pub fn neighbours(&self, user: UserId) -> impl Iterator<Item = (UserId, f32)> + '_ {
        let found = self.node(user).into_iter().flat_map(|node| self.structure.neighbours(node));
        found.map(|(node, similarity)| (self.nodes[node as usize], similarity))
    }
}

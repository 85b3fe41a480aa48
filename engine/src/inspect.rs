//! What the engine knows of users, of communities and of itself.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tagweave_events::Event;
use tagweave_graph::{Multiplex, layers};

use crate::archive::surviving;
use crate::best::best_first;
use crate::clock::time;
use crate::engine::{Engine, World};
use crate::error::Result;
use crate::ids::{TagId, UserId};
use crate::learn::Task;
use crate::model::{Survey, Word};
use crate::query::Query;
use crate::rank::{Ask, community_of, community_tags, display};
use crate::rebuild::Start;
use crate::reply::{
    Behavioural, Community, Demographic, Homophilic, Membership, ModelStatus, Neighbour, Social, Status, Topic,
    UserProfile,
};

/// The terms shown for a topic, and the tags for a user or a community.
const SHOWN: usize = 10;

/// The latest posts from which a user's tags are counted.
const PROFILE_POSTS: usize = 1_000;

/// The temporal multiplex graph, with what its nodes stand for.
pub struct UserGraph {
    /// The layers of each period.
    pub multiplex: Multiplex,
    /// For each node, the user's id and their community.
    pub nodes: Vec<(String, Option<u32>)>,
}

/// Topics in words. The model may be older than a deletion or a ban, so each word is checked against the present.
fn topics(ask: &Ask, shares: &[(u32, f32)]) -> Vec<Topic> {
    let term = |word: &Word| match *word {
        Word::Stem(term) => (ask.index.frequency[term] > 0).then(|| ask.ledger.terms.name(term).to_owned()),
        Word::Tag(tag) => ask.allows(tag).then(|| format!("#{}", display(ask, tag))),
    };
    let terms = |id: u32| ask.model.society.topics[id as usize].iter().filter_map(term).take(SHOWN).collect();
    shares.iter().map(|&(id, share)| Topic { id, share, terms: terms(id) }).collect()
}

fn leading(ask: &Ask, scores: FxHashMap<TagId, f32>) -> Vec<String> {
    let named = best_first(scores.into_iter().map(|(tag, score)| ((ask.ledger.tags.name(tag), tag), score)));
    named
        .filter(|&((_, tag), _)| ask.allows(tag))
        .take(SHOWN)
        .map(|((_, tag), _)| display(ask, tag).to_owned())
        .collect()
}

fn profile(ask: &Ask, id: UserId) -> UserProfile {
    let (ledger, society) = (ask.ledger, &ask.model.society);
    let (user, history) = (&ledger.users[id], &ask.index.users[id]);
    let reposts = ask.own_posts().filter(|(_, card)| card.is_repost()).count() as u32;
    let mut tags: FxHashMap<TagId, f32> = FxHashMap::default();
    for written in ask.own_posts().take(PROFILE_POSTS).flat_map(|(_, card)| ledger.tags_of(card.content)) {
        *tags.entry(written.tag).or_default() += 1.0;
    }

    let neighbours = society.neighbours(id).filter(|&(other, _)| ledger.users[other].is_visible() && ask.hears(other));
    let profile = UserProfile {
        user: ledger.user_names.name(id).to_owned(),
        known: false,
        community: community_of(ask),
        topics: topics(ask, society.node(id).map_or(&[], |node| society.structure.user_topics(node))),
        demographic: Demographic {
            handle: user.handle.value.as_deref().map(str::to_owned),
            location: user.location.value.as_deref().map(str::to_owned),
            age: user.age.value,
        },
        social: Social {
            following: user.follows.on().filter(|&(other, _)| !ledger.users[other].deleted).count() as u32,
            followers: user.followers,
            responses: history.responses.len() as u32,
        },
        behavioural: Behavioural { posts: history.posts.len() as u32 - reposts, reposts, tags: leading(ask, tags) },
        homophilic: Homophilic {
            neighbours: neighbours
                .map(|(other, similarity)| Neighbour { user: ledger.user_names.name(other).to_owned(), similarity })
                .collect(),
        },
    };
    // An id can outlive all that was said of it, as after an unfollow.
    let known = !history.posts.is_empty()
        || profile.social != Social::default()
        || profile.demographic != Demographic::default();
    UserProfile { known, ..profile }
}

impl Engine {
    fn look<T>(&self, user: Option<&str>, at: impl FnOnce(&Ask) -> T) -> T {
        let World { state, model, .. } = &*self.world.read();
        at(&Ask::live(state, model, user, &Query::default()))
    }

    /// The user's community, topics and four dimensions. It is empty for an unknown or deleted user.
    pub fn profile(&self, user: &str) -> UserProfile {
        self.look(Some(user), |ask| {
            ask.user
                .map_or_else(|| UserProfile { user: user.to_owned(), ..UserProfile::default() }, |id| profile(ask, id))
        })
    }

    /// The stable communities, largest first, up to `limit` of them.
    pub fn communities(&self, limit: usize) -> Vec<Community> {
        self.look(None, |ask| {
            let society = &ask.model.society;
            let size = |members: &[u32]| {
                members.iter().filter(|&&node| ask.ledger.users[society.nodes[node as usize]].is_visible()).count()
                    as u32
            };
            let sized = society.structure.communities().iter().map(|community| (community, size(&community.members)));
            let describe = |(community, size): (&tagweave_graph::Community, u32)| Community {
                id: community.id,
                size,
                topics: topics(ask, &community.topics),
                tags: leading(ask, community_tags(ask, community.id)),
            };
            sized.filter(|&(_, size)| size > 0).take(limit).map(describe).collect()
        })
    }

    /// Where each user of the model belongs, in the order of their ids.
    pub fn memberships(&self) -> Vec<Membership> {
        self.look(None, |ask| {
            let society = &ask.model.society;
            let visible = society.nodes.iter().zip(0..).filter(|&(&user, _)| ask.ledger.users[user].is_visible());
            let membership = |(&user, node): (&UserId, u32)| {
                let user = ask.ledger.user_names.name(user).to_owned();
                Some(Membership {
                    user,
                    community: society.structure.community(node)?,
                    periods: society.structure.history(node),
                })
            };
            visible.filter_map(membership).collect()
        })
    }

    /// Every topic. Its share is its part of all users' main topics.
    pub fn topics(&self) -> Vec<Topic> {
        self.look(None, |ask| {
            let society = &ask.model.society;
            let mut sums = vec![0.0; society.topics.len()];
            let shares = (0..society.nodes.len() as u32).flat_map(|node| society.structure.user_topics(node));
            shares.for_each(|&(topic, share)| sums[topic as usize] += share);
            let total = sums.iter().sum();
            topics(
                ask,
                &(0..).zip(sums).map(|(topic, sum)| (topic, crate::features::ratio(sum, total))).collect::<Vec<_>>(),
            )
        })
    }

    /// Builds the graph afresh from the public history, which takes about as long as [`Engine::refresh`].
    /// It takes about as much memory too, so it takes turns with rebuilds.
    pub fn graph(&self) -> UserGraph {
        let _one_at_a_time = self.rebuilding.lock();
        let Start { ledger, communities, .. } = self.start(None);
        let ledger = ledger.compacted(0);
        let survey = Survey::of(&ledger, ledger.cards().len(), time(u32::MAX), self.settings.periods);
        let node = |name: &str| (name.to_owned(), communities.of(name));
        let nodes = survey.nodes.iter().map(|&user| node(ledger.user_names.name(user))).collect();
        UserGraph { multiplex: layers(&survey, &self.settings.graph()), nodes }
    }

    /// Up to `limit` ids that start with `prefix`, of users who have posted, followed or given a profile.
    pub fn users(&self, prefix: &str, limit: usize) -> Vec<String> {
        self.look(None, |ask| {
            let has_acted = |id: &UserId| ask.ledger.users[*id].has_facts() || !ask.index.users[*id].posts.is_empty();
            let found = ask
                .ledger
                .user_names
                .starting_with(prefix)
                .filter(|&id| !ask.ledger.users[id].deleted)
                .filter(has_acted);
            found.take(limit).map(|id| ask.ledger.user_names.name(id).to_owned()).collect()
        })
    }

    /// Every event of the user's that still holds. It reads the whole log.
    pub fn events_of(&self, user: &str) -> Result<Vec<Event>> {
        let is_theirs = |event: &Event| match event {
            Event::Post(post) => post.user == user,
            Event::Link(link) => link.user == user,
            Event::Profile(profile) => profile.user == user,
            Event::Account(account) => account.user == user,
            Event::Dismiss(dismiss) => dismiss.user == user,
            Event::DeletePost(_) | Event::Ban(_) => false,
        };
        let (end, mut events) = (self.world.read().state.ledger.position, Vec::new());
        self.log.read(1..=end, &mut |position, entry| {
            let theirs = entry.events.into_iter().filter(is_theirs);
            events.extend(theirs.filter_map(|event| surviving(&self.world.read().state.ledger, position, event)));
            ControlFlow::Continue(())
        })?;
        Ok(events)
    }

    /// What the engine holds, and how its rankers did on the held-out days.
    pub fn status(&self) -> Status {
        let World { state, model, changes } = &*self.world.read();
        let [discover, suggest, forecast] = Task::ALL.map(|task| model.rankers.of(task).status());
        let model = model.built.as_ref().map(|&(built_for, _)| ModelStatus {
            built_for: time(built_for),
            users: model.society.nodes.len() as u32,
            communities: model.society.structure.communities().len() as u32,
            periods: model.society.periods.iter().map(|&start| time(start)).collect(),
            discover,
            suggest,
            forecast,
        });
        let newest_post = state.span().map(|(_, newest)| time(newest));
        Status {
            position: state.ledger.position,
            posts: state.index.posts,
            events_since_rebuild: *changes,
            newest_post,
            model,
        }
    }
}

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tagweave_graph::{Demographics, Layer, Settings, analyse, layers};

use crate::lists::{Lists, Period};
use crate::planted::{counts, is_connected, memberships};

const USERS: u32 = 30;

pub fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn triples<T: Strategy>(value: T) -> impl Strategy<Value = Vec<(u32, u32, T::Value)>> {
    let entries = btree_map((0..USERS, 0..USERS), value, 0..40);
    entries.prop_map(|entries| entries.into_iter().map(|((a, b), value)| (a, b, value)).collect())
}

/// Sparse activity that also names unknown users, and has loops and zero or huge counts.
fn activity() -> impl Strategy<Value = Lists> {
    let user = (option::weighted(0.1, any::<u8>()), option::weighted(0.1, 0..3u32));
    let users = vec(user.prop_map(|(age, location)| Demographics { age, location }), 0..USERS as usize);
    let counted = || triples(prop_oneof![9 => 0..4u32, 1 => Just(1_000)]);
    let period = (counted(), counted(), counted()).prop_map(|(reposts, tags, terms)| Period { reposts, tags, terms });
    (users, triples(0..5u32), vec(period, 0..4)).prop_map(|(users, follows, periods)| Lists { users, follows, periods })
}

fn settings() -> impl Strategy<Value = Settings> {
    let memory = prop_oneof![Just(0.0), Just(1.0), 0.0..1f32];
    (0..12usize, any::<u64>(), memory).prop_map(|(topics, seed, memory)| Settings {
        topics,
        seed,
        memory,
        ..Settings::default()
    })
}

fn is_ranked(shares: &[(u32, f32)]) -> bool {
    shares.is_sorted_by(|a, b| a.1 >= b.1) && shares.iter().all(|share| share.1 > 0.0 && share.1 < 1.001)
}

#[test]
fn nothing_in_gives_nothing_out() {
    for periods in [0, 5] {
        let activity = Lists { periods: vec![Period::default(); periods], ..Lists::default() };
        let found = analyse(&activity, &Settings::default(), &[Some(3)]);
        assert!(found.communities().is_empty() && found.neighbours(0).next().is_none());
        assert_eq!((found.topic_count(), found.community(0)), (0, None));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn communities_are_connected_and_consistent(activity in activity(), settings in settings()) {
        let (found, graph) = (analyse(&activity, &settings, &[]), layers(&activity, &settings));
        let labels = memberships(&found, &activity);
        let slices = (0..graph.period_count()).flat_map(|period| Layer::ALL.map(|layer| (period, layer)));
        prop_assert!(is_connected(&labels, slices.flat_map(|(period, layer)| graph.edges(period, layer))));
        prop_assert!(found.communities().is_sorted_by(|a, b| a.members.len() >= b.members.len()));
        prop_assert_eq!(found.communities().len(), counts(labels.iter().flatten()).len());
        for community in found.communities() {
            let members = (0..USERS).filter(|&user| found.community(user) == Some(community.id));
            prop_assert!(members.eq(community.members.iter().copied()) && is_ranked(&community.topics));
            prop_assert!(community.members.len() > 1);
        }
        for user in 0..USERS {
            let (topics, neighbours) = (found.user_topics(user), found.neighbours(user).collect::<Vec<_>>());
            prop_assert!(is_ranked(topics) && topics.len() <= 3);
            prop_assert!(topics.iter().all(|topic| is_ranked(found.topic_terms(topic.0))));
            prop_assert!(topics.iter().all(|topic| (topic.0 as usize) < found.topic_count()));
            prop_assert!(is_ranked(&neighbours) && neighbours.iter().all(|other| other.0 != user));
            let history = found.history(user);
            prop_assert_eq!(history.len(), activity.periods.len());
            prop_assert!(history.iter().all(|then| then.is_none() || labels.contains(then)));
        }
    }

    #[test]
    fn earlier_ids_change_the_ids_alone(
        activity in activity(),
        previous in vec(option::of(prop_oneof![0..4u32, u32::MAX - 2..]), 0..40),
    ) {
        let run = |previous: &[Option<u32>]| analyse(&activity, &Settings::default(), previous);
        let (fresh, carried) = (run(&[]), run(&previous));
        let members = [&fresh, &carried].map(|found| found.communities().iter().map(|c| &c.members).collect::<Vec<_>>());
        prop_assert_eq!(&members[0], &members[1]);
        prop_assert_eq!(counts(carried.communities().iter().map(|c| c.id)).len(), members[0].len());
        prop_assert_eq!(&run(&memberships(&carried, &activity)), &carried);
    }
}

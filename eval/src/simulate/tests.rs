use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tagweave_events::{Event, Post};

use super::Simulation;

fn posts(simulation: &Simulation) -> Vec<Post> {
    let post = |event| if let Event::Post(post) = event { Some(post) } else { None };
    simulation.events().filter_map(post).collect()
}

fn tags(post: &Post) -> impl Iterator<Item = &str> {
    post.text.split(' ').filter(|word| word.starts_with('#'))
}

/// How often each item occurs, the most frequent first.
fn ranked<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(usize, T)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let ranked: BTreeSet<_> = counts.into_iter().map(|(item, count)| (count, item)).collect();
    ranked.into_iter().rev().collect()
}

#[test]
fn the_seed_decides_the_events() {
    let small = Simulation::with_users(50);
    assert!(small.events().eq(small.events()));
    assert!(small.events().ne(Simulation { seed: 2, ..small.clone() }.events()));
}

#[test]
fn the_demo_ends_in_a_burst_of_a_new_tag() {
    let (demo, all) = (Simulation::demo(), posts(&Simulation::demo()));
    let hours_left = |post: &Post| (demo.end.seconds() - post.time.seconds()) / 3_600;
    let (uses, tag) = ranked(all.iter().filter(|post| hours_left(post) < 3).flat_map(tags))[0];
    assert!(uses >= 20, "{tag} has {uses} uses");
    assert!(!all.iter().filter(|post| hours_left(post) > 6).flat_map(tags).any(|old| old == tag));
}

#[test]
fn the_demo_has_a_daily_rhythm_and_several_scripts() {
    let all = posts(&Simulation::demo());
    let by_hour = ranked(all.iter().map(|post| post.time.seconds() / 3_600 % 24));
    assert!(by_hour[0].0 > 2 * by_hour[23].0);
    for script in ['\u{600}'..='\u{6ff}', '\u{3040}'..='\u{9fff}'] {
        assert!(all.iter().any(|post| post.text.chars().any(|letter| script.contains(&letter))));
    }
}

#[test]
fn a_large_network_has_celebrities_and_a_larger_vocabulary() {
    let large = Simulation::with_users(5_000);
    let target = |event| if let Event::Link(link) = event { link.target } else { None };
    let followed = ranked(large.events().filter_map(target));
    let follows: usize = followed.iter().map(|user| user.0).sum();
    assert!((90_000..110_000).contains(&follows), "{follows} follows");
    assert!(followed[0].0 > 25 * large.follows_per_user);
    let words = |users| {
        let all = posts(&Simulation::with_users(users));
        all.iter().flat_map(|post| post.text.split(' ')).collect::<BTreeSet<_>>().len()
    };
    assert!(words(5_000) as f64 > 1.3 * words(2_500) as f64);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn events_are_in_order_and_name_only_what_exists(
        users in 0..800usize, days in 0..20u32, posts_per_user in 0..4usize,
        follows_per_user in 0..6usize, seed: u64,
    ) {
        let simulation = Simulation { users, days, posts_per_user, follows_per_user, seed, ..Simulation::demo() };
        let (mut known, mut follows, mut written) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
        let mut now = simulation.start();
        for event in simulation.events() {
            match event {
                Event::Profile(profile) => prop_assert!(known.insert(profile.user)),
                Event::Link(link) => {
                    let target = link.target.unwrap();
                    prop_assert!(known.contains(&link.user) && known.contains(&target));
                    prop_assert!(link.user != target && follows.insert((link.user, target)));
                }
                Event::Post(post) => {
                    prop_assert!(known.contains(&post.user) && (now..simulation.end).contains(&post.time));
                    now = post.time;
                    if let Some(source) = post.repost_of_user {
                        prop_assert_eq!(&written[&post.repost_of_post.unwrap()], &(source.clone(), post.text.clone()));
                        prop_assert!(follows.contains(&(post.user.clone(), source)));
                    }
                    written.insert(post.id, (post.user, post.text));
                }
                other => prop_assert!(false, "unexpected {other:?}"),
            }
        }
        prop_assert_eq!((known.len(), written.len()), (users, users * posts_per_user));
    }
}

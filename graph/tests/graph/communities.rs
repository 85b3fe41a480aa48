use tagweave_graph::{Demographics, Settings, Structure, analyse};

use crate::lists::Lists;
use crate::planted::{CLEAR, ITEMS, Plan, memberships, nmi};

fn communities_of(activity: &Lists) -> Vec<Option<u32>> {
    memberships(&analyse(activity, &Settings::default(), &[]), activity)
}

fn on_threads(threads: usize, activity: &Lists, seed: u64) -> Structure {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
    pool.install(|| analyse(activity, &Settings { seed, ..Settings::default() }, &[]))
}

#[test]
fn any_one_kind_of_activity_is_enough() {
    for draws in [CLEAR.draws, [8, 0, 0, 0], [0, 4, 0, 0], [0, 0, 8, 0], [0, 0, 0, 30]] {
        let (activity, truth) = Plan { draws, ..CLEAR }.grow(1);
        let score = nmi(&communities_of(&activity), &truth[0]);
        assert!(score > 0.9, "{draws:?} scores {score}");
    }
}

#[test]
fn profiles_alone_group_users_by_place() {
    let user = |n: u32| Demographics { age: Some(20 + n as u8), location: Some(n % 3) };
    let (mut activity, _) = Plan { users: 24, draws: [0; 4], ..CLEAR }.grow(1);
    activity.users = (0..24).map(user).collect();
    let places: Vec<u32> = (0..24).map(|n| n % 3).collect();
    assert!(nmi(&communities_of(&activity), &places) > 0.999);
}

#[test]
fn users_with_only_words_join_those_who_write_alike() {
    let (mut activity, truth) = Plan { users: 900, draws: [0, 0, 8, 30], ..CLEAR }.grow(2);
    activity.periods.iter_mut().for_each(|period| period.tags.retain(|used| used.0 < 700));
    let found = communities_of(&activity);
    let placed = (700..900).filter(|&user| found[user] == found[truth[0][user] as usize]).count();
    assert!(placed >= 190, "{placed} of 200 are placed");
}

#[test]
fn drifting_groups_are_truer_and_steadier_than_each_period_alone() {
    let plan = Plan { periods: 7, drift: 0.02, noise: 0.45, draws: [0, 3, 4, 6], ..CLEAR };
    let (activity, truth) = plan.grow(3);
    let score = |window: usize| {
        let ending_with = |last: usize| {
            let periods = activity.periods[last + 1 - window..=last].to_vec();
            communities_of(&Lists { users: activity.users.clone(), follows: Vec::new(), periods })
        };
        let found = [4, 5, 6].map(ending_with);
        let accuracy = found.iter().zip(&truth[4..]).map(|(f, t)| nmi(f, t)).sum::<f64>() / 3.0;
        (accuracy, (nmi(&found[0], &found[1]) + nmi(&found[1], &found[2])) / 2.0)
    };
    let (stable, alone) = (score(5), score(1));
    println!("NMI with the truth and with the period before: {stable:.2?}, alone {alone:.2?}");
    assert!(stable.0 > 0.75 && stable.0 > alone.0 + 0.1);
    assert!(stable.1 > alone.1 + 0.1);
}

#[test]
fn history_follows_users_who_move() {
    let (activity, truth) = Plan { drift: 0.1, draws: [0, 6, 12, 30], ..CLEAR }.grow(4);
    let found = analyse(&activity, &Settings::default(), &[]);
    let steady = |group| (0..240).find(|&user| truth.iter().all(|then| then[user] == group));
    let id_of = |group| found.community(steady(group).unwrap() as u32);
    let moved: Vec<usize> = (0..240).filter(|&user| truth[0][user] != truth[2][user]).collect();
    let traced = moved
        .iter()
        .filter(|&&user| found.history(user as u32) == truth.iter().map(|then| id_of(then[user])).collect::<Vec<_>>());
    assert!(moved.len() > 20 && traced.count() * 10 >= moved.len() * 9);
}

#[test]
fn ids_carry_over_and_a_new_community_gets_an_unused_one() {
    let (activity, truth) = CLEAR.grow(5);
    // Group 5 is new, and groups 3 and 4 have split from one community, most of which was in 3.
    let earlier = |(user, &group): (usize, &u32)| match group {
        4 => (user < 60).then_some(130),
        5 => None,
        _ => Some(100 + 10 * group),
    };
    let previous: Vec<_> = truth[0].iter().enumerate().map(earlier).collect();
    let found = analyse(&activity, &Settings::default(), &previous);
    assert_eq!([0, 1, 2, 3].map(|user| found.community(user).unwrap()), [100, 110, 120, 130]);
    let mut new = [4, 5].map(|user| found.community(user).unwrap());
    new.sort_unstable();
    assert_eq!(new, [131, 132]);
}

#[test]
fn neighbours_share_the_users_interests() {
    let (activity, truth) = CLEAR.grow(6);
    let found = analyse(&activity, &Settings::default(), &[]);
    let pairs = (0..240).flat_map(|user| found.neighbours(user).map(move |n| (user, n.0)));
    let alike = pairs.filter(|&(a, b)| truth[0][a as usize] == truth[0][b as usize]).count();
    assert!(alike > 2_300, "{alike} of 2,400 are alike");
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads_and_after_saving() {
    let (activity, _) = Plan { users: 1_500, noise: 0.5, draws: [4, 2, 4, 8], ..CLEAR }.grow(7);
    let run = |threads, seed| on_threads(threads, &activity, seed);
    let found = run(1, 0);
    assert!(found == run(2, 0) && found == run(5, 0) && found != run(1, 1));
    let saved = postcard::to_stdvec(&found).unwrap();
    assert!(found == postcard::from_bytes::<Structure>(&saved).unwrap());
}

#[test]
fn a_network_large_enough_to_be_packed_is_as_true_and_as_repeatable() {
    let (activity, truth) = Plan { users: 200_000, groups: 20, periods: 2, draws: [4, 0, 1, 4], ..CLEAR }.grow(8);
    let found = on_threads(1, &activity, 0);
    let score = nmi(&memberships(&found, &activity), &truth[0]);
    // With one user fewer, nothing is rounded and the score is 0.876.
    assert!(score > 0.86, "it scores {score}");
    let group = |user: u32| truth[0][user as usize];
    let writes_as_group = |&user: &u32| found.topic_terms(found.user_topics(user)[0].0)[0].0 / ITEMS == group(user);
    let is_near_group = |&user: &u32| found.neighbours(user).next().is_some_and(|near| group(near.0) == group(user));
    let last = 199_000..200_000;
    let right = (last.clone().filter(writes_as_group).count(), last.filter(is_near_group).count());
    assert!(right.0 > 750 && right.1 > 750, "{right:?} of 1,000 have their group's topic and neighbour");
    let saved = postcard::to_stdvec(&on_threads(3, &activity, 0)).unwrap();
    assert!(found == postcard::from_bytes::<Structure>(&saved).unwrap());
}

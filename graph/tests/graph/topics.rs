use tagweave_graph::{Settings, analyse};

use crate::planted::{CLEAR, ITEMS, Plan, counts};

/// Term ids are spread over the whole range, which the model must not allocate for.
const SPREAD: u32 = 17_000_000;

#[test]
fn planted_topics_are_recovered() {
    // Eight topics fill one block of lanes, and 43 need more than any unrolled width.
    for topics in [8, 43] {
        let (mut activity, truth) = CLEAR.grow(1);
        activity.periods.iter_mut().flat_map(|period| &mut period.terms).for_each(|t| t.1 *= SPREAD);
        let found = analyse(&activity, &Settings { topics, ..Settings::default() }, &[]);
        assert_eq!(found.topic_count(), topics);
        // How many of the topic's ten likeliest terms are the group's. Surplus topics fit noise.
        let purity = |topic: u32, group: u32| {
            found.topic_terms(topic)[..10].iter().filter(|t| t.0 / SPREAD / ITEMS == group).count()
        };
        let right =
            (0..).zip(&truth[0]).filter(|&(user, &group)| purity(found.user_topics(user)[0].0, group) == 10).count();
        assert!(right >= 230, "{right} of 240 users lead with their group's topic");
        for community in found.communities() {
            assert_eq!(purity(community.topics[0].0, truth[0][community.members[0] as usize]), 10);
        }
    }
}

#[test]
fn a_user_with_two_interests_has_both_in_proportion() {
    let (mut activity, _) = Plan { periods: 1, groups: 2, noise: 0.0, ..CLEAR }.grow(2);
    // Far more tokens than are read from one user: three parts of one topic to one of the other.
    let terms = &mut activity.periods[0].terms;
    terms.retain(|used| used.0 != 239);
    terms.extend((0..2 * ITEMS).map(|term| (239, term, if term < ITEMS { 300 } else { 100 })));
    let found = analyse(&activity, &Settings { topics: 2, ..Settings::default() }, &[]);
    let &[(first, share), (second, rest)] = found.user_topics(239) else { panic!("two topics") };
    assert_eq!((first, second), (found.user_topics(0)[0].0, found.user_topics(1)[0].0));
    assert!((share - 0.75).abs() < 0.02 && (rest - 0.25).abs() < 0.02, "{share} and {rest}");
    assert_eq!(counts(found.topic_terms(first).iter().map(|term| term.0 / ITEMS)), [(0, 30)].into());
}

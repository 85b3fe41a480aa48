//! The people near a user, found live, so that a new user has some from their first event.

use rustc_hash::FxHashMap;

use super::Ask;
use crate::best::{best_first, best_of};
use crate::clock::{DAY, HOUR, Moment, decay, fade};
use crate::ids::UserId;
use crate::ledger::Card;

/// People, each with a weight.
pub type Group = Vec<(UserId, f32)>;

/// The followees looked at, and how many of those, the latest to have used a tag, are kept.
const FOLLOWEES_READ: usize = 5_000;
const FOLLOWEES: usize = 300;

/// The latest posts from which ties are counted, the mentions read in each, and how long a tie takes to count half.
const TIE_POSTS: usize = 100;
const TIES_PER_POST: usize = 3;
const TIE_HALF_LIFE: u32 = 30 * DAY;

/// The user's latest tags, and the latest users of each, from which similar people are found.
const SHARED_TAGS: usize = 70;
const USERS_PER_TAG: usize = 80;

/// The people kept in a group that is chosen by strength.
const NEAREST: usize = 60;

/// Whether `other` is someone else whose public posts count for the user.
pub fn counts(ask: &Ask, other: UserId) -> bool {
    Some(other) != ask.user && ask.index.breadth[other] > 0 && ask.hears(other)
}

pub fn strongest(ask: &Ask, weights: impl IntoIterator<Item = (UserId, f32)>) -> Group {
    best_first(weights).filter(|&(other, _)| counts(ask, other)).take(NEAREST).collect()
}

pub fn equally(ask: &Ask, people: &[UserId]) -> Group {
    people.iter().filter(|&&other| counts(ask, other)).map(|&other| (other, 1.0)).collect()
}

pub fn followees(ask: &Ask) -> Group {
    let follows = ask.account().into_iter().flat_map(|user| user.follows.on()).filter(|&(_, since)| since <= ask.until);
    let active = follows.map(|(other, _)| other).filter(|&other| counts(ask, other)).take(FOLLOWEES_READ);
    let freshness =
        |other: UserId| ask.index.users[other].tags.last().map_or(0.0, |&(time, _)| 1.0 / (1 + ask.age(time)) as f32);
    let mut chosen: Vec<UserId> = active.collect();
    if chosen.len() > FOLLOWEES {
        ask.fetch_tags(&chosen, 1);
        let freshest = best_of(chosen.iter().map(|&other| (other, freshness(other))), FOLLOWEES);
        chosen = freshest.into_iter().map(|(other, _)| other).collect();
        chosen.sort_unstable();
    }
    chosen.into_iter().map(|other| (other, 1.0)).collect()
}

fn ties(ask: &Ask, contacts: impl Iterator<Item = (Moment, UserId)>) -> Group {
    let mut weights: FxHashMap<UserId, f32> = FxHashMap::default();
    contacts.for_each(|(time, other)| *weights.entry(other).or_default() += decay(ask.age(time), TIE_HALF_LIFE));
    strongest(ask, weights)
}

/// Those whom the user reposts, answers or mentions.
pub fn contacts(ask: &Ask) -> Group {
    let named = |card: &Card| {
        let mentioned = ask.ledger.contacts_of(card.content).filter_map(|term| ask.ledger.contact(term));
        let time = card.time;
        card.source.into_iter().chain(mentioned.take(TIES_PER_POST)).map(move |other| (time, other))
    };
    let cards = ask.fetch_posts(ask.own_posts().take(ask.either(TIE_POSTS, TIE_POSTS / 4)).map(|(post, _)| post));
    ties(ask, cards.iter().flat_map(named))
}

/// Those whom the draft mentions.
pub fn mentioned(ask: &Ask) -> Group {
    let terms = ask.draft.iter().flat_map(|draft| draft.terms.iter().flatten());
    ties(ask, terms.filter_map(|&term| Some((ask.now, ask.ledger.contact(term)?))))
}

/// Those who repost or answer the user.
pub fn audience(ask: &Ask) -> Group {
    let responses =
        ask.history().into_iter().flat_map(|history| history.responses.cards_newest_first(ask.cards).take(TIE_POSTS));
    ties(ask, responses.map(|(_, card)| (card.time, card.user)))
}

/// Those who use the same tags, and those who lately used them at the same moments.
pub fn alike(ask: &Ask) -> [Group; 2] {
    let own = ask.history().map_or(&[][..], |history| &history.tags);
    let newest = own.last().map_or(0, |&(time, _)| time);
    let mut shared: FxHashMap<UserId, [f32; 2]> = FxHashMap::default();
    let others_too = own.iter().rev().take(10 * SHARED_TAGS).filter(|&&(_, tag)| ask.index.tags[tag].users.len() > 1);
    let others_too = others_too.take(ask.either(SHARED_TAGS, SHARED_TAGS / 3));
    ask.fetch_users(others_too.clone().map(|&(_, tag)| tag), USERS_PER_TAG);
    shared.reserve(others_too.clone().count() * USERS_PER_TAG / 2);
    for &(used, tag) in others_too {
        let history = &ask.index.tags[tag];
        let rarity = (history.users.len() as f32).powf(-0.5);
        let [lasting, recent] =
            [decay(newest - used, 90 * DAY), decay(newest - used, 7 * DAY)].map(|weight| weight * rarity);
        for (time, other) in history.latest_users().take(USERS_PER_TAG) {
            let [same_months, same_hours] = fade(time.abs_diff(used), [60 * DAY, 12 * HOUR]);
            let sums = shared.entry(other).or_default();
            sums[0] += lasting * same_months;
            sums[1] += recent * same_hours;
        }
    }
    // Someone who uses every tag shares some with anyone.
    let breadth = |other: UserId| (ask.index.breadth[other] as f32 + 50.0).sqrt();
    let mut shared: Vec<_> = shared.into_iter().collect();
    shared.iter_mut().for_each(|(other, sums)| *sums = sums.map(|sum| sum * sum / breadth(*other)));
    [0, 1].map(|kind| strongest(ask, shared.iter().map(|(other, sums)| (*other, sums[kind]))))
}

/// The user's community. One whom the model does not know joins that of the people nearest to them.
pub fn community_of(ask: &Ask) -> Option<u32> {
    let society = &ask.model.society;
    society.community(ask.user?).or_else(|| {
        let [by_tags, _] = alike(ask);
        let mut votes: FxHashMap<u32, f32> = FxHashMap::default();
        for group in
            [followees(ask), contacts(ask), by_tags, equally(ask, society.residents(ask.account()?, ask.until))]
        {
            let total: f32 = group.iter().map(|(_, weight)| weight).sum();
            for (community, weight) in
                group.into_iter().filter_map(|(other, weight)| Some((society.community(other)?, weight)))
            {
                *votes.entry(community).or_default() += weight / total;
            }
        }
        // Ids depend on earlier rebuilds, so a tie goes by a member instead.
        let named = votes.into_iter().map(|(community, votes)| ((society.core(community).first(), community), votes));
        best_first(named).next().map(|((_, community), _)| community)
    })
}

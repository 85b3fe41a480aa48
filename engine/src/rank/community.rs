//! The paper's method: the community's frequent, recent tags, fused by rank with mT5's.

use rustc_hash::FxHashMap;

use super::policy::Offer;
use super::pool::Pool;
use super::present::{add_generated, present};
use super::sources::popular_now;
use super::{Ask, Reasons, community_of};
use crate::clock::{DAY, decay};
use crate::features::{Source, Sources};
use crate::ids::TagId;
use crate::reply::RankedTag;

/// How long a member's use of a tag takes to count half.
const HALF_LIFE: u32 = 4 * DAY;

/// The latest tags read of each member.
const TAGS_PER_MEMBER: usize = 200;

/// The constant of reciprocal rank fusion: the place at which an entry counts half as much as the first.
const FUSION_PLACES: f32 = 10.0;

/// mT5's first tag weighs as much as the community's at this place, counted from zero. A draft says more about
/// the next post than earlier posts do.
const GENERATOR_PLACE: [f32; 2] = [4.5, -0.5];

/// Each tag's distinct members, the recent ones counting more.
pub fn community_tags(ask: &Ask, community: u32) -> FxHashMap<TagId, f32> {
    let mut scores: FxHashMap<TagId, f32> = FxHashMap::default();
    for &member in ask.model.society.core(community).iter().filter(|&&member| ask.hears(member)) {
        for &(time, tag) in ask.index.users[member].tags.iter().rev().take(TAGS_PER_MEMBER) {
            *scores.entry(tag).or_default() += decay(ask.age(time), HALF_LIFE);
        }
    }
    scores
}

/// `generated` holds mT5's tags, best first.
pub fn by_community(ask: &Ask, generated: &[String]) -> Vec<RankedTag> {
    let community = community_of(ask);
    let depth = 2 * ask.limit + 50;
    let mut pool = Pool::new(ask);
    pool.take_best(
        Source::Community,
        depth,
        community.map(|community| community_tags(ask, community)).unwrap_or_default(),
    );
    if pool.candidates.len() < depth {
        pool.take_best(Source::Popular, depth, popular_now(ask, depth));
    }
    let weight = |place: f32| FUSION_PLACES / (FUSION_PLACES + place);
    let mut fused: Vec<(Offer, f32, Sources)> = (pool.candidates.iter().enumerate())
        .map(|(place, candidate)| (Offer::Known(candidate.tag), weight(place as f32), candidate.credited))
        .collect();
    for (place, offer) in generated.iter().filter_map(|tag| ask.admit(tag)).enumerate() {
        let score = weight(ask.either(GENERATOR_PLACE[0], GENERATOR_PLACE[1]) + place as f32);
        add_generated(&mut fused, offer, |total| total + score);
    }
    present(ask, fused, &Reasons::new(ask, community))
}

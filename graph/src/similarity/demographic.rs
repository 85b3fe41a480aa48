//! Similarity by location and age.

use crate::Demographics;
use crate::edges::Edges;
use crate::entry::keep_heaviest;
use crate::random::hash;

/// The difference in years at which similarity halves.
const AGE_HALF_LIFE: f32 = 10.0;
/// The similarity of two users in one place when an age is missing.
const UNKNOWN_AGE: f32 = 0.5;

/// For each user who gives a location or an age, `most` users of that location and a like age.
pub(crate) fn by_demographics(users: &[Demographics], most: usize, seed: u64) -> Edges {
    let mut order: Vec<_> = (users.iter().zip(0u32..))
        .filter(|(user, _)| user.location.is_some() || user.age.is_some())
        .map(|(user, id)| (user.location, user.age, hash(seed, id.into()), id))
        .collect();
    order.sort_unstable();
    let mut places = vec![None; users.len()];
    order.iter().enumerate().for_each(|(place, user)| places[user.3 as usize] = Some(place));
    Edges::build(users.len(), order.len() * most, |user, row| {
        let Some(place) = places[user] else { return };
        let (location, age, _, id) = order[place];
        let around = &order[place.saturating_sub(most)..order.len().min(place + most + 1)];
        for other in around.iter().filter(|other| other.0 == location && other.3 != id) {
            let gap = age.zip(other.1).map(|(own, theirs)| f32::from(own.abs_diff(theirs)));
            row.push((other.3, gap.map_or(UNKNOWN_AGE, |gap| (-gap / AGE_HALF_LIFE).exp2())));
        }
        keep_heaviest(row, most);
    })
}

//! Similarity by shared items, such as tags or followers: the cosine of tf-idf vectors.

use crate::random::hash;
use crate::rows::{Rows, Tally, keep_heaviest, scaled};

/// The fewest entries worth reading from a long posting list, since finding it is a cache miss.
const SHORTEST_READ: usize = 8;

/// For each row of `holdings`, whose item ids are below `items`, its `most` nearest rows.
///
/// A search reads about `postings` entries of the inverted index at most. Rare items come first,
/// and long lists are read in part, so the cosine is a lower bound when the limit bites.
pub(crate) fn by_overlap(holdings: &Rows, items: usize, most: usize, postings: usize, seed: u64) -> Rows {
    let users = holdings.len();
    let mut holders = vec![0u32; items];
    holdings.triples().for_each(|(_, item, _)| holders[item as usize] += 1);
    let active = (0..users).filter(|&user| !holdings.row(user).is_empty()).count() as f32;
    // Adding one keeps an item that everyone holds from weighing nothing.
    let rarity: Vec<f32> = holders.iter().map(|&n| ((active + 1.0) / n as f32).ln()).collect();
    let vectors = Rows::build_with(users, Vec::new, |weighted, user, row| {
        weighted.clear();
        weighted.extend(holdings.row(user).iter().map(|&(item, w)| (item, w * rarity[item as usize])));
        let length = weighted.iter().map(|entry| entry.1 * entry.1).sum::<f32>().sqrt();
        row.extend(scaled(weighted, length.recip()).filter(|entry| holders[entry.0 as usize] > 1));
        row.sort_by_cached_key(|entry| holders[entry.0 as usize]);
    });
    let index = vectors.transposed(items);
    Rows::build_with(
        users,
        || Tally::new(users),
        |tally, user, row| {
            let (own, mut allowance) = (vectors.row(user), postings);
            for (done, &(item, weight)) in own.iter().enumerate() {
                let list = index.row(item as usize);
                let read = (allowance / (own.len() - done)).max(SHORTEST_READ).min(list.len());
                // Each user reads their own part of a long list, so that no user becomes a hub.
                let start = hash(seed, (user as u64) << 32 | u64::from(item)) as usize % list.len().max(1);
                let (before, after) = list.split_at(start);
                for part in [&after[..read.min(after.len())], &before[..read.saturating_sub(after.len())]] {
                    part.iter().for_each(|&(other, theirs)| tally.add(other, weight * theirs));
                }
                allowance = allowance.saturating_sub(read);
                if allowance == 0 {
                    break;
                }
            }
            row.extend(tally.drain().filter(|entry| entry.0 as usize != user));
            keep_heaviest(row, most);
        },
    )
}

//! Similarity by shared items, such as tags or followers: the cosine of tf-idf vectors.

use crate::cache::prefetch;
use crate::edges::Edges;
use crate::entry::{Entry, keep_heaviest};
use crate::random::hash;
use crate::rows::Rows;
use crate::tally::SparseTally;

/// The fewest entries worth reading from a long posting list, since finding it is a cache miss.
const SHORTEST_READ: usize = 8;

/// For each user's row of `holdings`, whose item ids are dense, the `most` nearest users.
///
/// A search reads about `postings` entries of the inverted index at most. Rare items come first,
/// and long lists are read in part, so the cosine is a lower bound when the limit bites.
pub(crate) fn by_overlap(holdings: Rows<u32>, most: usize, postings: usize, seed: u64) -> Edges {
    let (users, items) = (holdings.len(), holdings.entries().iter().max().map_or(0, |&last| last as usize + 1));
    let vectors = unit_vectors(holdings, items);
    let index = Rows::group(items, || vectors.pairs().map(|(user, (item, weight))| (item, (user, weight))));
    let scratch = || (SparseTally::new(users, postings + SHORTEST_READ), Vec::<(&[Entry], f32)>::new());
    Edges::build_with(users, users * most, scratch, |(tally, reads), user, row| {
        let (own, mut allowance) = (vectors.row(user), postings);
        for (done, &(item, weight)) in own.iter().enumerate() {
            let list = index.row(item as usize);
            let read = (allowance / (own.len() - done)).max(SHORTEST_READ).min(list.len());
            // Each user reads their own part of a long list, so that no user becomes a hub.
            let start = hash(seed, (user as u64) << 32 | u64::from(item)) as usize % list.len().max(1);
            let (before, after) = list.split_at(start);
            reads.push((&after[..read.min(after.len())], weight));
            reads.push((&before[..read.saturating_sub(after.len())], weight));
            allowance = allowance.saturating_sub(read);
            if allowance == 0 {
                break;
            }
        }
        // Where the next user's lists lie is fetched along with the start of this user's.
        let next = vectors.row(user + 1).iter().take(SHORTEST_READ).map(|next| index.row(next.0 as usize).len() as u32);
        prefetch(reads.iter().filter_map(|(part, _)| Some(part.first()?.0 ^ part.last()?.0)).chain(next));
        for (part, weight) in reads.drain(..) {
            tally.add_all(part.iter().map(|&(other, theirs)| (other, weight * theirs)));
        }
        row.extend(tally.drain());
        row.retain(|entry| entry.0 as usize != user);
        keep_heaviest(row, most);
    })
}

/// Each user's tf-idf vector of length one, rarest item first, less the items that nobody else holds.
fn unit_vectors(holdings: Rows<u32>, items: usize) -> Rows {
    let mut holders = vec![0u32; items];
    holdings.entries().iter().for_each(|&item| holders[item as usize] += 1);
    let active = (0..holdings.len()).filter(|&user| !holdings.row(user).is_empty()).count() as f32;
    // Adding one keeps an item that everyone holds from weighing nothing.
    let counts = 0..=holders.iter().copied().max().unwrap_or(0);
    let rarity: Vec<f32> = counts.map(|holders| ((active + 1.0) / holders as f32).ln()).collect();
    Rows::build_with(holdings.len(), holdings.entries().len(), Vec::new, |held, user, row| {
        held.extend(holdings.row(user).iter().map(|&item| (item, holders[item as usize] as usize)));
        let scale = held.iter().map(|&(_, holders)| rarity[holders] * rarity[holders]).sum::<f32>().sqrt().recip();
        held.sort_by_key(|&(_, holders)| holders);
        let shared = held.drain(..).filter(|&(_, holders)| holders > 1);
        row.extend(shared.map(|(item, holders)| (item, rarity[holders] * scale)));
    })
}

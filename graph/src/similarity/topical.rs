//! Similarity by topics. k-means cuts the users into cells, and each is compared within theirs.
//! These edges are what places a user who has no follows, reposts or tags.

use linfa::{DatasetBase, traits::Fit};
use linfa_clustering::{KMeans, KMeansInit};
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::edges::Edges;
use crate::entry::keep_heaviest;
use crate::lda::{Lanes, dot};
use crate::random::shuffled;
use crate::rows::Rows;
use crate::topics::TopicVectors;

/// The fewest users in an average cell, and the most cells.
const CELLS: (usize, usize) = (128, 32);
/// The users that k-means is fitted on, for each cell.
const SAMPLE_PER_CELL: usize = 32;
/// Rounds of k-means. Cells only bound a search, so they need not converge.
const ROUNDS: u64 = 6;
/// Users assigned to cells by one matrix product.
const USERS_PER_PRODUCT: usize = 1024;

/// For each user with topics, the `most` nearest of `comparisons` users in their cell.
pub(crate) fn by_topics(vectors: &TopicVectors, most: usize, comparisons: usize, seed: u64) -> Edges {
    let has_topics = |&user: &u32| vectors.of(user as usize).as_flattened().iter().any(|&x| x > 0.0);
    let writers: Vec<u32> = (0..vectors.users() as u32).filter(has_topics).collect();
    let found: Vec<_> = (cells(vectors, &writers, seed).into_par_iter())
        .map(|members| (nearest(vectors, &members, most, comparisons, seed), members))
        .collect();
    Edges::group(vectors.users(), || {
        found.iter().flat_map(|(rows, members)| rows.pairs().map(|(at, edge)| (members[at as usize], edge)))
    })
}

/// The users' vectors side by side, each of length one.
fn directions(vectors: &TopicVectors, users: &[u32]) -> Vec<Lanes> {
    let mut directions = Vec::with_capacity(users.len() * vectors.blocks);
    for &user in users {
        let vector = vectors.of(user as usize);
        let scale = dot(vector, vector).sqrt().recip();
        directions.extend(vector.iter().map(|block| block.map(|x| x * scale)));
    }
    directions
}

fn matrix(directions: &[Lanes], users: usize) -> Option<ArrayView2<'_, f32>> {
    let values = directions.as_flattened();
    ArrayView2::from_shape((users, values.len() / users), values).ok()
}

/// The k-means centres of a sample of the writers, or `None` if one cell will do.
fn centres(vectors: &TopicVectors, writers: &[u32]) -> Option<Array2<f32>> {
    let count = Some((writers.len() / CELLS.0).min(CELLS.1)).filter(|&count| count > 1)?;
    let sample = directions(vectors, &writers[..count * SAMPLE_PER_CELL]);
    let sample = matrix(&sample, count * SAMPLE_PER_CELL)?;
    let model = KMeans::params(count)
        .init_method(KMeansInit::Precomputed(sample.slice(s![..count, ..]).to_owned()))
        .n_runs(1)
        .max_n_iterations(ROUNDS)
        .fit(&DatasetBase::from(sample));
    Some(model.ok()?.centroids().clone())
}

/// The members of each cell, in a random order.
fn cells(vectors: &TopicVectors, writers: &[u32], seed: u64) -> Vec<Vec<u32>> {
    let drawn = shuffled(writers.iter().copied(), seed);
    let Some(centres) = centres(vectors, &drawn) else { return vec![drawn] };
    // The nearest centre to a unit vector x is the one with the largest x·c - c·c / 2.
    let offsets = centres.map_axis(Axis(1), |centre| centre.dot(&centre) / 2.0);
    let assign = |users: &[u32]| -> Option<Vec<usize>> {
        let scores = matrix(&directions(vectors, users), users.len())?.dot(&centres.t()) - &offsets;
        let best = |best: (usize, f32), (cell, score)| if score > best.1 { (cell, score) } else { best };
        Some(scores.outer_iter().map(|row| row.iter().copied().enumerate().fold((0, f32::MIN), best).0).collect())
    };
    let assigned: Vec<_> = writers.par_chunks(USERS_PER_PRODUCT).filter_map(assign).collect();
    let (mut cell_of, mut cells) = (vec![0u8; vectors.users()], vec![Vec::new(); centres.nrows()]);
    writers.iter().zip(assigned.into_iter().flatten()).for_each(|(&user, cell)| cell_of[user as usize] = cell as u8);
    drawn.into_iter().for_each(|user| cells[usize::from(cell_of[user as usize])].push(user));
    cells
}

/// One row for each member of a cell.
fn nearest(vectors: &TopicVectors, members: &[u32], most: usize, comparisons: usize, seed: u64) -> Rows {
    let (directions, blocks) = (directions(vectors, members), vectors.blocks);
    let direction = |at: usize| &directions[at * blocks..][..blocks];
    // Everyone looks the same random distances ahead. Memory is then read in order, and the edges
    // span the cell, where a sliding window would make a chain for the partition to cut anywhere.
    let mut distances = shuffled(1..members.len(), seed);
    distances.truncate(comparisons);
    Rows::build(members.len(), members.len() * most, |at, row| {
        for distance in &distances {
            let ahead = at + distance;
            let other = ahead.checked_sub(members.len()).unwrap_or(ahead);
            row.push((members[other], dot(direction(at), direction(other))));
        }
        row.retain(|entry| entry.1 > 0.0);
        keep_heaviest(row, most);
    })
}

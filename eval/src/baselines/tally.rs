//! Sparse sums over dense ids, and the best of them.

/// Ids with their scores.
pub type Scored = Vec<(u32, f64)>;

/// Scratch space whose use costs only as much as the ids that are touched.
#[derive(Default)]
pub struct Tally {
    /// For each id, one more than its place in `sums`, or zero.
    places: Vec<u32>,
    sums: Scored,
}

impl Tally {
    /// The total of each id's terms.
    pub fn sum(&mut self, terms: impl IntoIterator<Item = (u32, f64)>) -> Scored {
        terms.into_iter().for_each(|(id, term)| {
            if self.places.len() <= id as usize {
                self.places.resize(id as usize + 1, 0);
            }
            let place = &mut self.places[id as usize];
            if *place == 0 {
                self.sums.push((id, 0.0));
                *place = self.sums.len() as u32;
            }
            self.sums[*place as usize - 1].1 += term;
        });
        self.sums.iter().for_each(|&(id, _)| self.places[id as usize] = 0);
        std::mem::take(&mut self.sums)
    }
}

/// The `count` highest scores in order. Of two equal ones, the id that appeared later wins.
pub fn best(mut scored: Scored, count: usize) -> Scored {
    let order = |a: &(u32, f64), b: &(u32, f64)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
    if count < scored.len() {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored
}

/// The scores, scaled so that they add up to `total`.
pub fn scaled_to(total: f64, scored: Scored) -> impl Iterator<Item = (u32, f64)> {
    let sum: f64 = scored.iter().map(|(_, score)| score).sum();
    scored.into_iter().map(move |(id, score)| (id, total * score / sum))
}

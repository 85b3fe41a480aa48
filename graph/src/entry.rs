//! Lists of `(id, weight)`: ranking, merging and scaling them.

/// An id and its weight.
pub(crate) type Entry = (u32, f32);

/// Orders positive weights from the heaviest, and equal ones by id.
fn rank(&(id, weight): &Entry) -> u64 {
    u64::from(!weight.to_bits()) << 32 | u64::from(id)
}

/// Keeps the `most` heaviest entries, in no particular order.
pub(crate) fn keep_heaviest(row: &mut Vec<Entry>, most: usize) {
    if row.len() > most {
        row.select_nth_unstable_by_key(most, rank);
        row.truncate(most);
    }
}

/// Keeps the `most` heaviest entries, heaviest first.
pub(crate) fn keep_ranked(row: &mut Vec<Entry>, most: usize) {
    keep_heaviest(row, most);
    row.sort_unstable_by_key(rank);
}

/// Sorts by id and sums the weights of equal ids.
pub(crate) fn merge_equal(row: &mut Vec<Entry>) {
    row.sort_unstable_by_key(|&(id, weight)| u64::from(id) << 32 | u64::from(weight.to_bits()));
    row.dedup_by(|next, kept| {
        let equal = next.0 == kept.0;
        if equal {
            kept.1 += next.1;
        }
        equal
    });
}

/// The entries with their weights multiplied by `factor`, less any that this leaves weightless.
pub(crate) fn scaled(row: impl Iterator<Item = Entry>, factor: f32) -> impl Iterator<Item = Entry> {
    row.map(move |(id, weight)| (id, weight * factor)).filter(|entry| entry.1 > 0.0)
}

/// The entries scaled so that their weights sum to `total`.
pub(crate) fn shared_out(row: impl Iterator<Item = Entry> + Clone, total: f32) -> impl Iterator<Item = Entry> {
    scaled(row.clone(), total / row.map(|entry| entry.1).sum::<f32>())
}

//! How well one list answers one question.

/// The share of the right tags that are among the first `depth`.
pub fn recall(list: &[u32], right: &[u32], depth: usize) -> f64 {
    hits(list, right, depth).count() as f64 / right.len() as f64
}

/// The share of the first `depth` places that hold a right tag. An empty place is a wrong one.
pub fn precision(list: &[u32], right: &[u32], depth: usize) -> f64 {
    hits(list, right, depth).count() as f64 / depth as f64
}

/// The discounted gain of the first `depth` places, as a share of the most that any list could have.
pub fn ndcg(list: &[u32], right: &[u32], depth: usize) -> f64 {
    let gain = |sum: f64, place: usize| sum + 1.0 / (place as f64 + 2.0).log2();
    hits(list, right, depth).fold(0.0, gain) / (0..right.len().min(depth)).fold(0.0, gain)
}

fn hits(list: &[u32], right: &[u32], depth: usize) -> impl Iterator<Item = usize> {
    list.iter().take(depth).enumerate().filter(|(_, tag)| right.contains(tag)).map(|(place, _)| place)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn precision_divides_by_the_depth_and_recall_by_the_right_tags() {
        let (list, right) = ([1, 7, 8, 9, 6], [1, 2]);
        assert_eq!((precision(&list, &right, 5), recall(&list, &right, 5)), (0.2, 0.5));
        assert_eq!(precision(&[1], &right, 5), 0.2);
    }

    #[test]
    fn ndcg_discounts_by_the_logarithm_of_the_place() {
        // Hits in the second and third places: (0.6309 + 0.5) / (1 + 0.6309).
        assert!((ndcg(&[7, 1, 2], &[1, 2], 10) - 0.6934).abs() < 1e-4);
        assert_eq!(ndcg(&[1, 7], &[1, 2, 3], 1), 1.0);
        assert_eq!(ndcg(&[], &[1], 10), 0.0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn moving_the_right_tags_to_the_front_lowers_no_metric(
            list in Just((0..40).collect::<Vec<u32>>()).prop_shuffle(),
            right in prop::sample::subsequence((0..50).collect::<Vec<u32>>(), 1..12),
            depth in 1..35usize,
        ) {
            let mut better = list.clone();
            better.sort_by_key(|tag| !right.contains(tag));
            for metric in [recall, precision, ndcg] {
                let (before, after) = (metric(&list, &right, depth), metric(&better, &right, depth));
                prop_assert!(0.0 <= before && before <= after && after <= 1.0);
            }
        }
    }
}

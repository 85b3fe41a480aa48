//! T5's relative positions: near distances have a bucket each, and far ones share.

use crate::checkpoint::Config;

/// The bucket of every distance from a query to a key, for one stack.
pub(crate) struct Buckets {
    reach: usize,
    /// Indexed by `key - query + reach`.
    by_distance: Vec<u32>,
}

impl Buckets {
    /// Half of the buckets for each direction.
    pub(crate) fn encoder(config: &Config) -> Self {
        let half = config.relative_attention_num_buckets / 2;
        Self::new(config.relative_attention_max_distance, half, half)
    }

    /// All of the buckets for the past, since a decoder never sees ahead.
    pub(crate) fn decoder(config: &Config) -> Self {
        Self::new(config.relative_attention_max_distance, config.relative_attention_num_buckets, 0)
    }

    fn new(reach: usize, count: usize, offset_ahead: usize) -> Self {
        let exact = count / 2;
        let bucket = |distance: usize| {
            if distance < exact {
                return distance;
            }
            // In f32 and in this order, so that a distance on a boundary falls as in PyTorch.
            let span = (reach as f64 / exact as f64).ln() as f32;
            let far = (distance as f32 / exact as f32).ln() / span * (count - exact) as f32;
            (exact + far as usize).min(count - 1)
        };
        let behind = (0..=reach).rev().map(bucket);
        let ahead = (1..=reach).map(|distance| offset_ahead + bucket(distance));
        Self { reach, by_distance: behind.chain(ahead).map(|bucket| bucket as u32).collect() }
    }

    #[inline(always)]
    pub(crate) fn get(&self, query: usize, key: usize) -> u32 {
        self.by_distance[(key + self.reach).saturating_sub(query).min(2 * self.reach)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decoder_is_exact_twice_as_far_back_as_an_encoder() {
        let (encoder, decoder) = (Buckets::new(128, 16, 16), Buckets::new(128, 32, 0));
        let back = |buckets: &Buckets| [0, 7, 9, 15, 16, 500].map(|by| buckets.get(500, 500 - by));
        assert_eq!(back(&encoder), [0, 7, 8, 9, 10, 15]);
        assert_eq!(back(&decoder), [0, 7, 9, 15, 16, 31]);
        assert_eq!([1, 7, 500].map(|key| encoder.get(0, key)), [17, 23, 31]);
    }
}

//! The model card's metrics. Tags are compared by identity, so case does not matter.

use serde::Serialize;
use tagweave_events::tag_key;

use crate::dataset::Example;
use crate::error::Result;
use crate::generator::{BATCH, Generator};
use crate::progress::{Unit, progress_bar};

/// How well generated tags match the authors'. *Macro* averages over posts, and *micro* over tags.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Scores {
    /// Posts that were scored.
    pub examples: usize,
    /// The share of a post's generated tags that its author used.
    pub macro_precision: f64,
    /// The share of an author's tags that were generated.
    pub macro_recall: f64,
    /// The mean of each post's F1.
    pub macro_f1: f64,
    /// The share of all generated tags that were right.
    pub micro_precision: f64,
    /// The share of all the authors' tags that were generated.
    pub micro_recall: f64,
    /// The harmonic mean of those two.
    pub micro_f1: f64,
    /// The share of posts that got exactly their set of tags.
    pub exact_match: f64,
    /// The mean of intersection over union.
    pub jaccard: f64,
    /// ROUGE's F-measure with each tag as a word. Tags are distinct, so this equals macro F1.
    pub rouge_1: f64,
    /// The same for pairs of neighbouring tags.
    pub rouge_2: f64,
    /// The same for the longest common subsequence.
    pub rouge_l: f64,
    /// Tags generated for a post, on average.
    pub generated_tags: f64,
    /// Tags that an author gave a post, on average.
    pub reference_tags: f64,
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// One post's generated and reference tags, each without repeats.
struct Pair([Vec<String>; 2]);

impl Pair {
    /// The runs of `size` tags that are shared, generated and in the reference.
    fn runs(&self, size: usize) -> (usize, usize, usize) {
        let [ours, theirs] = self.0.each_ref().map(|tags| tags.windows(size));
        let shared = ours.clone().filter(|run| theirs.clone().any(|other| other == *run)).count();
        (shared, ours.len(), theirs.len())
    }

    fn longest_common_subsequence(&self) -> usize {
        let [ours, theirs] = &self.0;
        let mut lengths = vec![0; theirs.len() + 1];
        for tag in ours {
            let above = lengths.clone();
            for (at, other) in theirs.iter().enumerate() {
                let longest = if tag == other { above[at] + 1 } else { above[at + 1] };
                lengths[at + 1] = longest.max(lengths[at]);
            }
        }
        lengths[theirs.len()]
    }
}

impl Scores {
    /// Scores pairs of generated and reference tags. Neither list may repeat a tag.
    fn of<'a>(pairs: impl IntoIterator<Item = [&'a [String]; 2]>) -> Self {
        let keys = |tags: &[String]| tags.iter().map(|tag| tag_key(tag)).collect();
        let pairs: Vec<Pair> = pairs.into_iter().map(|pair| Pair(pair.map(keys))).collect();
        let mean = |score: &dyn Fn(&Pair) -> f64| {
            pairs.iter().fold(0.0, |sum, pair| sum + score(pair)) / pairs.len().max(1) as f64
        };
        let by_tags = |score: fn((usize, usize, usize)) -> f64| mean(&|pair| score(pair.runs(1)));
        let f1 = |(shared, ours, theirs)| ratio(2 * shared, ours + theirs);
        let totals @ (shared, ours, theirs) = (pairs.iter().map(|pair| pair.runs(1)))
            .fold((0, 0, 0), |sums, runs| (sums.0 + runs.0, sums.1 + runs.1, sums.2 + runs.2));
        Self {
            examples: pairs.len(),
            macro_precision: by_tags(|(shared, ours, _)| ratio(shared, ours)),
            macro_recall: by_tags(|(shared, _, theirs)| ratio(shared, theirs)),
            macro_f1: by_tags(f1),
            micro_precision: ratio(shared, ours),
            micro_recall: ratio(shared, theirs),
            micro_f1: f1(totals),
            exact_match: by_tags(|(shared, ours, theirs)| f64::from(2 * shared == ours + theirs)),
            jaccard: by_tags(|(shared, ours, theirs)| ratio(shared, ours + theirs - shared)),
            rouge_1: by_tags(f1),
            rouge_2: mean(&|pair| f1(pair.runs(2))),
            rouge_l: mean(&|pair| f1((pair.longest_common_subsequence(), pair.0[0].len(), pair.0[1].len()))),
            generated_tags: ratio(ours, pairs.len()),
            reference_tags: ratio(theirs, pairs.len()),
        }
    }
}

impl Generator {
    /// Generates tags for `examples` and scores them against the authors'.
    pub fn evaluate(&self, examples: &[Example], progress: bool) -> Result<Scores> {
        let bar = progress_bar(progress, "scoring", examples.len() as u64, Unit::Items);
        let mut generated = Vec::with_capacity(examples.len());
        for batch in examples.chunks(BATCH) {
            generated.extend(self.generate(&batch.iter().map(|it| &it.text).collect::<Vec<_>>())?);
            bar.inc(batch.len() as u64);
        }
        let pairs = generated.iter().zip(examples);
        Ok(Scores::of(pairs.map(|(ours, theirs)| [ours.tags.as_slice(), &theirs.tags])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_metric_matches_a_worked_example() {
        let words = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
        let pairs = [["b A", "a B"], ["a b d", "a b c d e"], ["", "x"]].map(|pair| pair.map(words));
        let scores = Scores::of(pairs.iter().map(|[ours, theirs]| [ours.as_slice(), theirs]));
        let expected = Scores {
            examples: 3,
            macro_precision: (1.0 + 1.0) / 3.0,
            macro_recall: (1.0 + 0.6) / 3.0,
            macro_f1: (1.0 + 0.75) / 3.0,
            micro_precision: 1.0,
            micro_recall: 5.0 / 8.0,
            micro_f1: 10.0 / 13.0,
            exact_match: 1.0 / 3.0,
            jaccard: (1.0 + 0.6) / 3.0,
            rouge_1: (1.0 + 0.75) / 3.0,
            rouge_2: (2.0 / 6.0) / 3.0,
            rouge_l: (0.5 + 0.75) / 3.0,
            generated_tags: 5.0 / 3.0,
            reference_tags: 8.0 / 3.0,
        };
        assert_eq!(scores, expected);
    }
}

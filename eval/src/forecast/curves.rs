//! How well scores tell the rows that grew from those that did not.

use crate::protocol::evenly_spread;
use crate::report::{Curves, ForecastScores};

const CURVE_POINTS: usize = 120;
const CALIBRATION_BINS: f64 = 10.0;

/// The rows with one score. Equal scores are one threshold, so no result depends on the order of the rows.
struct Level {
    score: f64,
    rows: f64,
    grew: f64,
}

/// Scores from the highest down, with their outcomes.
pub struct Ranked {
    levels: Vec<Level>,
    /// After each level, the rows so far and how many of them grew.
    running: Vec<(f64, f64)>,
    rows: f64,
    grew: f64,
}

impl Ranked {
    /// The areas mean something only if some rows grew and some did not.
    pub fn of(outcomes: impl Iterator<Item = (f32, bool)>) -> Self {
        let mut outcomes: Vec<_> = outcomes.collect();
        outcomes.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut ranked = Self { levels: Vec::new(), running: Vec::new(), rows: 0.0, grew: 0.0 };
        for same in outcomes.chunk_by(|a, b| a.0 == b.0) {
            let (rows, grew) = (same.len() as f64, same.iter().filter(|(_, grew)| *grew).count() as f64);
            (ranked.rows, ranked.grew) = (ranked.rows + rows, ranked.grew + grew);
            ranked.levels.push(Level { score: same[0].0.into(), rows, grew });
            ranked.running.push((ranked.rows, ranked.grew));
        }
        ranked
    }

    fn steps(&self) -> impl Iterator<Item = (&Level, (f64, f64))> {
        self.levels.iter().zip(self.running.iter().copied())
    }

    pub fn roc_auc(&self) -> f64 {
        let pairs: f64 =
            self.steps().map(|(level, (_, grew))| (level.rows - level.grew) * (grew - level.grew / 2.0)).sum();
        pairs / (self.grew * (self.rows - self.grew))
    }

    /// Average precision, with no interpolation.
    pub fn pr_auc(&self) -> f64 {
        self.steps().map(|(level, (rows, grew))| level.grew * grew / rows).sum::<f64>() / self.grew
    }

    /// About equally full bins, each with its rows, its mean score and the share of it that grew.
    fn bins(&self) -> Vec<(f64, [f64; 2])> {
        let mut sums = [[0.0; 3]; CALIBRATION_BINS as usize];
        for (level, (rows, _)) in self.steps() {
            let bin = &mut sums[(CALIBRATION_BINS * (rows - level.rows / 2.0) / self.rows) as usize];
            *bin = [bin[0] + level.rows, bin[1] + level.rows * level.score, bin[2] + level.grew];
        }
        let filled = sums.into_iter().rev().filter(|&[rows, ..]| rows > 0.0);
        filled.map(|[rows, scores, grew]| (rows, [scores / rows, grew / rows])).collect()
    }

    /// A row is flagged if its score is over `threshold`.
    pub fn scores(&self, name: &str, threshold: f64) -> ForecastScores {
        let flagged = self.steps().take_while(|(level, _)| level.score > threshold).last();
        let (flagged, found) = flagged.map_or((0.0, 0.0), |(_, running)| running);
        ForecastScores {
            name: name.into(),
            roc_auc: self.roc_auc(),
            pr_auc: self.pr_auc(),
            threshold,
            precision: found / flagged.max(1.0),
            recall: found / self.grew,
            f1: 2.0 * found / (flagged + self.grew),
        }
    }

    /// The mean gap between a bin's score and the share of it that grew.
    pub fn calibration_error(&self) -> f64 {
        self.bins().iter().map(|(rows, [score, grew])| rows * (score - grew).abs()).sum::<f64>() / self.rows
    }

    pub fn curves(&self, are_probabilities: bool) -> Curves {
        // Recall moves only where some row grew.
        let turns = |&nth: &usize| self.levels[nth].grew > 0.0 || nth + 1 == self.levels.len();
        let turns = evenly_spread((0..self.levels.len()).filter(turns).collect(), CURVE_POINTS);
        let points = || turns.iter().map(|&nth| self.running[nth]);
        let roc = points().map(|(rows, grew)| [(rows - grew) / (self.rows - self.grew), grew / self.grew]);
        Curves {
            roc: std::iter::once([0.0, 0.0]).chain(roc).collect(),
            precision_recall: points().map(|(rows, grew)| [grew / self.grew, grew / rows]).collect(),
            calibration: self.bins().into_iter().filter(|_| are_probabilities).map(|(_, point)| point).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_small_case_worked_by_hand() {
        let ranked = Ranked::of([(0.1, false), (0.4, false), (0.35, true), (0.8, true)].into_iter());
        let scores = ranked.scores("", 0.3);
        assert_eq!((scores.roc_auc, scores.recall, scores.f1), (0.75, 1.0, 0.8));
        assert!((scores.pr_auc - 5.0 / 6.0).abs() < 1e-12 && (scores.precision - 2.0 / 3.0).abs() < 1e-12);
        assert!((ranked.calibration_error() - (0.1 + 0.4 + 0.65 + 0.2) / 4.0).abs() < 1e-6);
    }

    #[test]
    fn one_score_for_all_is_chance_and_can_be_calibrated() {
        let ranked = Ranked::of((0..100).map(|row| (0.25, row < 25)));
        assert_eq!((ranked.roc_auc(), ranked.pr_auc(), ranked.calibration_error()), (0.5, 0.25, 0.0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn roc_auc_is_the_share_of_pairs_in_the_right_order(
            grew in prop::collection::vec(0..6u8, 1..20),
            stayed in prop::collection::vec(0..6u8, 1..20),
        ) {
            let pairs = grew.iter().flat_map(|a| stayed.iter().map(move |b| (a.cmp(b) as i8 + 1) as f64 / 2.0));
            let expected = pairs.sum::<f64>() / (grew.len() * stayed.len()) as f64;
            let rows = grew.iter().map(|&score| (score.into(), true)).chain(stayed.iter().map(|&score| (score.into(), false)));
            prop_assert!((Ranked::of(rows).roc_auc() - expected).abs() < 1e-12);
        }
    }
}

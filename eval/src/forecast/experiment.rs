//! From the hashtag-hour table to the report on the forecast.

use ndarray::Array2;

use super::curves::Ranked;
use super::models::Examples;
use super::rates::{GROWTH, HALF_LIVES};
use super::table::{FEATURES, GROUPS, HourTable, Row};
use crate::error::Result;
use crate::report::{ForecastReport, Forecaster, Growth, Importance};

/// The growth that counts as trending in each run, in percent.
const GROWTHS: [u32; 4] = [25, GROWTH, 75, 100];

/// A classifier trained on balanced classes flags what it finds more likely than not.
const EVEN_ODDS: f64 = 0.5;

fn ranked(rows: &[Row], percent: u32, score: impl Fn(&Row) -> f32) -> Ranked {
    Ranked::of(rows.iter().map(|row| (score(row), row.grows(percent))))
}

/// `None` unless rows of both kinds are there, before the cut and after it.
fn classes(table: &HourTable, percent: u32) -> Option<[Vec<usize>; 2]> {
    let of = |rows: &[Row]| {
        let class = |grows| rows.iter().filter(|row| row.grows(percent) == grows).map(|row| row.features).collect();
        Some([false, true].map(class)).filter(|classes: &[Vec<usize>; 2]| classes.iter().all(|rows| !rows.is_empty()))
    };
    of(&table.held_out).and(of(&table.training))
}

fn share_growing(rows: &[Row], percent: u32) -> f64 {
    rows.iter().filter(|row| row.grows(percent)).count() as f64 / rows.len() as f64
}

/// `None` if there is too little to train or to score on.
pub fn experiment(table: &HourTable, seed: u64) -> Result<Option<ForecastReport>> {
    let Some(main_classes) = classes(table, GROWTH) else { return Ok(None) };
    let (training, held_out) = (&table.training, &table.held_out);
    let value = |(row, column): (usize, usize)| f64::from(f32::from_bits(table.distinct[row][column]));
    let features = Array2::from_shape_fn((table.distinct.len(), FEATURES.len()), value);
    let examples = Examples { features: &features, classes: main_classes };
    let by_model = |scores: &[f32], percent| ranked(held_out, percent, |row| scores[row.features]);
    let forest = examples.random_forest(FEATURES.len(), seed)?;

    let merits: [f64; HALF_LIVES.len()] = std::array::from_fn(|nth| {
        let ranked = ranked(training, GROWTH, |row| row.poisson[nth]);
        ranked.roc_auc() + ranked.pr_auc()
    });
    let half_life = (0..merits.len()).max_by(|&a, &b| merits[a].total_cmp(&merits[b])).unwrap_or(0);
    // For a true probability, the base rate is where balanced classes would put even odds.
    let base_rate = share_growing(training, GROWTH);
    let forecaster = |name: &str, ranked: Ranked, threshold: f64, is_probability: bool| Forecaster {
        scores: ranked.scores(name, threshold),
        calibration_error: is_probability.then(|| ranked.calibration_error()),
        curves: ranked.curves(is_probability),
    };
    let forecasters = vec![
        forecaster("tagweave", ranked(held_out, GROWTH, |row| row.ours), base_rate, true),
        forecaster("logistic regression", by_model(&examples.logistic_regression(seed)?, GROWTH), EVEN_ODDS, true),
        forecaster("random forest", by_model(&forest.scores, GROWTH), EVEN_ODDS, true),
        forecaster("Mastodon's score", ranked(held_out, GROWTH, |row| row.mastodon), 0.0, false),
        forecaster("Poisson", ranked(held_out, GROWTH, |row| row.poisson[half_life]), base_rate, true),
    ];

    let forest_scores = |name: &str, examples: &Examples, width: usize, percent: u32| -> Result<_> {
        let is_main = (width, percent) == (FEATURES.len(), GROWTH);
        let scores = if is_main { &forest.scores } else { &examples.random_forest(width, seed)?.scores };
        Ok(by_model(scores, percent).scores(name, EVEN_ODDS))
    };
    let growth = |(percent, classes): (u32, _)| -> Result<_> {
        let examples = Examples { features: &features, classes };
        Ok(Growth {
            percent,
            share_growing: share_growing(held_out, percent),
            forest: forest_scores("random forest", &examples, FEATURES.len(), percent)?,
            ours: ranked(held_out, percent, |row| row.ours).scores("tagweave", base_rate),
        })
    };
    let growths = GROWTHS.into_iter().filter_map(|percent| Some((percent, classes(table, percent)?)));
    let groups = GROUPS.into_iter().map(|(name, width)| forest_scores(name, &examples, width, GROWTH));
    let importance =
        FEATURES.iter().zip(&forest.importance).map(|(&(feature, _), &share)| Importance { feature, share });
    let mut importance: Vec<_> = importance.collect();
    importance.sort_by(|a, b| b.share.total_cmp(&a.share));
    Ok(Some(ForecastReport {
        training_rows: training.len(),
        held_out_rows: held_out.len(),
        share_growing: share_growing(held_out, GROWTH),
        forecasters,
        feature_groups: groups.collect::<Result<_>>()?,
        growths: growths.map(growth).collect::<Result<_>>()?,
        importance,
    }))
}

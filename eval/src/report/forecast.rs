//! The results for the forecast.

use serde::Serialize;

use super::table::{Cell, Table};
use crate::evaluation::Task;
use crate::wording::counted;

/// How every forecaster did, and the paper's further experiments on its random forest.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ForecastReport {
    /// The hashtag-hours that the paper's classifiers learned from.
    pub training_rows: usize,
    /// The hashtag-hours that everything is scored on.
    pub held_out_rows: usize,
    /// The share of those that grew, which is also the PR-AUC of chance.
    pub share_growing: f64,
    /// Ours, the paper's two, Mastodon's score and the Poisson baseline.
    pub forecasters: Vec<Forecaster>,
    /// The forest as each group of features is added.
    pub feature_groups: Vec<ForecastScores>,
    /// The results for each definition of trending.
    pub growths: Vec<Growth>,
    /// The forest's features, most important first.
    pub importance: Vec<Importance>,
}

/// One row of the main table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Forecaster {
    /// Its name and scores.
    #[serde(flatten)]
    pub scores: ForecastScores,
    /// Expected calibration error, if its scores are probabilities.
    pub calibration_error: Option<f64>,
    /// Points to plot.
    pub curves: Curves,
}

/// How well some scores pick the tags that grow.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ForecastScores {
    /// What gave the scores.
    pub name: String,
    /// The chance that a row that grew is scored above one that did not.
    pub roc_auc: f64,
    /// Average precision.
    pub pr_auc: f64,
    /// A row is flagged if its score is over this.
    pub threshold: f64,
    /// The share of the flagged rows that grew.
    pub precision: f64,
    /// The share of the rows that grew that are flagged.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
}

/// Curves, as `[x, y]` points.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curves {
    /// The true positive rate by the false positive rate.
    pub roc: Vec<[f64; 2]>,
    /// Precision by recall.
    pub precision_recall: Vec<[f64; 2]>,
    /// The share that grew by the mean score, for each bin. Empty unless the scores are probabilities.
    pub calibration: Vec<[f64; 2]>,
}

/// The results when trending means growth of `percent`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Growth {
    /// The growth from one hour to the next.
    pub percent: u32,
    /// The share of the held-out rows that grew so much.
    pub share_growing: f64,
    /// A forest trained for it.
    pub forest: ForecastScores,
    /// Our forecaster, which is always trained for 50%.
    pub ours: ForecastScores,
}

/// How much the forest leans on one feature.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Importance {
    /// The feature.
    pub feature: &'static str,
    /// Its share of the fall in impurity.
    pub share: f64,
}

const COLUMNS: [&str; 5] = ["ROC-AUC", "PR-AUC", "precision", "recall", "F1"];

impl ForecastScores {
    fn cells(&self) -> Vec<Cell> {
        [self.roc_auc, self.pr_auc, self.precision, self.recall, self.f1].map(Cell::from).into()
    }
}

fn table(
    subject: &'static str,
    caption: &str,
    header: &[&[&str]],
    rows: impl Iterator<Item = (String, Vec<Cell>)>,
) -> Table {
    let header = header.concat().into_iter().map(String::from).collect();
    Table { task: Task::Forecast, subject, caption: caption.into(), header, rows: rows.collect() }
}

impl ForecastReport {
    pub(super) fn tables(&self) -> [Table; 4] {
        let caption = format!(
            "{}, of which {:.2}% grew by half. The regression and the forest learned from {}.",
            counted(self.held_out_rows, "hashtag-hour"),
            100.0 * self.share_growing,
            counted(self.training_rows, "earlier one")
        );
        let forecasters = self.forecasters.iter().map(|Forecaster { scores, calibration_error, .. }| {
            (scores.name.clone(), scores.cells().into_iter().chain([(*calibration_error).into()]).collect())
        });
        let growths = self.growths.iter().map(|Growth { percent, share_growing, forest, ours }| {
            let more = [ours.roc_auc, ours.pr_auc, *share_growing].map(Cell::from);
            (format!("{percent}%"), forest.cells().into_iter().chain(more).collect())
        });
        [
            table("the coming hour", &caption, &[&["method"], &COLUMNS, &["calibration error"]], forecasters),
            table(
                "feature groups",
                "The random forest, as each group of features is added.",
                &[&["features"], &COLUMNS],
                self.feature_groups.iter().map(|scores| (scores.name.clone(), scores.cells())),
            ),
            table(
                "growth thresholds",
                "The random forest is trained for each threshold, and tagweave always for 50%.",
                &[&["growth"], &COLUMNS, &["tagweave ROC-AUC", "tagweave PR-AUC", "share growing"]],
                growths,
            ),
            table(
                "feature importance",
                "Each feature's share of the random forest's fall in impurity.",
                &[&["feature", "importance"]],
                self.importance.iter().map(|of| (of.feature.into(), vec![of.share.into()])),
            ),
        ]
    }
}

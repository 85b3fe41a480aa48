//! The results of the ablation by source.

use serde::Serialize;
use tagweave_engine::training::{Ablation, Scores};

use super::table::{Cell, Table};
use crate::evaluation::Task;
use crate::wording::{counted, name_of};

/// One task's rankers, each trained without some sources.
#[derive(Clone, Debug, Serialize)]
pub struct AblationReport {
    /// The task.
    pub task: Task,
    /// The first has every source.
    pub rankers: Vec<Ablation>,
}

/// Recall at 1, 10 and 30, or else PR-AUC.
fn figures(scores: &Scores) -> Vec<f64> {
    scores.recall.into_iter().flatten().chain(scores.average_precision).map(f64::from).collect()
}

fn label(ranker: &Ablation) -> String {
    match &ranker.without[..] {
        [] => "nothing".into(),
        sources => sources.iter().map(|source| name_of(source).replace('_', " ")).collect::<Vec<_>>().join(", "),
    }
}

impl AblationReport {
    /// The columns, and the place of the one that is compared.
    fn columns(&self) -> (&'static [&'static str], usize) {
        if self.task == Task::Forecast { (&["PR-AUC"], 0) } else { (&["recall@1", "recall@10", "recall@30"], 1) }
    }

    pub(super) fn headline(&self) -> &'static str {
        let (columns, headline) = self.columns();
        columns[headline]
    }

    /// What each ranker lacks, and how far that moves the headline figure.
    pub(super) fn changes(&self) -> Vec<(String, f64)> {
        let headline = |ranker: &Ablation| figures(&ranker.scores)[self.columns().1];
        self.rankers.iter().map(|ranker| (label(ranker), headline(ranker) - headline(&self.rankers[0]))).collect()
    }

    pub(super) fn table(&self) -> Table {
        let questions = counted(self.rankers.first().map_or(0, |ranker| ranker.scores.questions as usize), "question");
        let rows = self.rankers.iter().zip(self.changes()).map(|(ranker, (label, change))| {
            let cells = figures(&ranker.scores).into_iter().map(Cell::from);
            (label, cells.chain([Cell::text(format!("{change:+.4}"))]).collect())
        });
        let columns = ["without"].iter().chain(self.columns().0).map(|&column| column.into());
        Table {
            task: self.task,
            subject: "ablation by source",
            caption: format!(
                "Rankers trained from nothing and scored on {questions} of their own. Compare these rows only with each other."
            ),
            header: columns.chain([format!("change in {}", self.headline())]).collect(),
            rows: rows.collect(),
        }
    }
}

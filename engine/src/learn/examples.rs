//! Past questions with their candidates, features and right answers, and how well margins answer them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Task, sigmoid, softmax};
use crate::features::{Column, Rows, Source, Sources};

/// Examples for one task, question after question.
#[derive(Clone, Serialize, Deserialize)]
pub struct Examples {
    /// What they are examples of.
    pub task: Task,
    /// The features of each row.
    pub columns: Vec<Column>,
    /// Feature values, row after row.
    pub values: Vec<f32>,
    /// For each row, its share of the right answer. Right tags that were no candidates have the rest.
    pub labels: Vec<f32>,
    /// For each row, the log of how many rows it stands for, since most wrong ones are left out of training.
    pub offsets: Vec<f32>,
    pub(crate) proposers: Vec<Sources>,
    /// The row after each question's last.
    pub ends: Vec<usize>,
}

/// How well a ranker answers some examples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// How many questions there were.
    pub questions: u32,
    /// The mean loss that training lowers.
    pub loss: f32,
    /// Recall at 1, 10 and 30. A forecast has none.
    pub recall: Option<[f32; 3]>,
    /// A forecast's average precision, or PR-AUC.
    pub average_precision: Option<f32>,
}

impl Examples {
    pub(crate) fn new(task: Task) -> Self {
        Self {
            task,
            columns: Vec::new(),
            values: Vec::new(),
            labels: Vec::new(),
            offsets: Vec::new(),
            proposers: Vec::new(),
            ends: Vec::new(),
        }
    }

    pub(crate) fn push_row(&mut self, label: f32, offset: f32, proposers: Sources) {
        self.labels.push(label);
        self.offsets.push(offset);
        self.proposers.push(proposers);
    }

    /// Gives the rows of a lone question their features, and ends it.
    pub(crate) fn describe_question(&mut self, describe: impl FnOnce(&mut Rows)) {
        let mut rows = Rows::naming();
        describe(&mut rows);
        (self.values, self.columns) = (rows.values, rows.columns);
        self.end_question();
    }

    fn end_question(&mut self) {
        self.ends.push(self.labels.len());
    }

    /// Each question's rows.
    pub fn questions(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        std::iter::once(&0).chain(&self.ends).zip(&self.ends).map(|(&start, &end)| start..end)
    }

    /// The features, one a line, as they are listed beside each shipped ranker.
    pub fn feature_list(&self) -> String {
        self.columns.iter().map(|column| format!("{:?} {}\n", column.source, column.name)).collect()
    }

    /// Adds more examples of the same task.
    pub fn append(&mut self, more: &Self) {
        if self.columns.is_empty() {
            self.columns.clone_from(&more.columns);
        }
        self.ends.extend(more.ends.iter().map(|end| self.labels.len() + end));
        self.values.extend(&more.values);
        self.labels.extend(&more.labels);
        self.offsets.extend(&more.offsets);
        self.proposers.extend(&more.proposers);
    }

    /// The same questions, had these sources given neither features nor candidates.
    pub fn without(&self, sources: &[Source]) -> Self {
        let kept: Vec<usize> =
            (0..self.columns.len()).filter(|&at| !sources.contains(&self.columns[at].source)).collect();
        let mut left =
            Self { columns: kept.iter().map(|&at| self.columns[at].clone()).collect(), ..Self::new(self.task) };
        for rows in self.questions() {
            let stays = |&row: &usize| {
                self.task == Task::Forecast || self.proposers[row].iter().any(|source| !sources.contains(&source))
            };
            for row in rows.filter(stays) {
                left.values.extend(kept.iter().map(|at| self.values[row * self.columns.len() + at]));
                left.push_row(self.labels[row], self.offsets[row], self.proposers[row]);
            }
            left.end_question();
        }
        left
    }

    /// Scores margins given to examples from which no row was left out.
    pub fn score(&self, margins: &[f32]) -> Scores {
        let best_first = |rows: Range<usize>| {
            let mut order: Vec<usize> = rows.collect();
            order.sort_by(|&a, &b| margins[b].total_cmp(&margins[a]));
            order.into_iter().map(|row| f64::from(self.labels[row]))
        };
        let surprise = |chance: f32| -f64::from(chance.max(1e-9)).ln();
        let mean = |sum: f64, count: usize| (sum / count.max(1) as f64) as f32;
        let questions = self.ends.len();
        if self.task == Task::Forecast {
            let loss = margins
                .iter()
                .zip(&self.labels)
                .map(|(&margin, &label)| surprise(sigmoid(if label > 0.0 { margin } else { -margin })));
            let hits = best_first(0..margins.len()).zip(1..).filter(|&(label, _)| label > 0.0);
            let precisions: Vec<f64> = hits
                .zip(1..)
                .map(|((_, place), found): ((f64, u32), u32)| f64::from(found) / f64::from(place))
                .collect();
            let average_precision = Some(mean(precisions.iter().sum(), precisions.len()));
            return Scores {
                questions: margins.len() as u32,
                loss: mean(loss.sum(), margins.len()),
                recall: None,
                average_precision,
            };
        }
        let (mut loss, mut recall) = (0.0, [0.0; 3]);
        for rows in self.questions() {
            let mut chances = margins[rows.clone()].to_vec();
            softmax(&mut chances);
            loss += chances
                .iter()
                .zip(&self.labels[rows.clone()])
                .map(|(&chance, &label)| f64::from(label) * surprise(chance))
                .sum::<f64>();
            let found: Vec<f64> = best_first(rows).collect();
            recall.iter_mut().zip([1, 10, 30]).for_each(|(sum, depth)| *sum += found.iter().take(depth).sum::<f64>());
        }
        Scores {
            questions: questions as u32,
            loss: mean(loss, questions),
            recall: Some(recall.map(|sum| mean(sum, questions))),
            average_precision: None,
        }
    }
}

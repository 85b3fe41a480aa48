//! The results for discovery or for drafts.

use serde::Serialize;

use super::table::{Cell, Table};
use crate::evaluation::Task;
use crate::ranking::{DEEPEST, DEPTHS, HEADLINE};
use crate::wording::{counted, name_of};

/// A figure with its 95% bootstrap interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The figure on the questions as they are.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// How every method did on one task.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RankingReport {
    /// Discovery or drafts.
    pub task: Task,
    /// How many lists each method was asked for.
    pub questions: usize,
    /// How many users they were for.
    pub users: usize,
    /// The mean share of a question's right tags that nobody had used yet.
    pub new_tags: f64,
    /// The engine's methods, then those from files, then the baselines.
    pub methods: Vec<MethodScores>,
    /// The questions, grouped by how much their user had posted.
    pub by_activity: Vec<ActivityGroup>,
}

/// How one method did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MethodScores {
    /// Its name.
    pub method: String,
    /// Its scores on the first 1, 5, 10, 20 and 30 tags.
    pub at: Vec<AtDepth>,
    /// The share of the existing tags that are in at least one of its lists.
    pub coverage: Estimate,
    /// The questions for which it gave no tag. They score zero.
    pub unanswered: usize,
    /// How far the first method is ahead of this one in recall@10.
    pub lead_of_first: Option<Comparison>,
}

/// Means over the questions, for the first `k` tags of each list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AtDepth {
    /// How many tags count.
    pub k: usize,
    /// The share of the right tags that are among them.
    pub recall: Estimate,
    /// The right tags among them, divided by `k`.
    pub precision: Estimate,
    /// Normalised discounted cumulative gain.
    pub ndcg: Estimate,
}

/// A paired comparison of two methods.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The mean difference.
    pub difference: Estimate,
    /// From a two-sided randomisation test over users.
    pub p_value: f64,
}

/// The questions whose users had posted about equally often.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ActivityGroup {
    /// The fewest earlier posts.
    pub fewest_posts: usize,
    /// The most, if there is a limit.
    pub most_posts: Option<usize>,
    /// How many questions the group has.
    pub questions: usize,
    /// Each method's recall@10, in the order of the methods.
    pub recall: Vec<f64>,
}

impl ActivityGroup {
    pub(super) fn label(&self) -> String {
        match self.most_posts {
            Some(0) => "0".into(),
            Some(most) => format!("{}-{most}", self.fewest_posts),
            None => format!("{}+", self.fewest_posts),
        }
    }
}

/// Resampling fewer users than this understates how much the figures could move.
const FEW_USERS: usize = 30;

impl RankingReport {
    pub(crate) fn cautions(&self) -> impl Iterator<Item = String> {
        let (task, users) = (name_of(self.task), self.users);
        let few = format!("{task} asks about only {}, too few to trust its figures", counted(users, "user"));
        let silent = self
            .methods
            .iter()
            .filter(|scores| scores.unanswered > 0)
            .map(|scores| format!("{} ({})", scores.method, scores.unanswered));
        let silent = silent.collect::<Vec<_>>().join("; ");
        let silent = (!silent.is_empty()).then(|| format!("in {task}, questions with no list score zero: {silent}"));
        (users < FEW_USERS).then_some(few).into_iter().chain(silent)
    }

    pub(super) fn tables(&self) -> [Table; 3] {
        [self.recall(), self.detail(), self.activity()]
    }

    fn table(
        &self,
        subject: &'static str,
        caption: String,
        columns: impl IntoIterator<Item = String>,
        cells: impl Fn(usize, &MethodScores) -> Vec<Cell>,
    ) -> Table {
        Table {
            task: self.task,
            subject,
            caption,
            header: std::iter::once("method".into()).chain(columns).collect(),
            rows: self.methods.iter().enumerate().map(|(row, of)| (of.method.clone(), cells(row, of))).collect(),
        }
    }

    /// Discovery starts at ten tags, since a week's new tags cannot fit in fewer.
    pub(super) fn recall(&self) -> Table {
        let first = if self.task == Task::Discover { HEADLINE } else { 0 };
        let caption = format!(
            "{} about {}. {:.1}% of the right tags did not exist yet. ± is half a 95% interval.",
            counted(self.questions, "question"),
            counted(self.users, "user"),
            100.0 * self.new_tags
        );
        let columns = DEPTHS[first..].iter().map(|depth| format!("recall@{depth}"));
        self.table("recall", caption, columns, |_, scores| {
            scores.at[first..].iter().map(|at| at.recall.into()).collect()
        })
    }

    fn detail(&self) -> Table {
        let (k, first) = (DEPTHS[HEADLINE], self.methods.first().map_or("", |first| &first.method));
        let caption = format!("The lead is that of {first} over each row in recall@{k}, and p is from a paired test.");
        let columns =
            [format!("precision@{k}"), format!("nDCG@{k}"), format!("coverage@{DEEPEST}"), "lead".into(), "p".into()];
        self.table("precision, coverage and significance", caption, columns, |_, scores| {
            let (at, lead) = (scores.at[HEADLINE], scores.lead_of_first);
            let (difference, p_value) = lead.map(|lead| (lead.difference, lead.p_value)).unzip();
            vec![at.precision.into(), at.ndcg.into(), scores.coverage.into(), difference.into(), p_value.into()]
        })
    }

    fn activity(&self) -> Table {
        let caption = format!("Recall@{} by the user's earlier posts (questions in brackets).", DEPTHS[HEADLINE]);
        let columns = self.by_activity.iter().map(|group| format!("{} ({})", group.label(), group.questions));
        self.table("by user activity", caption, columns, |row, _| {
            self.by_activity.iter().map(|group| group.recall[row].into()).collect()
        })
    }
}

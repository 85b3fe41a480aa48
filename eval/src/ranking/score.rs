//! From every method's lists to the report on one task.

use super::metrics::{ndcg, precision, recall};
use super::questions::Question;
use super::resample::Resampler;
use super::{Answers, DEPTHS, HEADLINE, Sheet};
use crate::corpus::Corpus;
use crate::report::{ActivityGroup, AtDepth, Comparison, MethodScores, RankingReport};

/// The fewest earlier posts of a user in each group.
const ACTIVITY: [usize; 5] = [0, 1, 10, 100, 1_000];

type Metric = fn(&[u32], &[u32], usize) -> f64;

pub fn score(sheet: &Sheet, corpus: &Corpus, seed: u64) -> RankingReport {
    let Sheet { task, questions, answers } = sheet;
    let resampler = Resampler::new(questions.iter().map(|question| question.user), seed);
    let each = |metric: Metric, answers: &Answers, depth: usize| -> Vec<f64> {
        answers.lists.iter().zip(questions).map(|(list, question)| metric(list, &question.right, depth)).collect()
    };
    let past = Past::of(corpus, questions);
    let headline: Vec<_> = answers.iter().map(|answers| each(recall, answers, DEPTHS[HEADLINE])).collect();
    let methods = answers.iter().enumerate().map(|(row, answers)| {
        let at = |depth| {
            let [recall, precision, ndcg] =
                [recall, precision, ndcg].map(|metric: Metric| resampler.mean(&each(metric, answers, depth)));
            AtDepth { k: depth, recall, precision, ndcg }
        };
        let comparison = || {
            let differences: Vec<f64> = headline[0].iter().zip(&headline[row]).map(|(a, b)| a - b).collect();
            Comparison { difference: resampler.mean(&differences), p_value: resampler.p_value(&differences) }
        };
        MethodScores {
            method: answers.method.clone(),
            at: DEPTHS.map(at).into(),
            coverage: resampler.coverage(&answers.lists, &corpus.tags, |tag| past.exists[tag as usize]),
            unanswered: answers.lists.iter().filter(|list| list.is_empty()).count(),
            lead_of_first: (row > 0).then(comparison),
        }
    });
    RankingReport {
        task: *task,
        questions: questions.len(),
        users: resampler.users(),
        new_tags: past.new_shares / questions.len() as f64,
        methods: methods.collect(),
        by_activity: by_activity(&past.activity, &headline),
    }
}

/// What had happened by the time of each question.
struct Past {
    /// For each question, the posts that its user had made.
    activity: Vec<usize>,
    /// The sum over questions of the share of right tags that nobody had used in public.
    new_shares: f64,
    /// Whether each tag had been used in public by the last question.
    exists: Vec<bool>,
}

impl Past {
    fn of(corpus: &Corpus, questions: &[Question]) -> Self {
        let mut past = Self { activity: Vec::new(), new_shares: 0.0, exists: vec![false; corpus.tags.len()] };
        let (mut posts, mut seen) = (vec![0; corpus.users.len()], 0);
        for Question { moment, user, right, .. } in questions {
            for post in &corpus.posts[seen..moment.posts] {
                posts[post.user as usize] += 1;
                post.public_tags().iter().for_each(|&tag| past.exists[tag as usize] = true);
            }
            seen = moment.posts;
            past.activity.push(posts[*user as usize]);
            let new = right.iter().filter(|&&tag| !past.exists[tag as usize]).count();
            past.new_shares += new as f64 / right.len() as f64;
        }
        past
    }
}

fn by_activity(activity: &[usize], recalls: &[Vec<f64>]) -> Vec<ActivityGroup> {
    let group = |(nth, &fewest_posts): (usize, &usize)| {
        let most_posts = ACTIVITY.get(nth + 1).map(|next| next - 1);
        let range = fewest_posts..=most_posts.unwrap_or(usize::MAX);
        let members: Vec<usize> = (0..activity.len()).filter(|&question| range.contains(&activity[question])).collect();
        let mean = |of: &Vec<f64>| members.iter().map(|&question| of[question]).sum::<f64>() / members.len() as f64;
        let recall = recalls.iter().map(mean).collect();
        (!members.is_empty()).then_some(ActivityGroup { fewest_posts, most_posts, questions: members.len(), recall })
    };
    ACTIVITY.iter().enumerate().filter_map(group).collect()
}

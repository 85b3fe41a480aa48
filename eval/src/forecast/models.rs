//! The paper's two classifiers, each trained on equally many rows of either class.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_logistic::LogisticRegression;
use linfa_trees::{DecisionTree, TreeNode};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rand::SeedableRng;
use rand::seq::{IndexedRandom, index};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};

/// The rows of each class that are drawn for the regression, and for one tree.
const REGRESSION_ROWS: usize = 20_000;
const TREE_ROWS: usize = 2_000;

const TREES: u64 = 50;
const DEPTH: usize = 8;
const LEAF_ROWS: f32 = 20.0;

/// linfa breaks a tie between classes by hash order. This weight on one class, exact in every sum, leaves no ties.
const TIE_BREAKER: f32 = 1.0 + 1.0 / 4096.0;

/// What to learn from. Both classifiers score every row of `features`.
pub struct Examples<'a> {
    pub features: &'a Array2<f64>,
    /// The rows of `features` that did not grow and those that did, once for each time. Neither may be empty.
    pub classes: [Vec<usize>; 2],
}

pub struct Forest {
    /// The mean over the trees of the share of growing rows in a row's leaf.
    pub scores: Vec<f32>,
    /// Each feature's share of the fall in impurity, weighed by the rows that reach each split.
    pub importance: Vec<f64>,
}

impl Examples<'_> {
    fn balanced(&self, each: usize, random: &mut ChaCha8Rng) -> (Array2<f64>, Array1<bool>) {
        let drawn = (0..2 * each).filter_map(|nth| self.classes[nth % 2].choose(random).copied());
        (self.features.select(Axis(0), &drawn.collect::<Vec<_>>()), (0..2 * each).map(|nth| nth % 2 == 1).collect())
    }

    pub fn logistic_regression(&self, seed: u64) -> Result<Vec<f32>> {
        let (rows, labels) = self.balanced(REGRESSION_ROWS, &mut ChaCha8Rng::seed_from_u64(seed));
        let mean = rows.sum_axis(Axis(0)) / rows.nrows() as f64;
        let spread = rows.std_axis(Axis(0), 0.0).mapv(|spread| if spread > 1e-9 { spread } else { 1.0 });
        let standard = |rows: &Array2<f64>| (rows - &mean) / &spread;
        let model = LogisticRegression::default().fit(&Dataset::new(standard(&rows), labels)).map_err(failed)?;
        let of_growth = |chance: &f64| (if model.labels().pos.class { *chance } else { 1.0 - chance }) as f32;
        Ok(model.predict_probabilities(&standard(self.features)).iter().map(of_growth).collect())
    }

    /// A forest over the first `width` features. linfa cannot draw features for each split, so each tree draws
    /// two thirds of them.
    pub fn random_forest(&self, width: usize, seed: u64) -> Result<Forest> {
        let grow = |nth: u64| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(nth);
            let columns = index::sample(&mut random, width, (2 * width).div_ceil(3)).into_vec();
            let (rows, labels) = self.balanced(TREE_ROWS, &mut random);
            let weights = labels.mapv(|grows| if grows { TIE_BREAKER } else { 1.0 });
            let sample = Dataset::new(rows.select(Axis(1), &columns), labels).with_weights(weights);
            let tree = DecisionTree::params()
                .max_depth(Some(DEPTH))
                .min_weight_leaf(LEAF_ROWS)
                .fit(&sample)
                .map_err(failed)?;
            let scores = leaf_shares(&tree, &sample.records, &sample.targets, &self.features.select(Axis(1), &columns));
            Ok((scores, columns.into_iter().zip(impurity_falls(&tree, &sample.records)).collect::<Vec<_>>()))
        };
        let mut forest = Forest { scores: vec![0.0; self.features.nrows()], importance: vec![0.0; width] };
        for (shares, falls) in (0..TREES).into_par_iter().map(grow).collect::<Result<Vec<_>>>()? {
            forest.scores.iter_mut().zip(shares).for_each(|(score, share)| *score += share / TREES as f32);
            falls.into_iter().for_each(|(feature, fall)| forest.importance[feature] += fall);
        }
        let total = forest.importance.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        forest.importance.iter_mut().for_each(|fall| *fall /= total);
        Ok(forest)
    }
}

type Tree = DecisionTree<f64, bool>;

/// The nodes that a row passes, from the root to its leaf.
fn path<'a>(tree: &'a Tree, row: ArrayView1<f64>) -> impl Iterator<Item = &'a TreeNode<f64, bool>> {
    std::iter::successors(Some(tree.root_node()), move |node| {
        let (feature, value, _) = node.split();
        if node.is_leaf() { None } else { node.children()[usize::from(row[feature] >= value)].as_deref() }
    })
}

/// For each row that is `asked`, the share of the training rows in its leaf that grew. linfa gives only the class.
fn leaf_shares(tree: &Tree, rows: &Array2<f64>, labels: &Array1<bool>, asked: &Array2<f64>) -> Vec<f32> {
    let leaf = |row: ArrayView1<f64>| path(tree, row).last().map(std::ptr::from_ref);
    let mut counts: FxHashMap<_, [f32; 2]> = FxHashMap::default();
    for (row, &grew) in rows.rows().into_iter().zip(labels) {
        counts.entry(leaf(row)).or_default()[usize::from(grew)] += 1.0;
    }
    let share = |row| counts.get(&leaf(row)).map_or(0.5, |[stayed, grew]| grew / (stayed + grew));
    asked.rows().into_iter().map(share).collect()
}

/// linfa's own importance counts a split of forty rows as much as the root.
fn impurity_falls(tree: &Tree, rows: &Array2<f64>) -> Vec<f64> {
    let mut falls = vec![0.0; rows.ncols()];
    for node in rows.rows().into_iter().flat_map(|row| path(tree, row)).filter(|node| !node.is_leaf()) {
        let (feature, _, fall) = node.split();
        falls[feature] += fall;
    }
    falls
}

fn failed(cause: impl ToString) -> Error {
    Error::Classifier(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_classifiers_find_a_rare_class_planted_in_one_feature() {
        let features = Array2::from_shape_fn((200, 3), |(row, column)| [row * 7 % 5, row, row * 3 % 11][column] as f64);
        let examples = Examples { features: &features, classes: [(0..190).collect(), (190..200).collect()] };
        let forest = examples.random_forest(3, 0).unwrap();
        for scores in [&examples.logistic_regression(0).unwrap(), &forest.scores] {
            assert!(scores[..150].iter().all(|&score| score < 0.5), "{scores:?}");
            assert!(scores[190..].iter().all(|&score| score > 0.5), "{scores:?}");
        }
        assert!(forest.importance[1] > 0.5, "{:?}", forest.importance);
        assert_eq!(forest.scores, examples.random_forest(3, 0).unwrap().scores);
    }
}

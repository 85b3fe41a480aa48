//! Training data from posts, by the model card's cleaning rules and its split.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use tagweave_events::tag_key;

use crate::error::{AtPath, Error, Result};
use crate::files::write_whole;
use crate::hash::sha256;
use crate::prompt::{clean, distinct, parse_tags};

/// A post with fewer words says too little to tag.
const MIN_WORDS: usize = 4;
/// A post with more tags is keyword stuffing.
const MAX_TAGS: usize = 20;

static DECORATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[#＃]+|[\p{P}--_]+$").expect("the pattern is valid"));

/// A post and the tags that its author chose.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Example {
    /// The text.
    pub text: String,
    /// The tags in the author's order, without `#`.
    pub tags: Vec<String>,
}

impl Example {
    /// The cleaned post, if it passes the card's rules.
    fn from_post(text: &str, tags: &[String]) -> Option<Self> {
        // The model's own clean-up misses the full-width sign, which would leave the answer in.
        let text = clean(&text.replace('＃', "#"));
        let bare: Vec<_> = tags.iter().map(|tag| DECORATION.replace_all(tag.trim(), "")).collect();
        // Some platforms allow tags, such as `sci-fi`, that the model's output cannot express.
        let writable = |tag: &&str| parse_tags(&format!("#{tag}")) == [*tag];
        let tags = distinct(bare.iter().map(AsRef::as_ref).filter(writable));
        let passes = text.split(' ').count() >= MIN_WORDS && (1..=MAX_TAGS).contains(&tags.len());
        passes.then_some(Self { text, tags })
    }

    fn tag_set(&self) -> Vec<String> {
        let mut keys: Vec<String> = self.tags.iter().map(|tag| tag_key(tag)).collect();
        keys.sort_unstable();
        keys
    }

    /// Reads a file of JSON Lines, as [`Dataset::write`] makes them. It must hold an example.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let mut examples = Vec::new();
        for (number, line) in (1..).zip(BufReader::new(File::open(path).at(path)?).lines()) {
            let line = line.at(path)?;
            if !line.trim().is_empty() {
                let bad = |cause| Error::Input(format!("{}:{number}: {cause}", path.display()));
                let Self { text, tags } = serde_json::from_str(&line).map_err(bad)?;
                let tags = distinct(tags.iter().map(|tag| tag.trim_start_matches('#')));
                examples.push(Self { text, tags });
            }
        }
        if examples.is_empty() {
            return Err(Error::Input(format!("{} holds no examples", path.display())));
        }
        Ok(examples)
    }
}

/// The figures of the model card's two tables on its data.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Counts {
    /// Posts that were offered.
    pub raw_rows: usize,
    /// Posts with under 4 words, no tags or over 20.
    pub removed_by_cleaning: usize,
    /// Posts with the text and the tags of another.
    pub duplicates_removed: usize,
    /// What is left.
    pub usable_examples: usize,
    /// Examples to train on.
    pub train: usize,
    /// Examples to choose the best checkpoint by.
    pub validation: usize,
    /// Examples to score it on.
    pub test: usize,
    /// Distinct tags.
    pub unique_hashtags: usize,
    /// Uses of them.
    pub hashtag_occurrences: usize,
    /// Tags in an example, on average.
    pub mean_hashtags: f64,
    /// Tags in the middle example.
    pub median_hashtags: usize,
    /// Words in an example, on average.
    pub mean_words: f64,
}

/// Examples split 80/10/10, with no text in two parts.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// Examples to train on.
    pub train: Vec<Example>,
    /// Examples to choose the best checkpoint by.
    pub validation: Vec<Example>,
    /// Examples to score it on.
    pub test: Vec<Example>,
    /// What became of the posts.
    pub counts: Counts,
}

impl Dataset {
    /// The file of the training examples in a data set's folder.
    pub const TRAIN: &str = "train.jsonl";
    /// The file of the validation examples.
    pub const VALIDATION: &str = "validation.jsonl";
    /// The file of the test examples.
    pub const TEST: &str = "test.jsonl";

    /// Cleans and splits posts, each a text and its tags. Their order does not matter.
    pub fn prepare(posts: impl IntoIterator<Item = (String, Vec<String>)>, seed: u64) -> Self {
        let mut counts = Counts::default();
        // Ordering texts by a seeded hash shuffles them, and keeps equal ones together.
        let mut by_text = BTreeMap::<_, Vec<Example>>::new();
        for (text, tags) in posts {
            counts.raw_rows += 1;
            match Example::from_post(&text, &tags) {
                Some(it) => by_text.entry(sha256(format!("{seed} {}", it.text))).or_default().push(it),
                None => counts.removed_by_cleaning += 1,
            }
        }
        let texts = by_text.len();
        let [mut train, mut validation, mut test] = [Vec::new(), Vec::new(), Vec::new()];
        for (rank, mut group) in by_text.into_values().enumerate() {
            group.sort_unstable();
            let mut seen = HashSet::new();
            group.retain(|example| seen.insert(example.tag_set()));
            match rank * 10 / texts {
                8 => validation.append(&mut group),
                9 => test.append(&mut group),
                _ => train.append(&mut group),
            }
        }

        let all = || train.iter().chain(&validation).chain(&test);
        let mut sizes: Vec<usize> = all().map(|example| example.tags.len()).collect();
        sizes.sort_unstable();
        let mean = |total: usize| total as f64 / sizes.len().max(1) as f64;
        let counts = Counts {
            duplicates_removed: counts.raw_rows - counts.removed_by_cleaning - sizes.len(),
            usable_examples: sizes.len(),
            train: train.len(),
            validation: validation.len(),
            test: test.len(),
            unique_hashtags: all().flat_map(Example::tag_set).collect::<HashSet<_>>().len(),
            hashtag_occurrences: sizes.iter().sum(),
            mean_hashtags: mean(sizes.iter().sum()),
            median_hashtags: sizes.get(sizes.len() / 2).copied().unwrap_or(0),
            mean_words: mean(all().map(|example| example.text.split(' ').count()).sum()),
            ..counts
        };
        Self { train, validation, test, counts }
    }

    /// Writes the three parts into `folder` as JSON Lines. None of them may be empty.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let parts = [(Self::TRAIN, &self.train), (Self::VALIDATION, &self.validation), (Self::TEST, &self.test)];
        if parts.iter().any(|(_, examples)| examples.is_empty()) {
            let Counts { raw_rows, usable_examples, .. } = self.counts;
            return Err(Error::Input(format!(
                "{usable_examples} of {raw_rows} posts are usable, but a split needs 10 different \
                 texts, each with {MIN_WORDS} words and a hashtag"
            )));
        }
        parts.into_iter().try_for_each(|(name, examples)| {
            write_whole(&folder.join(name), |file| {
                let mut lines = BufWriter::new(file);
                for example in examples {
                    serde_json::to_writer(&mut lines, example)?;
                    writeln!(lines)?;
                }
                lines.flush()
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn post(text: &str, tags: &str) -> (String, Vec<String>) {
        (text.into(), tags.split_whitespace().map(Into::into).collect())
    }

    #[test]
    fn the_cards_rules_clean_and_count() {
        let stuffed: String = (0..21).map(|number| format!("t{number} ")).collect();
        let posts = [
            post("one two #Rust three ＃AI four", "##Rust ＃AI! rust sci-fi"),
            post("one  two three four", "ai RUST"),
            post("one two three four", "other"),
            post("only three words #a #b", "a b"),
            post("no tags on this one", ""),
            post("far too many tags here", &stuffed),
        ];
        let Dataset { train, counts, .. } = Dataset::prepare(posts, 42);
        assert!(train.iter().all(|example| example.text == "one two three four"));
        assert_eq!(train[0].tags, ["Rust", "AI"]);
        assert_eq!(train[1].tags, ["other"]);
        assert_eq!((counts.removed_by_cleaning, counts.duplicates_removed), (3, 1));
        assert_eq!((counts.unique_hashtags, counts.mean_hashtags, counts.mean_words), (3, 1.5, 4.0));
    }

    #[test]
    fn the_split_keeps_a_text_in_one_part_and_depends_on_the_seed_alone() {
        let posts = || (0..200).map(|n| post(&format!("this is post {}", n / 2), &format!("t{n}")));
        let split = Dataset::prepare(posts(), 42);
        let parts = [&split.train, &split.validation, &split.test];
        assert_eq!(parts.map(Vec::len), [160, 20, 20]);
        let texts = parts.map(|part| part.iter().map(|it| &it.text).collect::<HashSet<_>>().len());
        assert_eq!(texts, [80, 10, 10]);
        assert_eq!(Dataset::prepare(posts().rev(), 42), split);
        assert_ne!(Dataset::prepare(posts(), 43).test, split.test);
    }
}

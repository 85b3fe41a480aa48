//! Rows of features, each filed under the source it comes from.

use serde::{Deserialize, Serialize};

/// A kind of evidence for a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// How much everyone uses it, and how that is changing.
    Popular,
    /// Its use at this time of the day, week or year.
    Season,
    /// The people whom the user follows, reposts, answers or mentions, and those who respond to them.
    Network,
    /// The user's stable community, their nearest neighbours in the graph, and people in the same place.
    Community,
    /// People who use the same tags or words.
    SimilarUsers,
    /// The words of the draft, or of the user's latest posts.
    Text,
    /// The tags it is written beside.
    Related,
    /// The user's own use of it. For a forecast, the habits of those who use it.
    Habit,
    /// The draft's words spell it.
    Spelling,
    /// mT5 wrote it.
    Generator,
}

impl Source {
    /// Every source.
    pub const ALL: [Self; 10] = [
        Self::Popular,
        Self::Season,
        Self::Network,
        Self::Community,
        Self::SimilarUsers,
        Self::Text,
        Self::Related,
        Self::Habit,
        Self::Spelling,
        Self::Generator,
    ];
}

/// A set of sources.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Sources(u16);

impl Sources {
    pub fn insert(&mut self, source: Source) {
        self.0 |= 1 << source as u16;
    }

    pub fn contains(self, source: Source) -> bool {
        self.0 & (1 << source as u16) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Source> {
        Source::ALL.into_iter().filter(move |&source| self.contains(source))
    }
}

impl From<Source> for Sources {
    fn from(source: Source) -> Self {
        Self(1 << source as u16)
    }
}

/// One feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Where it comes from.
    pub source: Source,
    /// What it measures.
    pub name: String,
}

/// About how many features a row has.
const USUAL_WIDTH: usize = 160;

/// Feature values, row after row. A feature is named where it is computed, so adding one touches one place.
#[derive(Default)]
pub struct Rows {
    pub values: Vec<f32>,
    /// Filled only when the names are wanted.
    pub columns: Vec<Column>,
    naming: bool,
}

impl Rows {
    pub fn with_room(rows: usize) -> Self {
        Self { values: Vec::with_capacity(rows * USUAL_WIDTH), ..Self::default() }
    }

    pub fn naming() -> Self {
        Self { naming: true, ..Self::default() }
    }

    /// The first row names the columns.
    pub fn end_row(&mut self) {
        self.naming = false;
    }

    #[inline]
    pub fn put(&mut self, source: Source, name: &str, value: f32) {
        self.values.push(value);
        if self.naming {
            self.columns.push(Column { source, name: name.to_owned() });
        }
    }

    /// One measure at several scales, or for several groups.
    #[inline]
    pub fn put_each<const N: usize>(&mut self, source: Source, name: &str, variants: [&str; N], values: [f32; N]) {
        self.values.extend(values);
        if self.naming {
            self.columns.extend(variants.map(|variant| Column { source, name: format!("{name}_{variant}") }));
        }
    }
}

/// `part / whole`, or zero where there is no whole.
#[inline]
pub fn ratio(part: f32, whole: f32) -> f32 {
    if whole > 1e-30 { part / whole } else { 0.0 }
}

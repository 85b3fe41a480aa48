//! The tags: some are always there, and others are born at a steady rate and fade.

use rand::{Rng, rngs::SmallRng};

use super::Simulation;
use super::calendar::DAY;
use super::chance::{About, generator};
use super::people::People;
use super::words::{COMMON_TAGS, OCCASIONS, THEMES, Theme, push_camel_case, push_coined};

/// A community's posts for each tag that is born in it.
const POSTS_PER_TAG: f64 = 40.0;
/// The mean age of a passing tag when a user comes upon it by themselves, in seconds.
const MEAN_AGE: f64 = 4.0 * DAY;
/// The age in seconds past which nobody passes a tag on. Tags are being born for this long before
/// the simulation starts, so that its first day is like any other.
const LIFETIME: f64 = 14.0 * DAY;
/// A user takes the most appealing of this many tags, which gives their uses a heavy tail.
const CHOICES: usize = 3;

/// A tag, by what it is made from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    /// The `nth` of those that everyone uses.
    Common { nth: u8 },
    /// A subject of a theme, such as `Sourdough`.
    Staple { theme: u8, subject: u8 },
    /// The `nth` tag born in a community, such as `SourdoughWeek`.
    Passing { community: u16, nth: u32 },
}

/// Communities take the themes in turn.
pub(super) fn theme_of(community: usize) -> &'static Theme {
    &THEMES[community % THEMES.len()]
}

impl Tag {
    pub fn staple(community: usize, subject: usize) -> Self {
        Self::Staple { theme: (community % THEMES.len()) as u8, subject: subject as u8 }
    }

    /// The community whose words go with the tag, and the subject, if it is a passing tag.
    pub fn origin(self) -> Option<(usize, usize)> {
        let Self::Passing { community, nth } = self else { return None };
        Some((community.into(), nth as usize % theme_of(community.into()).subjects.len()))
    }

    /// Appends the tag with its `#`.
    pub fn push_to(self, text: &mut String) {
        text.push('#');
        match self {
            Self::Common { nth } => push_camel_case(text, COMMON_TAGS[usize::from(nth)]),
            Self::Staple { theme, subject } => {
                push_camel_case(text, THEMES[usize::from(theme)].subjects[usize::from(subject)]);
            }
            Self::Passing { community, nth } => {
                let (subjects, nth) = (&theme_of(community.into()).subjects, nth as usize);
                // Communities with one theme are told apart by a made-up name.
                if let Some(chapter) = (usize::from(community) / THEMES.len()).checked_sub(1) {
                    let mut name = String::new();
                    push_coined(&mut name, chapter);
                    push_camel_case(text, &name);
                }
                push_camel_case(text, subjects[nth % subjects.len()]);
                push_camel_case(text, OCCASIONS[(nth + usize::from(community) * 5) % OCCASIONS.len()]);
                let edition = nth / (subjects.len() * OCCASIONS.len());
                if edition > 0 {
                    text.push_str(&(edition + 1).to_string());
                }
            }
        }
    }
}

/// The births of passing tags.
pub(super) struct Births {
    seed: u64,
    /// For each community, the tags born in a second.
    rates: Vec<f64>,
}

impl Births {
    pub fn new(simulation: &Simulation, people: &People, span: f64) -> Self {
        let rate = |c| (people.size_of(c) * simulation.posts_per_user) as f64 / POSTS_PER_TAG / span;
        Self { seed: simulation.seed, rates: (0..people.communities()).map(rate).collect() }
    }

    fn count_by(&self, community: usize, moment: f64) -> u32 {
        ((moment + LIFETIME) * self.rates[community]) as u32
    }

    /// The next tag to be born in the community after a moment.
    pub fn next(&self, community: usize, moment: f64) -> Tag {
        Tag::Passing { community: community as u16, nth: self.count_by(community, moment) + 1 }
    }

    /// A tag that is in fashion in the community.
    pub fn current(&self, community: usize, moment: f64, rng: &mut SmallRng) -> Tag {
        let choices = [(); CHOICES].map(|()| {
            let age = -MEAN_AGE * (1.0 - rng.random::<f64>()).ln();
            let nth = self.count_by(community, moment - age % LIFETIME);
            (generator(self.seed, About::Appeal, (community as u64) << 32 | u64::from(nth)).random::<u32>(), nth)
        });
        Tag::Passing { community: community as u16, nth: choices.into_iter().fold((0, 0), Ord::max).1 }
    }

    /// Whether the tag is a passing one that users still pass on.
    pub fn is_catching(&self, tag: Tag, moment: f64) -> bool {
        matches!(tag, Tag::Passing { community, nth } if nth >= self.count_by(community.into(), moment - LIFETIME))
    }
}

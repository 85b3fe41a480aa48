//! One past question, as rows of features and labels.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tagweave_events::{TokenKind, tokens};

use super::Examples;

use crate::ids::TagId;
use crate::rank::{Ask, Case};

/// A wrong candidate is trained on for sure up to this place in some source's list, and ever less often after.
const SURE_PLACES: f32 = 3.0;
const RAREST_KEPT: f32 = 0.05;

/// A post as the draft that it is an example of.
pub fn without_hashtags(text: &str) -> String {
    let mut draft = String::new();
    let mut rest = text;
    for token in tokens(text).filter(|token| token.kind == TokenKind::Hashtag) {
        let start = token.text.as_ptr().addr() - rest.as_ptr().addr();
        let (before, after) = rest.split_at(start);
        draft.extend([before.trim_end_matches(['#', '＃']), " "]);
        rest = after.split_at(token.text.len()).1;
    }
    draft + rest
}

/// One question about a user or a draft.
pub struct Asked {
    pub examples: Examples,
    pub candidates: Vec<TagId>,
    pub right: Vec<TagId>,
}

impl Asked {
    pub fn of(ask: &Ask, mut right: Vec<TagId>, held_out: bool, seed: u64) -> Self {
        right.sort_unstable();
        right.dedup();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut examples, mut kept) = (Examples::new(ask.task()), Vec::new());
        Case::gather(ask, |case| {
            let candidates = case.candidates();
            let is_right = |tag: TagId| right.binary_search(&tag).is_ok();
            // With no right candidate there is nothing to learn, though a held-out question still counts as missed.
            if !held_out && !candidates.iter().any(|candidate| is_right(candidate.tag)) {
                return;
            }
            for candidate in &candidates {
                let chance = if held_out || is_right(candidate.tag) {
                    1.0
                } else {
                    (SURE_PLACES / (candidate.place + 1) as f32).clamp(RAREST_KEPT, 1.0)
                };
                if random.random::<f32>() < chance {
                    examples.push_row(
                        f32::from(is_right(candidate.tag)) / right.len() as f32,
                        -chance.ln(),
                        candidate.proposers,
                    );
                    kept.push(candidate.tag);
                }
            }
            examples.describe_question(|rows| case.describe(&kept, rows));
        });
        Self { examples, candidates: kept, right }
    }
}

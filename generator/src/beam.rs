//! Beam search, step for step as in `transformers`, for several posts at once.

use crate::checkpoint::{Search, Stopping};
use crate::error::{Error, Result};

/// A sequence that is still growing, as the decoder sees it.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    /// The post that it belongs to.
    pub post: usize,
    /// The beam of the previous step that it continues.
    pub parent: usize,
    /// Its newest token.
    pub token: u32,
    /// The sum of its tokens' log-probabilities.
    score: f32,
}

/// A possible next token.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Choice {
    pub token: u32,
    pub score: f32,
}

impl Choice {
    pub(crate) fn best_first(a: &Self, b: &Self) -> std::cmp::Ordering {
        b.score.total_cmp(&a.score).then(a.token.cmp(&b.token))
    }
}

/// A beam's likeliest next tokens.
#[derive(Clone, Default)]
pub(crate) struct Choices {
    /// How many the search needs.
    pub wanted: usize,
    /// They, with their log-probabilities, in any order.
    pub best: Vec<Choice>,
}

/// The model, as far as the search needs it.
pub(crate) trait Decoder {
    /// Advances every beam by a token, and fills its entry in `choices`.
    fn step(&mut self, beams: &[Beam], choices: &mut [Choices]) -> Result<()>;
}

/// A finished sequence, the start token included.
pub(crate) struct Hypothesis {
    pub tokens: Vec<u32>,
    pub score: f32,
}

/// The beams of one step, grouped by post, with their sequences end to end.
#[derive(Default)]
struct Frontier {
    beams: Vec<Beam>,
    tokens: Vec<u32>,
}

impl Frontier {
    fn sequence(&self, beam: usize) -> &[u32] {
        let length = self.tokens.len() / self.beams.len();
        &self.tokens[beam * length..][..length]
    }
}

/// The best sequence for each of the `posts` that `decoder` has encoded.
pub(crate) fn search(decoder: &mut impl Decoder, posts: usize, settings: &Search) -> Result<Vec<Hypothesis>> {
    let (width, token) = (settings.num_beams, settings.decoder_start_token_id);
    let mut current = Frontier {
        beams: (0..posts).map(|post| Beam { post, parent: post, token, score: 0.0 }).collect(),
        tokens: vec![token; posts],
    };
    let mut next = Frontier::default();
    let mut finished: Vec<Vec<Hypothesis>> = (0..posts).map(|_| Vec::new()).collect();
    let mut choices = vec![Choices::default(); posts * width];
    let mut candidates = Vec::new();

    for length in 1..=settings.max_new_tokens {
        if current.beams.is_empty() {
            break;
        }
        let choices = &mut choices[..current.beams.len()];
        for (beam, choices) in choices.iter_mut().enumerate() {
            // A beam can supply all of the next beams, after one token that ends it.
            choices.wanted = width + 1 + banned(current.sequence(beam), settings).count();
        }
        decoder.step(&current.beams, choices)?;

        let mut first = 0;
        for group in current.beams.chunk_by(|a, b| a.post == b.post) {
            candidates.clear();
            for (parent, beam) in (first..).zip(group) {
                let allowed = |it: &&Choice| banned(current.sequence(parent), settings).all(|token| token != it.token);
                candidates.extend(choices[parent].best.iter().filter(allowed).map(|it| Beam {
                    post: beam.post,
                    parent,
                    token: it.token,
                    score: beam.score + it.score,
                }));
            }
            first += group.len();
            candidates.sort_unstable_by(|a, b| {
                b.score.total_cmp(&a.score).then((a.parent, a.token).cmp(&(b.parent, b.token)))
            });
            let finished = &mut finished[group[0].post];
            advance(&candidates, length, settings, &current, &mut next, finished);
        }
        std::mem::swap(&mut current, &mut next);
        next.beams.clear();
        next.tokens.clear();
    }
    let best = |all: Vec<Hypothesis>| all.into_iter().next().filter(|it| it.score.is_finite());
    let failure = || Error::compute("its scores are not finite, so the weights are unsound");
    finished.into_iter().map(|all| best(all).ok_or_else(failure)).collect()
}

/// Sorts one post's ranked candidates into finished sequences and the next step's beams.
fn advance(
    candidates: &[Beam],
    length: usize,
    settings: &Search,
    current: &Frontier,
    next: &mut Frontier,
    finished: &mut Vec<Hypothesis>,
) {
    let width = settings.num_beams;
    let per_token = |score: f32, length: usize| score / (length as f32).powf(settings.length_penalty);
    let ends = |it: &Beam| it.token == settings.eos_token_id || length == settings.max_new_tokens;
    for beam in candidates.iter().take(width).filter(|beam| ends(beam)) {
        let tokens = [current.sequence(beam.parent), &[beam.token]].concat();
        let score = per_token(beam.score, length);
        finished.insert(finished.partition_point(|it| it.score >= score), Hypothesis { tokens, score });
        finished.truncate(width);
    }
    let mut running = candidates.iter().filter(|beam| !ends(beam)).take(width).peekable();
    if let (Some(best), Some(worst)) = (running.peek(), finished.get(width - 1)) {
        let horizon = match settings.early_stopping {
            Stopping::AtOnce => return,
            Stopping::WhenBetterIsImpossible if settings.length_penalty > 0.0 => settings.max_new_tokens,
            _ => length,
        };
        if per_token(best.score, horizon) <= worst.score {
            return;
        }
    }
    for beam in running {
        next.beams.push(*beam);
        next.tokens.extend(current.sequence(beam.parent).iter().chain([&beam.token]));
    }
}

/// The tokens that may not follow `sequence`: they would repeat an n-gram, or end it too soon.
fn banned<'a>(sequence: &'a [u32], settings: &Search) -> impl Iterator<Item = u32> + use<'a> {
    let size = settings.no_repeat_ngram_size;
    let grams = (size > 0).then(|| sequence.windows(size)).into_iter().flatten();
    let repeats = grams.filter_map(|gram| {
        let (last, start) = gram.split_last()?;
        sequence.ends_with(start).then_some(*last)
    });
    repeats.chain((sequence.len() <= settings.min_new_tokens).then_some(settings.eos_token_id))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A model whose next token depends only on the last. Token 0 starts and token 1 ends.
    struct Chain([[f32; 4]; 4]);

    impl Decoder for Chain {
        fn step(&mut self, beams: &[Beam], choices: &mut [Choices]) -> Result<()> {
            for (beam, choices) in beams.iter().zip(choices) {
                let chances = (0..).zip(self.0[beam.token as usize]).filter(|(_, p)| *p > 0.0);
                choices.best = chances.map(|(token, p)| Choice { token, score: p.ln() }).collect();
            }
            Ok(())
        }
    }

    fn best(settings: Search) -> Hypothesis {
        let from_start = [0.0, 0.0, 0.6, 0.4];
        let mut chain = Chain([from_start, [0.0; 4], [0.0, 0.4, 0.35, 0.25], [0.0, 0.9, 0.1, 0.0]]);
        search(&mut chain, 1, &settings).unwrap().remove(0)
    }

    #[test]
    fn two_beams_find_the_sequence_that_greedy_search_misses() {
        assert_eq!(best(Search { num_beams: 1, ..Search::default() }).tokens, [0, 2, 1]);
        let found = best(Search { num_beams: 2, ..Search::default() });
        assert_eq!(found.tokens, [0, 3, 1]);
        assert!((found.score - (0.4f32 * 0.9).ln() / 2.0).abs() < 1e-6);
    }

    #[test]
    fn a_forced_length_is_reached_without_repeating_a_trigram() {
        let settings = Search { num_beams: 1, min_new_tokens: 4, ..Search::default() };
        assert_eq!(best(settings).tokens, [0, 2, 2, 2, 3, 1]);
    }

    #[test]
    fn without_early_stopping_a_longer_sequence_can_still_win() {
        let run = |early_stopping| {
            let settings = Search { num_beams: 2, max_new_tokens: 6, ..Search::default() };
            best(Search { early_stopping, length_penalty: 3.0, ..settings }).tokens
        };
        assert_eq!(run(Stopping::AtOnce), [0, 3, 1]);
        // ln(0.6 × 0.35² × 0.25 × 0.9) / 5³ is -0.0328, and the best of 6 tokens gets -0.0334.
        assert_eq!(run(Stopping::WhenBetterIsImpossible), [0, 2, 2, 2, 3, 1]);
    }
}

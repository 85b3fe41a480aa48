//! Tags that the text spells, wholly or in part.

use rustc_hash::FxHashMap;
use tagweave_events::{TokenKind, is_stop_word};

use super::Evidence;
use crate::features::Source::Spelling as Source;
use crate::features::{Rows, ratio};
use crate::ids::{TagId, TermId};
use crate::rank::Ask;
use crate::rank::pool::Pool;
use crate::rank::probe::Probe;

/// The most words in a row that can spell a tag, or whose initials can.
const LONGEST_RUN: usize = 5;

/// A shorter word, in bytes, turns up inside tags by chance.
const SHORTEST_PART: usize = 3;

/// The most words of a draft that are looked for inside tags.
const MOST_PARTS: usize = 60;

#[derive(Clone, Copy, Default)]
struct Spelled {
    words: f32,
    initials: f32,
    /// 1 for a plain word, 2 for a capitalised one, 3 for a mention and 4 for a cashtag.
    kind: f32,
    /// How many words of the draft come before it.
    place: f32,
}

pub struct Spelling<'a> {
    ask: &'a Ask<'a>,
    probe: &'a Probe,
    /// In the order of the draft.
    found: Vec<TagId>,
    spelled: FxHashMap<TagId, Spelled>,
    parts: Vec<&'a str>,
    /// The tags that a cashtag or a mention among the probe's terms names.
    signed: FxHashMap<TagId, TermId>,
}

impl<'a> Spelling<'a> {
    pub fn gather(ask: &'a Ask<'a>, probe: &'a Probe) -> Self {
        let language = ask.draft.as_ref().map(|draft| draft.language).unwrap_or_default();
        let mut this = Self {
            ask,
            probe,

            found: Vec::new(),
            spelled: FxHashMap::default(),
            parts: Vec::new(),
            signed: probe
                .terms
                .iter()
                .filter_map(|term| {
                    Some((ask.ledger.tags.get(ask.ledger.terms.name(term.term).strip_prefix(['$', '@'])?)?, term.term))
                })
                .collect(),
        };
        let tokens = ask.draft.iter().flat_map(|draft| &draft.tokens);
        let words: Vec<(&str, f32)> = tokens
            .filter_map(|(token, folded)| match token.kind {
                TokenKind::Word => Some((folded.as_str(), 1.0 + f32::from(token.text.starts_with(char::is_uppercase)))),
                TokenKind::Mention => Some((folded.as_str(), 3.0)),
                TokenKind::Cashtag => Some((folded.trim_start_matches('$'), 4.0)),
                TokenKind::Hashtag | TokenKind::Url | TokenKind::Symbol => None,
            })
            .collect();
        for (start, &(first, kind)) in words.iter().enumerate() {
            let (mut joined, mut initials, mut capitals) = (String::new(), String::new(), true);
            for (count, &(word, word_kind)) in (1u8..).zip(words[start..].iter().take(LONGEST_RUN)) {
                joined.push_str(word);
                initials.extend(word.chars().next());
                capitals &= word_kind == 2.0;
                if let Some(spelled) = this.note(&joined, kind, start) {
                    spelled.words = count.into();
                }
                if let Some(spelled) = (capitals && count > 1).then(|| this.note(&initials, kind, start)).flatten() {
                    spelled.initials = count.into();
                }
            }
            let telling = first.len() >= SHORTEST_PART && !is_stop_word(first, language);
            if telling && this.parts.len() < MOST_PARTS && !this.parts.contains(&first) {
                this.parts.push(first);
            }
        }
        this
    }

    fn note(&mut self, key: &str, kind: f32, place: usize) -> Option<&mut Spelled> {
        let tag = self.ask.ledger.tags.get(key)?;
        Some(self.spelled.entry(tag).or_insert_with(|| {
            self.found.push(tag);
            Spelled { kind, place: place as f32, ..Spelled::default() }
        }))
    }

    pub fn spelled(&self) -> Vec<TagId> {
        self.found.iter().copied().filter(|tag| self.spelled[tag].words > 0.0).collect()
    }
}

/// Where `part` starts in `whole`. Both are a few bytes, for which `str::find` takes longer to set up than to search.
fn find(whole: &str, part: &str) -> Option<usize> {
    whole.as_bytes().windows(part.len()).position(|window| window[0] == part.as_bytes()[0] && window == part.as_bytes())
}

impl Evidence for Spelling<'_> {
    fn propose(&self, pool: &mut Pool) {
        let Ask { ledger, index, .. } = self.ask;
        let users = |tag: TagId| (tag, 1.0 + index.tags[tag].users.len() as f32);
        pool.take_best(Source, 30, self.found.iter().copied().map(users));
        let terms = self.probe.terms.iter().map(|term| ledger.terms.name(term.term).trim_start_matches(['$', '@']));
        pool.take(Source, self.ask.either(15, 6), terms.filter_map(|name| ledger.tags.get(name)));
    }

    fn describe(&self, tag: TagId, rows: &mut Rows) {
        let Ask { ledger, index, .. } = self.ask;
        let name = ledger.tags.name(tag);
        let latest = index.tags[tag].uses.last().map(|one| ledger.tags_of(self.ask.cards[one.post].content));
        let term = latest.and_then(|mut tags| tags.find(|written| written.tag == tag)?.word);
        let as_word = term.map_or(0, |term| index.frequency[term]) as f32;
        rows.put(Source, "as_word", as_word / (index.posts as f32 + 1.0));
        rows.put(Source, "tag_per_word", index.tags[tag].uses.len() as f32 / (as_word + 1.0));
        let Some(draft) = &self.ask.draft else {
            let written = |term: Option<_>| term.and_then(|term| self.probe.written.get(&term)).copied().unwrap_or(0.0);
            let signed = self.signed.get(&tag).copied();
            rows.put(Source, "user_writes_it", written(term) + written(signed));
            return;
        };
        let Spelled { words, initials, kind, place } = self.spelled.get(&tag).copied().unwrap_or_default();
        rows.put_each(Source, "spelled", ["words", "initials", "kind", "place"], [words, initials, kind, place]);
        rows.put(Source, "same_stem", f32::from(term.is_some() && draft.terms.contains(&term)));
        let (mut covered, mut inside) = (0u128, 0.0);
        for part in &self.parts {
            if let Some(at) = find(name, part) {
                covered |= u128::MAX.unbounded_shr(128u32.saturating_sub(part.len() as u32)).unbounded_shl(at as u32);
            } else if name.len() > SHORTEST_PART && find(part, name).is_some() {
                inside = f32::max(inside, ratio(name.len() as f32, part.len() as f32));
            }
        }
        let covered = covered.count_ones() as f32;
        rows.put_each(
            Source,
            "covered",
            ["bytes", "share", "inside_word"],
            [covered, ratio(covered, name.len() as f32), inside],
        );
    }
}

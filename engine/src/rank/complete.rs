//! Completes a tag that is being typed.

use tagweave_events::tag_key;

use super::present::{own_spelling, usage};
use super::{Ask, Case, Reasons, display};
use crate::best::best_first;
use crate::clock::{DAY, decay};
use crate::error::Result;
use crate::features::Source;
use crate::ids::TagId;

use crate::reply::RankedTag;

/// How many more matches than were asked for the ranker chooses among.
const SPARE: usize = 40;

/// The most matches looked at. A prefix that has more is short, and the shortlist has its best ones.
const MOST_MATCHES: usize = 20_000;

/// The bands of a list, lowest first. A score is its band plus a share below one.
#[derive(Clone, Copy)]
enum Band {
    OneOff,
    Others,
    Own,
    Exact,
}

/// `ask` has an empty draft, so that the ranker for drafts says what fits the user.
pub fn complete(ask: &Ask, prefix: &str) -> Result<Vec<RankedTag>> {
    let (ledger, index) = (ask.ledger, ask.index);
    let prefix = tag_key(prefix.trim());
    let matches = |tag: &TagId| ledger.tags.name(*tag).starts_with(&prefix);
    let shortlist = &ask.model.shortlist;
    let listed = shortlist.recent.iter().chain(&shortlist.lasting).copied();
    let own = ask.history().into_iter().flat_map(|history| history.used_tags()).take(MOST_MATCHES);
    let public = ledger.tags.starting_with(&prefix).filter(|&tag| !index.tags[tag].uses.is_empty()).take(MOST_MATCHES);
    let lately = ask.latest(ask.language).take(200).flat_map(|(_, card)| ledger.tag_ids_of(card.content));
    let own: Vec<TagId> = own.filter(matches).collect();
    let mut found: Vec<TagId> = listed.chain(lately).filter(matches).chain(public).chain(own.iter().copied()).collect();
    let exact = ledger.tags.get(&prefix);
    found.extend(exact);
    found.sort_unstable();
    found.dedup();

    let band = |tag: TagId| match index.tags[tag].uses.len() {
        _ if Some(tag) == exact => Band::Exact,
        _ if own.binary_search(&tag).is_ok() => Band::Own,
        0 | 1 => Band::OneOff,
        _ => Band::Others,
    };
    let promise = |tag: TagId| {
        let history = &index.tags[tag];
        let idle = history.hours.last().map_or(0, |hour| ask.age(hour.at * crate::clock::HOUR));
        let weight = (1 + history.users.len()) as f32 * (0.1 + decay(idle, 7 * DAY));
        band(tag) as u8 as f32 + weight / (weight + 100.0)
    };
    let promising = best_first(found.into_iter().map(|tag| ((ledger.tags.name(tag), tag), promise(tag))));
    let tags: Vec<TagId> =
        promising.map(|((_, tag), _)| tag).filter(|&tag| ask.allows(tag)).take(ask.limit + SPARE).collect();

    Case::gather(ask, |case| {
        let mut ranked: Vec<_> =
            tags.iter().zip(case.chances(&tags)?).map(|(&tag, fit)| (band(tag) as u8, fit, tag)).collect();
        ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let reasons = case.reasons();
        let entry = |(band, fit, tag)| entry(ask, tag, f32::from(band) + 0.99 * fit, &reasons);
        Ok(ranked.into_iter().take(ask.limit).map(entry).collect())
    })
}

fn entry(ask: &Ask, tag: TagId, score: f32, reasons: &Reasons) -> RankedTag {
    let own = own_spelling(ask, tag);
    let source = if own.is_some() { Source::Habit } else { Source::Spelling };
    let name = own.unwrap_or_else(|| display(ask, tag));
    let entry = RankedTag::new(name, score, [source].into_iter(), reasons.explain(Some(tag), source.into()));
    RankedTag { usage: Some(usage(ask, tag)), ..entry }
}

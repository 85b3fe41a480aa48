//! Why a tag is shown. Each reason is counted afresh from public posts or the user's own, so it is true whatever
//! the ranker made of it, and it never speaks of anyone's age, place or non-public activity.

use rustc_hash::FxHashMap;

use super::Ask;
use crate::clock::{DAY, WEEK};
use crate::features::{Source, Sources};
use crate::ids::{TagId, UserId};
use crate::model::YEAR_IN_DAYS;
use crate::reply::{Reason, ReasonCode, ReasonValues};

/// Counting stops here, and the reason then says "at least".
const MOST_COUNTED: usize = 100;

const MOST_REASONS: usize = 3;

/// Words a reason.
pub fn reason(code: ReasonCode, values: ReasonValues) -> Reason {
    let count = values.count.unwrap_or(0);
    let of = |one: &str, many: &str| {
        let floor = if values.at_least == Some(true) { "at least " } else { "" };
        format!("{floor}{count} {}", if count == 1 { one } else { many })
    };
    let people = || of("person", "people");
    let times = || if count == 1 { "once".to_owned() } else { of("time", "times") };
    let span = match values.days {
        Some(1) => " in the last day",
        Some(7) => " this week",
        Some(_) => " this month",
        None => "",
    };
    let text = match code {
        ReasonCode::InDraft => "spelled out in your draft".to_owned(),
        ReasonCode::Own => format!("you have used it {}", times()),
        ReasonCode::SimilarPosts => format!("used in {}", of("similar post", "similar posts")),
        ReasonCode::Followees => format!("used by {} you follow{span}", people()),
        ReasonCode::Community => format!("used by {} in your community{span}", people()),
        ReasonCode::Generator => "written for your text by the language model".to_owned(),
        ReasonCode::Season => format!("used {} in the coming week last year", times()),
        ReasonCode::Popular if count > 1 && values.days.is_some() => {
            format!("popular: used by {}{span}", people())
        }
        ReasonCode::Popular => format!("used by {}{span}", people()),
        ReasonCode::Related => format!("written beside it by {}", people()),
        ReasonCode::Trending => match values.usual.unwrap_or(0.0).round() {
            0.0 => format!("written by {}{span}, and by hardly anyone before", people()),
            usual => format!("written by {}{span}, up from about {usual} a day", people()),
        },
    };
    Reason { code, values, text }
}

/// A reason that counts something, unless there is nothing to count.
pub fn counting(code: ReasonCode, count: usize, stopped: bool, days: Option<u32>) -> Option<Reason> {
    let values = ReasonValues { count: Some(count as u32), at_least: stopped.then_some(true), days, usual: None };
    (count > 0).then(|| reason(code, values))
}

pub struct Reasons<'a> {
    ask: &'a Ask<'a>,
    community: Option<u32>,
    /// For each tag, how many posts like the text have it.
    similar: FxHashMap<TagId, usize>,
    spelled: Vec<TagId>,
}

impl<'a> Reasons<'a> {
    pub fn new(ask: &'a Ask<'a>, community: Option<u32>) -> Self {
        Self { ask, community, similar: FxHashMap::default(), spelled: Vec::new() }
    }

    pub fn with_text(self, similar: FxHashMap<TagId, usize>, spelled: Vec<TagId>) -> Self {
        Self { similar, spelled, ..self }
    }

    /// `tag` is `None` for one that mT5 invented.
    pub fn explain(&self, tag: Option<TagId>, sources: Sources) -> Vec<Reason> {
        let plain = |code, holds: bool| holds.then(|| reason(code, ReasonValues::default()));
        let generated = plain(ReasonCode::Generator, sources.contains(Source::Generator));
        let Some(tag) = tag else { return generated.into_iter().collect() };
        let ask = self.ask;
        let own = ask.history().map_or(0, |history| history.uses_of(tag, MOST_COUNTED).take(MOST_COUNTED).count());
        let similar = counting(ReasonCode::SimilarPosts, self.similar.get(&tag).copied().unwrap_or(0), false, None);
        let [followees, community, everyone] = self.people(tag);
        let (first, later) = ask.either((None, similar.clone()), (similar, None));
        let reasons = [
            plain(ReasonCode::InDraft, self.spelled.contains(&tag)),
            generated,
            counting(ReasonCode::Own, own, own == MOST_COUNTED, None),
            first,
            sources.contains(Source::Season).then(|| self.season(tag)).flatten(),
            followees,
            community,
            later,
            everyone,
        ];
        reasons.into_iter().flatten().take(MOST_REASONS).collect()
    }

    /// Its other users among followees, the community and everyone, in the shortest span that has any.
    fn people(&self, tag: TagId) -> [Option<Reason>; 3] {
        let ask = self.ask;
        let others =
            || ask.index.tags[tag].latest_users().filter(|&(_, user)| ask.hears(user) && Some(user) != ask.user);
        let idle = others().next().map_or(u32::MAX, |(time, _)| ask.age(time));
        let days = [7, 30].into_iter().find(|days| idle <= days * DAY);
        let lately = others().take_while(|&(time, _)| days.is_none_or(|days| ask.age(time) <= days * DAY));
        let users: Vec<UserId> = lately.take(MOST_COUNTED).map(|(_, user)| user).collect();
        let count = |holds: &dyn Fn(UserId) -> bool| users.iter().map(|&user| usize::from(holds(user))).sum::<usize>();
        let (all, followees) = (users.len(), count(&|user| ask.follows(user)));
        let members = self.community.map_or(0, |own| count(&|user| ask.model.society.community(user) == Some(own)));
        // The same people are not counted out twice.
        let wider = if all > followees.max(members) { all } else { 0 };
        [(ReasonCode::Followees, followees), (ReasonCode::Community, members), (ReasonCode::Popular, wider)]
            .map(|(code, count)| counting(code, count, all == MOST_COUNTED, days))
    }

    fn season(&self, tag: TagId) -> Option<Reason> {
        let then = self.ask.now.checked_sub(YEAR_IN_DAYS * DAY)?;
        let week = self.ask.index.tags[tag].uses_since(then).iter().take_while(|one| one.time < then + WEEK);
        let uses = week.filter(|one| self.ask.hears(one.user)).take(MOST_COUNTED).count();
        counting(ReasonCode::Season, uses, uses == MOST_COUNTED, None)
    }
}

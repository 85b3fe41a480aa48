//! Fetches posts' text from the log, the only place that holds it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use tagweave_events::Event;
use tagweave_storage::{Log, Position};

use crate::error::Result;
use crate::ids::PostId;
use crate::rank::Ask;

/// Without a draft, mT5 reads this many of the user's posts, looked for among this many of their latest.
const LATEST_POSTS: usize = 2;
const SEARCHED: usize = 100;

/// Posts, each with its log entry and its id there.
pub type Wanted = Vec<(PostId, (Position, String))>;

/// The user's latest posts of their own that have words.
pub fn latest_posts(ask: &Ask) -> Wanted {
    let written = ask.own_posts().take(SEARCHED).filter(|(_, card)| !card.is_repost() && card.content.word_count() > 0);
    written.filter_map(|(post, _)| Some((post, ask.ledger.whereabouts(post)?))).take(LATEST_POSTS).collect()
}

/// Reads each entry once. A post that has been erased meanwhile is left out.
pub fn read_texts(log: &dyn Log, wanted: Wanted) -> Result<BTreeMap<PostId, String>> {
    let mut entries: BTreeMap<Position, BTreeMap<String, PostId>> = BTreeMap::new();
    for (post, (position, name)) in wanted {
        entries.entry(position).or_default().insert(name, post);
    }
    let mut texts = BTreeMap::new();
    for (position, names) in entries {
        log.read(position..=position, &mut |_, entry| {
            let posts = entry
                .events
                .into_iter()
                .filter_map(|event| if let Event::Post(post) = event { Some(post) } else { None });
            texts.extend(posts.filter_map(|post| Some((*names.get(&post.id)?, post.text))));
            ControlFlow::Continue(())
        })?;
    }
    Ok(texts)
}

//! Walks the files of an X account's archive, each a JSON array behind a JavaScript assignment.

use std::path::Path;

use super::archive::Archive;
use super::bytes::Text;
use super::sink::{Sink, Stop};
use super::split::Splitter;
use super::unknown_format;
use crate::x::NO_POSTS;
use crate::x::archive::Owner;
use crate::{Record, Rejection, quoted};

/// How every file starts, as in `window.YTD.tweets.part0 = [`.
pub(super) const ASSIGNMENT: &[u8] = b"window.YTD.";

/// The part that a file such as `tweets-part2.js` belongs to.
fn part(name: &str) -> Option<&str> {
    name.strip_suffix(".js")?.split("-part").next()
}

pub(super) fn holds_tweets(name: &str) -> bool {
    matches!(part(name), Some("tweets" | "tweet"))
}

/// Deleted tweets, Circle tweets and messages are left where they are.
fn gives_events(part: &str) -> bool {
    matches!(part, "tweets" | "tweet" | "account" | "following" | "follower" | "block")
}

/// Reads a whole archive.
pub(super) fn read(archive: &mut Archive, sink: &mut Sink<'_>) -> Result<(), Stop> {
    let owner = owner(Some(archive), sink)?;
    for member in archive.find(|name| part(name).is_some_and(gives_events)) {
        entries(archive.enter(&member, sink)?, &owner, sink)?;
    }
    Ok(())
}

/// Reads one file of an archive. Its `tweets.js` stands for all of it.
pub(super) fn read_part(text: Text<'_>, path: Option<&Path>, sink: &mut Sink<'_>) -> Result<(), Stop> {
    let Some(path) = path else { return entries(text, &owner(None, sink)?, sink) };
    let mut archive = Archive::beside(path)?;
    if path.ends_with("tweets.js") || path.ends_with("tweet.js") {
        return read(&mut archive, sink);
    }
    let owner = owner(Some(&mut archive), sink)?;
    sink.enter(&path.to_string_lossy());
    entries(text, &owner, sink)
}

/// Gathers what the tweets' own file does not say.
fn owner(archive: Option<&mut Archive>, sink: &mut Sink<'_>) -> Result<Owner, Stop> {
    let mut owner = Owner::default();
    if let Some(archive) = archive {
        let wanted = |name: &str| matches!(part(name), Some("account" | "note-tweet" | "protected-history"));
        for member in archive.find(wanted) {
            let (_, mut splitter) = assignment(archive.enter(&member, sink)?)?;
            while let Some((line, json)) = splitter.next()? {
                json.and_then(|json| owner.learn(json))
                    .map_err(|Rejection { code, message }| Rejection::new(code, format!("line {line}: {message}")))?;
            }
        }
    }
    if owner.id.is_empty() {
        let message = "the archive's account.js, which names its author, is missing; \
                       put it beside tweets.js, or pass --archive-owner ID";
        let given = sink.options.archive_owner.clone();
        owner.id = given.ok_or_else(|| Rejection::new("missing_author", message))?;
    }
    Ok(owner)
}

fn entries(text: Text<'_>, owner: &Owner, sink: &mut Sink<'_>) -> Result<(), Stop> {
    let (part, mut splitter) = assignment(text)?;
    if !gives_events(&part) {
        let part = quoted(&part);
        let message = format!("this is an X archive's {part}, which is not read; name its tweets.js");
        return Err(Rejection::new(NO_POSTS, message).into());
    }
    while let Some((line, json)) = splitter.next()? {
        sink.put(line, json.and_then(|json| owner.read(json)).unwrap_or_else(Record::Rejected))?;
    }
    Ok(())
}

/// The name that a file assigns to, and the entries that it assigns.
fn assignment(text: Text<'_>) -> Result<(String, Splitter<'_>), Stop> {
    let name = text.head.trim_ascii_start().strip_prefix(ASSIGNMENT);
    let Some((name, equals)) = name.zip(memchr::memchr(b'=', &text.head)) else {
        return Err(unknown_format("a file of an X archive starts with `window.YTD.`"));
    };
    let name = name.iter().take_while(|&&byte| byte != b'.').map(|&byte| char::from(byte)).collect();
    let mut splitter = Splitter::new(text);
    splitter.advance(equals + 1);
    Ok((name, splitter))
}

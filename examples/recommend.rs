//! Reads a file of posts, and prints tags for a user and for a draft.
//!
//! ```sh
//! cargo run --release --example recommend -- fixtures/formats/events.jsonl wren 'Birds at first light'
//! ```

use std::error::Error;
use std::path::Path;

use tagweave::events::{ReadError, ReadOptions, Record, quoted, read};
use tagweave::{Options, Query, RankedTags, Recommender};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, user, draft] = &arguments[..] else { return Err("usage: recommend FILE USER DRAFT".into()) };

    let mut events = Vec::new();
    read(Path::new(file), &ReadOptions::default(), tagweave::now(), |item| {
        match item.record {
            Record::Event(event) => events.push(event),
            Record::Rejected(cause) => eprintln!("{}:{}: {cause}", item.file, item.line),
            Record::Skipped(_) => {}
        }
        Ok::<_, ReadError>(())
    })?;

    let recommender = Recommender::in_memory(Options::default());
    recommender.add(events)?;
    recommender.rebuild()?;

    let query = Query { limit: 5, ..Query::default() };
    print("New to this user", recommender.recommend(user, &query)?);
    print("For the draft", recommender.suggest(Some(user), draft, &query)?);
    Ok(())
}

fn print(title: &str, list: RankedTags) {
    println!("{title}:");
    for tag in list.tags {
        println!("  {} {}", quoted(&tag.tag), tag.reasons.first().map_or("", |reason| &reason.text));
    }
}

//! Random samples of an input, from which the questions and the new events are made.

mod fresh;
mod survey;

use std::fmt;
use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use tagweave::Time;
use tagweave::events::{Item, ReadOptions, Record, read};

use crate::folder::{Folder, remove};
use crate::input::Input;
use crate::report::number;
use survey::Survey;

/// Every list is in random order, and none is empty.
#[derive(Serialize, Deserialize)]
pub struct Workload {
    pub size: Size,
    /// Distinct users, each as likely as any other.
    pub users: Vec<String>,
    posts: Vec<TaggedPost>,
    /// Users, each as likely as they are followed.
    followees: Vec<String>,
    newest_post: Time,
}

#[derive(Serialize, Deserialize)]
pub struct Size {
    pub events: u64,
    posts: u64,
    users: usize,
    tags: usize,
}

#[derive(Serialize, Deserialize)]
pub struct TaggedPost {
    pub user: String,
    /// The text without its hashtags.
    pub draft: String,
    /// Its first tag.
    pub tag: String,
    text: String,
    tags: Option<Vec<String>>,
    lang: Option<String>,
}

impl Workload {
    /// The folder's workload. If it has none, one pass over the events makes it, and writes a simulation's file.
    pub fn prepare(input: &Input, folder: &Folder) -> Result<Self> {
        if folder.workload.exists() {
            return Self::load(folder);
        }
        eprintln!("preparing {}", input.name());
        remove(&folder.data)?;
        let mut survey = Survey::default();
        if let Some(simulation) = input.simulation() {
            let mut out = BufWriter::with_capacity(1 << 20, File::create(&folder.events)?);
            for event in simulation.events() {
                serde_json::to_writer(&mut out, &event)?;
                writeln!(out)?;
                survey.note(&event);
            }
            // Otherwise the disk would still be writing while the import is timed.
            out.into_inner()?.sync_all()?;
        } else {
            for file in folder.sources(input) {
                read(file, &ReadOptions::default(), tagweave::now(), |Item { file, line, record, .. }| {
                    match record {
                        Record::Event(event) => survey.note(&event),
                        Record::Skipped(_) => {}
                        Record::Rejected(rejection) => bail!("{file}:{line}: {rejection}"),
                    }
                    Ok(())
                })?;
            }
        }
        let (workload, partial) = (survey.finish(folder)?, folder.workload.with_extension("new"));
        fs::write(&partial, serde_json::to_vec(&workload)?)?;
        fs::rename(partial, &folder.workload)?;
        Ok(workload)
    }

    pub fn load(folder: &Folder) -> Result<Self> {
        Ok(serde_json::from_slice(&fs::read(&folder.workload)?)?)
    }

    pub fn user(&self, nth: usize) -> &str {
        cycle::<String>(&self.users, nth)
    }

    pub fn post(&self, nth: usize) -> &TaggedPost {
        cycle(&self.posts, nth)
    }
}

pub fn cycle<T>(items: &[T], nth: usize) -> &T {
    &items[nth % items.len()]
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [events, posts, users, tags] =
            [self.events as f64, self.posts as f64, self.users as f64, self.tags as f64].map(number);
        write!(f, "{events} events, of which {posts} are posts, with {users} users and {tags} tags.")
    }
}

//! Makes the shipped rankers again, or reports how they carry over to a corpus that they have not seen.
//!
//! `cargo run --release -p tagweave-engine --example train_defaults -- train|report CORPUS_FOLDER...`
//!
//! A folder holds `.csv` and `.jsonl.gz` files of events. Its last eight weeks are for testing, and are never read.

use std::error::Error;
use std::path::Path;

use tagweave_engine::training::{Lessons, OWN, Plan, Task, Trees, train_default};
use tagweave_engine::{Engine, Settings};
use tagweave_events::{Event, ReadError, ReadOptions, Record, Time};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DAY: i64 = 86_400;
const TEST_DAYS: i64 = 56;
const NEVER: Time = Time::from_seconds(4_000_000_000);

const TRAIN: Plan =
    Plan { weeks: 39, held_out_days: 0, training: [13_000, 13_000, 300_000], held_out: [0; 3], trials: [0; 2] };
const REPORT: Plan = Plan {
    weeks: 26,
    held_out_days: 28,
    training: [3_000, 5_000, 100_000],
    held_out: [2_000, 3_000, 200_000],
    ..TRAIN
};

fn lessons(folder: &Path, plan: Plan) -> Result<Lessons> {
    let mut files: Vec<_> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "csv" || extension == "gz"));
    files.sort();
    let mut events = Vec::new();
    for file in files {
        tagweave_events::read(&file, &ReadOptions::default(), NEVER, |item| {
            if let Record::Event(event) = item.record {
                events.push(event);
            }
            Ok::<_, ReadError>(())
        })?;
    }
    let newest = events.iter().filter_map(Event::time).max().ok_or("the corpus has no events")?;
    let cut = Time::from_seconds((newest.seconds() / DAY + 1 - TEST_DAYS) * DAY);
    events.retain(|event| event.time().is_none_or(|time| time < cut));
    let engine = Engine::in_memory(Settings::default());
    engine.ingest(events, NEVER)?;
    Ok(engine.lessons(plan, Some(cut))?)
}

fn train(corpora: &[Lessons]) -> Result<()> {
    for (task, name) in Task::ALL.into_iter().zip(["discover", "suggest", "forecast"]) {
        let trees = train_default(corpora.iter().map(|lessons| &lessons.0[task as usize].training))?
            .ok_or("no corpus was named")?;
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("defaults").join(name).with_extension("bin");
        std::fs::write(&file, Vec::from(trees))?;
        std::fs::write(file.with_extension("txt"), corpora[0].0[task as usize].training.feature_list())?;
        eprintln!("wrote {}", file.display());
    }
    Ok(())
}

/// Recall@10 for discovery, recall@1 for drafts and PR-AUC for forecasts, on each corpus's four weeks before its test.
fn report(names: &[String], corpora: &[Lessons]) -> Result<()> {
    println!("| Task | Corpus | Trained on the others | Then on its own history |\n|---|---|---|---|");
    for task in Task::ALL {
        for (at, name) in names.iter().enumerate() {
            let others = corpora.iter().enumerate().filter(|(other, _)| *other != at);
            let default = train_default(others.map(|(_, lessons)| &lessons.0[task as usize].training))?
                .ok_or("a report needs two corpora")?;
            let name = Path::new(name).file_name().unwrap_or_default().display();
            let lesson = &corpora[at].0[task as usize];
            let figure = |margins: &[f32]| {
                let scores = lesson.held_out.score(margins);
                scores
                    .recall
                    .map(|recall| recall[usize::from(task == Task::Discover)])
                    .or(scores.average_precision)
                    .unwrap_or(0.0)
            };
            let mut margins = default.margins(&lesson.held_out.values)?;
            let alone = figure(&margins);
            Trees::fit(&lesson.training, Some(&default), OWN)?.add_margins(&lesson.held_out.values, &mut margins)?;
            println!("| {task:?} | {name} | {alone:.3} | {:.3} |", figure(&margins));
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let read = |folders: &[String], plan| {
        folders.iter().map(|folder| lessons(Path::new(folder), plan)).collect::<Result<Vec<_>>>()
    };
    match arguments.split_first() {
        Some((mode, folders)) if mode == "train" => train(&read(folders, TRAIN)?),
        Some((mode, folders)) if mode == "report" => report(folders, &read(folders, REPORT)?),
        _ => Err("usage: train_defaults train|report CORPUS_FOLDER...".into()),
    }
}

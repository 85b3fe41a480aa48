//! Predictions as JSON Lines: writing ours, and reading anyone's.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use tagweave_events::{Time, quoted};

use crate::corpus::Corpus;
use crate::error::{Error, Result};
use crate::evaluation::Task;
use crate::protocol::Folds;
use crate::ranking::questions::Question;
use crate::ranking::{Answers, Sheet};

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "an id must be a string or an integer")]
enum Id {
    Text(String),
    Number(u64),
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        match id {
            Id::Text(text) => text,
            Id::Number(number) => number.to_string(),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "one JSON object on each line")]
struct Line {
    task: Option<Task>,
    method: Option<String>,
    user: Option<Id>,
    at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    post: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    text: Option<String>,
    tags: Vec<String>,
}

/// What tells one question from the others.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    User(String, Time),
    Post(String),
}

impl Key {
    fn of_question(question: &Question, corpus: &Corpus) -> Self {
        match question.draft {
            Some((post, _)) => Self::Post(corpus.posts[post].id.to_string()),
            None => Self::User(corpus.user(question.user).into(), question.moment.time),
        }
    }

    fn of_line(line: &mut Line, folds: Folds) -> std::result::Result<Self, &'static str> {
        let only_cut = (folds.count == 1).then_some(Time::from_seconds(folds.start));
        match (line.task, line.post.take(), line.user.take()) {
            (Some(Task::Forecast), ..) => Err("only discover and suggest predictions can be scored"),
            (Some(Task::Suggest) | None, Some(post), _) => Ok(Self::Post(post.into())),
            (Some(Task::Suggest), None, _) => Err("a prediction for a draft needs `post`, the id of its post"),
            (.., Some(user)) => {
                let at = line
                    .at
                    .or(only_cut)
                    .ok_or("under the weekly protocol a prediction needs `at`, its week's start")?;
                Ok(Self::User(user.into(), at))
            }
            (.., None) => Err("a prediction needs `user` for discovery, or `post` for a draft"),
        }
    }
}

/// Writes the first `methods` answers of each sheet. A line holds the whole question, and never its right tags.
pub fn write(file: &Path, corpus: &Corpus, sheets: &[Sheet], methods: usize) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(file)?);
    for Sheet { task, questions, answers } in sheets {
        for Answers { method, lists } in &answers[..methods] {
            for (question, list) in questions.iter().zip(lists) {
                let draft = question.draft.as_ref();
                let line = Line {
                    task: Some(*task),
                    method: Some(method.clone()),
                    user: Some(Id::Text(corpus.user(question.user).into())),
                    at: Some(question.moment.time),
                    post: draft.map(|&(post, _)| Id::Text(corpus.posts[post].id.to_string())),
                    text: draft.map(|(_, text)| text.clone()),
                    tags: list.iter().map(|&tag| corpus.tag(tag).into()).collect(),
                };
                serde_json::to_writer(&mut out, &line)?;
                writeln!(out)?;
            }
        }
    }
    out.flush()
}

/// Adds each method in a file to the sheets that it answers, and returns how many lines answer no question.
pub fn read(file: &Path, corpus: &mut Corpus, folds: Folds, sheets: &mut [Sheet]) -> Result<usize> {
    let mut places = FxHashMap::default();
    for (nth, sheet) in sheets.iter().enumerate() {
        let keys = sheet.questions.iter().map(|question| Key::of_question(question, corpus));
        places.extend(keys.enumerate().map(|(place, key)| (key, (nth, place))));
    }
    let text = BufReader::new(encoding_rs_io::DecodeReaderBytes::new(File::open(file).map_err(Error::in_file(file))?));
    let mut found = IndexMap::with_hasher(FxBuildHasher);
    let mut strays = 0;
    for (number, text) in (1..).zip(text.lines()) {
        let wrong = |message: &str| Error::Prediction { file: file.into(), line: number, message: message.into() };
        let text = text.map_err(|cause| wrong(&cause.to_string()))?;
        if text.trim().is_empty() {
            continue;
        }
        let mut line: Line = serde_json::from_str(&text).map_err(|cause| {
            let cause = cause.to_string().replace(" at line 1 column ", " at column ");
            wrong(&format!("{cause}; each line must be like {{\"user\": \"ada\", \"tags\": [\"birds\"]}}"))
        })?;
        let Some(&(sheet, place)) = places.get(&Key::of_line(&mut line, folds).map_err(wrong)?) else {
            strays += 1;
            continue;
        };
        let lists = found.entry((sheet, line.method)).or_insert_with(|| vec![None; sheets[sheet].questions.len()]);
        if lists[place].replace(corpus.list(&line.tags)).is_some() {
            return Err(wrong("an earlier line answers the same question; give each method its own `method`"));
        }
    }
    if found.is_empty() {
        let message = "no line answers a question of this run; use the files, task and protocol that it was made for";
        return Err(Error::in_file(file)(io::Error::other(message)));
    }
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    for ((sheet, method), lists) in found {
        let method = method.map_or_else(|| name.to_string(), |method| format!("{} in {name}", quoted(&method)));
        sheets[sheet]
            .answers
            .push(Answers { method, lists: lists.into_iter().map(Option::unwrap_or_default).collect() });
    }
    Ok(strays)
}

//! `generate`: the model alone, from JSON Lines to JSON Lines.

use std::io::{self, BufRead, BufReader, Write};
use std::num::NonZeroUsize;

use clap::Args;
use serde::Deserialize;

use super::ModelArgs;
use crate::error::AtPath;
use crate::{Error, Options, Result};

/// Write tags with the model alone: {"text"} lines in, {"tags", "output_ids", "score"} lines out
#[derive(Debug, Args)]
pub struct GenerateArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// Posts decoded together when several are waiting
    #[arg(long, env = "TAGWEAVE_BATCH", value_name = "N", default_value = "8")]
    batch: NonZeroUsize,
}

#[derive(Deserialize)]
struct Request {
    text: String,
}

impl GenerateArgs {
    /// Answers every line of standard input, in order and without waiting for more. A bad line is
    /// answered with `{"error"}`, so that the lines stay paired, and fails the run at its end.
    pub fn run(&self, options: Options) -> Result<()> {
        let generator = self.model.load(options)?;
        let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
        let mut output = io::stdout().lock();
        let (mut line, mut texts, mut faults) = (Vec::new(), Vec::new(), 0);
        for number in 1.. {
            line.clear();
            let ended = input.read_until(b'\n', &mut line).at("standard input")? == 0;
            let mut fault = None;
            if !line.trim_ascii().is_empty() {
                match serde_json::from_slice::<Request>(line.trim_ascii()) {
                    Ok(request) => texts.push(request.text),
                    Err(cause) => fault = Some(format!("line {number} is not {{\"text\": …}}: {cause}")),
                }
            }
            let more_is_waiting = input.buffer().contains(&b'\n');
            if fault.is_none() && more_is_waiting && texts.len() < self.batch.get() {
                continue;
            }
            let mut replies = String::new();
            for generation in generator.generate(&std::mem::take(&mut texts))? {
                replies += &(serde_json::to_string(&generation).map_err(Error::compute)? + "\n");
            }
            if let Some(message) = fault {
                eprintln!("{message}");
                faults += 1;
                let error = serde_json::json!({"error": {"code": "bad_line", "message": message}});
                replies += &format!("{error}\n");
            }
            match output.write_all(replies.as_bytes()) {
                Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => break,
                written => written.at("standard output")?,
            }
            if ended {
                break;
            }
        }
        match faults {
            0 => Ok(()),
            _ => Err(Error::Input(format!("{faults} of the input's lines could not be read"))),
        }
    }
}

//! Writes a simulated community as JSON Lines, for measuring speed and memory.
//!
//! `cargo run --release -p tagweave-eval --example simulate -- USERS`

use std::error::Error;
use std::io::{self, BufWriter, Write};

use tagweave_eval::Simulation;

fn main() -> Result<(), Box<dyn Error>> {
    let users = std::env::args().nth(1).ok_or("usage: simulate USERS")?.parse()?;
    let mut out = BufWriter::new(io::stdout().lock());
    for event in Simulation::with_users(users).events() {
        serde_json::to_writer(&mut out, &event)?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

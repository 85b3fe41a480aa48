//! JSON that is safe to show.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::is_command;

/// JSON escapes only the first 32 characters, and a terminal obeys others too.
struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((place, command)) = text.char_indices().find(|&(_, character)| is_command(character)) {
            let (before, rest) = text.split_at(place);
            write!(out, "{before}\\u{:04x}", u32::from(command))?;
            text = rest.split_at(command.len_utf8()).1;
        }
        out.write_all(text.as_bytes())
    }
}

/// Writes a value on one line.
pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Escaping))?;
    out.write_all(b"\n")
}

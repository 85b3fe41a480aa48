//! The multiplex graph as GraphML, which Gephi, igraph and NetworkX read.

use std::io::{self, BufWriter, Write};

use crate::{Layer, Multiplex};

const HEADER: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="community" for="node" attr.name="community" attr.type="long"/>
<key id="period" for="edge" attr.name="period" attr.type="int"/>
<key id="layer" for="edge" attr.name="layer" attr.type="string"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="directed">"#;

impl Multiplex {
    /// Writes one node for each user, and one edge for each tie in each period and layer.
    pub fn write_graphml<Name: AsRef<str>>(
        &self,
        out: impl Write,
        name_of_user: impl Fn(u32) -> Name,
        community_of_user: impl Fn(u32) -> Option<u32>,
    ) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        writeln!(out, "{HEADER}")?;
        for user in 0..self.user_count() as u32 {
            let name = escaped(name_of_user(user).as_ref());
            write!(out, r#"<node id="n{user}"><data key="name">{name}</data>"#)?;
            if let Some(community) = community_of_user(user) {
                write!(out, r#"<data key="community">{community}</data>"#)?;
            }
            writeln!(out, "</node>")?;
        }
        for period in 0..self.period_count() {
            for layer in Layer::ALL {
                for (from, to, weight) in self.edges(period, layer) {
                    write!(out, r#"<edge source="n{from}" target="n{to}">"#)?;
                    write!(out, r#"<data key="period">{period}</data>"#)?;
                    write!(out, r#"<data key="layer">{}</data>"#, layer.name())?;
                    writeln!(out, r#"<data key="weight">{weight}</data></edge>"#)?;
                }
            }
        }
        writeln!(out, "</graph>\n</graphml>")?;
        out.flush()
    }
}

/// The text as XML character data.
fn escaped(text: &str) -> String {
    let mut xml = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            // A parser reads a bare carriage return as a line feed.
            '\r' => xml.push_str("&#13;"),
            '\t' | '\n' => xml.push(character),
            // XML 1.0 cannot hold these, even as references.
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => xml.push(char::REPLACEMENT_CHARACTER),
            _ => xml.push(character),
        }
    }
    xml
}

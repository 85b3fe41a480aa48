//! `tagweave communities`

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::json;
use tagweave::engine::{Community, Engine, Membership, Topic, UserGraph};

use crate::cli::data::Data;
use crate::cli::flags::Output;
use crate::cli::model::{Download, Model};
use crate::cli::print::{Table, json_line, to_stdout, working};

const EXAMPLES: &str = "\
Examples:
  tagweave communities --data data
  tagweave communities --data data --export memberships --json > members.jsonl
  tagweave communities --data data --export graphml > graph.graphml";

/// The terms and tags of a community that fit on a line. The JSON has them all.
const SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    /// Write this instead of the communities
    #[arg(long, env = "TAGWEAVE_EXPORT", value_name = "WHAT")]
    export: Option<Export>,
    /// The most communities, largest first [default: all]
    #[arg(long, env = "TAGWEAVE_LIMIT", value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    model: Model,
}

#[derive(Clone, Copy, ValueEnum)]
enum Export {
    /// Each user's community, overall and in each period
    Memberships,
    /// Each topic's share and terms
    Topics,
    /// Both layers in every period, for Gephi, igraph or NetworkX
    Graphml,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (engine, json) = (self.model.open(&self.data, Download::Never)?, self.output.json);
        to_stdout(|out| {
            Ok(match self.export {
                None => communities(out, &engine.communities(self.limit.unwrap_or(usize::MAX)), json),
                Some(Export::Memberships) => memberships(out, &engine.memberships(), json),
                Some(Export::Topics) => topics(out, &engine.topics(), json),
                Some(Export::Graphml) => graphml(out, &engine),
            }?)
        })
    }
}

fn communities(out: &mut impl Write, communities: &[Community], json: bool) -> std::io::Result<()> {
    if json {
        return json_line(out, &json!({ "communities": communities }));
    }
    let row = |Community { id, size, topics, tags }: &Community| {
        let terms = topics.iter().take(1).flat_map(|topic| &topic.terms).take(SHOWN).cloned().collect::<Vec<_>>();
        let tags = tags.iter().take(SHOWN).map(|tag| format!("#{tag}")).collect::<Vec<_>>();
        [id.to_string(), size.to_string(), terms.join(" "), tags.join(" ")]
    };
    write!(out, "{}", Table::new([">Id", ">Size", "Main topic", "Tags"], communities.iter().map(row)))
}

fn memberships(out: &mut impl Write, members: &[Membership], json: bool) -> std::io::Result<()> {
    if json {
        return members.iter().try_for_each(|member| json_line(out, member));
    }
    let row = |Membership { user, community, periods }: &Membership| {
        let periods: Vec<_> = periods.iter().map(|id| id.map_or("-".into(), |id| id.to_string())).collect();
        [user.clone(), community.to_string(), periods.join(" ")]
    };
    write!(out, "{}", Table::new(["User", ">Community", "By period"], members.iter().map(row)))
}

fn topics(out: &mut impl Write, topics: &[Topic], json: bool) -> std::io::Result<()> {
    if json {
        return topics.iter().try_for_each(|topic| json_line(out, topic));
    }
    let row = |Topic { id, share, terms }: &Topic| [id.to_string(), format!("{share:.3}"), terms.join(" ")];
    write!(out, "{}", Table::new([">Id", ">Share", "Terms"], topics.iter().map(row)))
}

fn graphml(out: &mut impl Write, engine: &Engine) -> std::io::Result<()> {
    let UserGraph { multiplex, nodes } = working("Weaving the graph", || engine.graph());
    multiplex.write_graphml(out, |node| &nodes[node as usize].0, |node| nodes[node as usize].1)
}

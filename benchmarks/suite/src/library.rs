//! The library, timed in a child process so that its memory is its own and is gone afterwards.

use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tagweave::engine::{Engine, MIN_AUTHORS};
use tagweave::{Query, Recommender};

use crate::feature::{Feature, Question};
use crate::folder::{Folder, STALE};
use crate::options::{Options, Part};
use crate::report::{Figures, Measure, Report, Row, Table};
use crate::timing::{repeat, timed};
use crate::workload::Workload;
use crate::{Bench, system};

/// Runs this program again with the same flags, and reports the rows that it prints.
pub fn measure(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut command = Command::new("/proc/self/exe");
    command.arg("--library-in").arg(&bench.folder.root).args(std::env::args_os().skip(1));
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(child.stdout.take().context("the child has no output")?).lines();
    let reported = lines.try_for_each(|line| -> Result<()> {
        report.add(serde_json::from_str(&line?)?);
        Ok(())
    });
    drop(lines);
    let status = child.wait()?;
    ensure!(status.success(), "the library's process ended with {status}");
    reported
}

pub fn child(options: &Options, folder: &Folder) -> Result<()> {
    let print = |row: Row| serde_json::to_string(&row).map(|line| println!("{line}"));
    let data = folder.lend(options.wants(&[Part::Add]))?;
    eprintln!("Library: open");
    let (time, recommender) = timed(|| Ok(Recommender::open(&data.path, tagweave::Options::default())?))?;
    ensure!(!recommender.needs_rebuild(), STALE);
    let (_, peak) = system::memory(std::process::id())?;
    print(Row::of(Table::Library, "open", Figures::took(time).and([(Measure::PeakMb, peak)])))?;

    let (workload, query) = (Workload::load(folder)?, Query::default());
    for feature in Feature::ALL {
        if options.wants(&[Part::Library]) || feature == Feature::Recommend && options.wants(&[Part::Peer]) {
            let call = |nth| {
                let question = feature.question(&workload, options, nth);
                timed(|| ask(recommender.engine(), feature, &question, &query))
            };
            print(Row::measure(Table::Library, feature.name(), || repeat(options, call)))?;
        }
    }
    if options.wants(&[Part::Add]) {
        let call = |nth| {
            let post = workload.new_post(nth);
            let (time, receipt) = timed(|| Ok(recommender.add([post])?))?;
            ensure!(
                receipt.accepted == 1 && receipt.unchanged == 0,
                "a new post was not taken: {:?}",
                receipt.rejected
            );
            Ok((time, None))
        };
        print(Row::measure(Table::Library, "add one post, durably", || repeat(options, call)))?;
    }
    Ok(())
}

/// Asks the engine, whose clock is the events' own, and gives the length of the list.
fn ask(engine: &Engine, feature: Feature, question: &Question, query: &Query) -> Result<Option<usize>> {
    let Question { user, text } = question;
    let list = match feature {
        Feature::Recommend => engine.recommend(user, None, query),
        Feature::Suggest => engine.suggest(Some(user), text, query),
        Feature::Complete => engine.complete(Some(user), text, query),
        Feature::Related => engine.related(Some(user), text, query),
        Feature::Trends => engine.trends(None, query),
        Feature::CommunityTrends => engine.trends(Some(user), query),
        Feature::Forecast => engine.forecast(MIN_AUTHORS, query),
        Feature::Profile => {
            black_box(engine.profile(user));
            return Ok(None);
        }
    };
    Ok(Some(black_box(list?).tags.len()))
}

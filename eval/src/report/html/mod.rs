//! The report as one page, with no script and nothing to fetch.

mod charts;
mod plot;

use html_escape::encode_safe as escape;

use super::table::{Cell, Table};
use super::{Report, Setup};
use crate::evaluation::Task;
use crate::wording::name_of;

const HEAD: &str = concat!(
    r#"<!doctype html><html lang="en"><head><meta charset="utf-8">"#,
    r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#,
    r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#,
    "<title>tagweave evaluation</title><style>",
    include_str!("page.css"),
    "</style></head>"
);

fn question(task: Task) -> &'static str {
    match task {
        Task::Discover => "Which tags will a user take up that they have never used?",
        Task::Suggest => "Given a post without its hashtags, which tags did its author choose?",
        Task::Forecast => "Which tags of the last day will grow by half in the coming hour?",
    }
}

impl Report {
    /// A self-contained page with the tables and plots. It holds no post, tag or user's name.
    pub fn html(&self) -> String {
        let [size, split] = self.introduction().map(|line| escape(&line).into_owned());
        let notes: String =
            self.notes.iter().map(|note| format!("<p class=\"note\">Note: {}.</p>", escape(note))).collect();
        let mut page =
            format!("{HEAD}<body><main><header><h1>tagweave evaluation</h1><p>{size}<br>{split}</p>{notes}</header>\n");
        for ranking in &self.rankings {
            page += &self.section(ranking.task, &charts::ranking(ranking), &ranking.tables());
        }
        if let Some(forecast) = &self.forecast {
            // The last table is the importance, which its chart shows with every figure.
            let [tables @ .., _] = forecast.tables();
            page += &self.section(Task::Forecast, &charts::forecast(forecast), &tables);
        }
        page + &settings(&self.setup) + "</main></body></html>\n"
    }

    fn section(&self, task: Task, charts: &str, tables: &[Table]) -> String {
        let mut html = format!("<section><h2>{}</h2><p>{}</p>{charts}", task.title(), question(task));
        html.extend(tables.iter().map(|of| table(of, "")));
        let ablations = self.ablations.iter().filter(|ablation| ablation.task == task);
        html.extend(ablations.map(|ablation| table(&ablation.table(), &charts::ablation(ablation))));
        html + "</section>\n"
    }
}

fn table(table: &Table, chart: &str) -> String {
    let cell = |Cell { figure, doubt }: &Cell| format!("<td>{} <small>{}</small></td>", escape(figure), escape(doubt));
    let row = |(name, cells): &(String, Vec<Cell>)| {
        format!(
            r#"<tr><th scope="row"><bdi>{}</bdi></th>{}</tr>"#,
            escape(name),
            cells.iter().map(cell).collect::<String>()
        )
    };
    format!(
        r#"<h3>{}</h3><p>{}</p><div class="row"><div class="scroll" tabindex="0"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>{chart}</div>"#,
        escape(table.subject),
        escape(&table.caption),
        table.header.iter().map(|name| format!(r#"<th scope="col">{}</th>"#, escape(name))).collect::<String>(),
        table.rows.iter().map(row).collect::<String>()
    )
}

fn settings(setup: &Setup) -> String {
    let yes_or_no = |yes: bool| String::from(if yes { "yes" } else { "no" });
    let facts = [
        ("version", Some(setup.version.into())),
        ("tasks", Some(setup.tasks.iter().map(name_of).collect::<Vec<_>>().join(", "))),
        ("methods", Some(setup.methods.iter().map(name_of).collect::<Vec<_>>().join(", "))),
        ("protocol", Some(name_of(setup.protocol))),
        ("weeks", setup.weeks.map(|weeks| weeks.to_string())),
        ("periods", Some(setup.periods.to_string())),
        ("topics", Some(setup.topics.to_string())),
        ("seed", Some(setup.seed.to_string())),
        ("most questions", setup.questions.map(|most| most.to_string())),
        ("self-training", Some(yes_or_no(setup.trained))),
        ("generator", Some(yes_or_no(setup.generator))),
    ];
    let facts = facts.into_iter().filter_map(|(name, value): (_, Option<String>)| {
        value.filter(|value| !value.is_empty()).map(|value| format!("<div><dt>{name}</dt><dd>{value}</dd></div>"))
    });
    let command: String = setup.command.iter().map(|command| format!("<pre>{}</pre>", escape(command))).collect();
    format!("<section><h2>To repeat this run</h2>{command}<dl>{}</dl></section>", facts.collect::<String>())
}

//! Line and bar charts as inline SVG. The page's style sheet colours them.

use html_escape::encode_safe as escape;

const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 300.0;

/// The edges of the area in which lines are drawn.
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 18.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = HEIGHT - 46.0;

/// How many colours the style sheet has.
const COLOURS: usize = 10;

#[derive(Default)]
pub struct Line {
    pub name: String,
    pub points: Vec<[f64; 2]>,
    /// Each point's interval, if it has one.
    pub intervals: Vec<[f64; 2]>,
}

pub struct Axis {
    title: String,
    ends: [f64; 2],
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From zero to a round number that is no less than any of the values.
    pub fn up_to(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let most = values.into_iter().fold(0.001, f64::max);
        let unit = 10f64.powf((most / 5.0).log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|times| 6.0 * times * unit >= most).unwrap_or(10.0);
        let (count, decimals) = ((most / step - 1e-9).ceil(), (-step.log10() - 1e-9).ceil() as usize);
        let ticks = (0..=count as u32).map(|nth| f64::from(nth) * step).map(|at| (at, format!("{at:.decimals$}")));
        Self { title: title.into(), ends: [0.0, count * step], ticks: ticks.collect() }
    }

    /// With a label at each of some places, and a little room at either end.
    pub fn labelled(title: &str, ticks: Vec<(f64, String)>) -> Self {
        let [first, last] = [ticks.first(), ticks.last()].map(|tick| tick.map_or(0.0, |(at, _)| *at));
        let room = 0.05 * (last - first).max(1.0);
        Self { title: title.into(), ends: [first - room, last + room], ticks }
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        from + (to - from) * (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }
}

pub struct Chart<'a> {
    pub title: &'a str,
    pub x: Axis,
    pub y: Axis,
    pub lines: &'a [Line],
    /// A dashed line to compare with, such as that of chance.
    pub guide: Option<[[f64; 2]; 2]>,
}

impl Chart<'_> {
    fn at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.x.place(x, LEFT, RIGHT), self.y.place(y, BOTTOM, TOP)]
    }

    fn path(&self, points: impl IntoIterator<Item = [f64; 2]>) -> String {
        points.into_iter().map(|point| self.at(point)).map(|[x, y]| format!("{x:.1},{y:.1} ")).collect()
    }

    fn axes(&self) -> String {
        let mut svg = String::new();
        for (value, label) in &self.y.ticks {
            let y = self.y.place(*value, BOTTOM, TOP);
            svg += &format!(r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#);
            svg += &text("end", [LEFT - 8.0, y + 4.0], label);
        }
        for (value, label) in &self.x.ticks {
            svg += &text("middle", [self.x.place(*value, LEFT, RIGHT), BOTTOM + 18.0], label);
        }
        svg += &text("middle", [(LEFT + RIGHT) / 2.0, HEIGHT - 6.0], &self.x.title);
        svg + &format!(
            r#"<g transform="rotate(-90)">{}</g>"#,
            text("middle", [-(TOP + BOTTOM) / 2.0, 12.0], &self.y.title)
        )
    }

    fn line(&self, nth: usize, line: &Line) -> String {
        let edge = |end: usize| line.points.iter().zip(&line.intervals).map(move |(point, ends)| [point[0], ends[end]]);
        let band = self.path(edge(0).chain(edge(1).rev()));
        let dots = line.points.iter().filter(|_| line.points.len() <= 12).map(|&point| self.at(point));
        format!(
            r#"<g class="series c{}"><title>{}</title><polygon points="{band}"/><polyline points="{}"/>{}</g>"#,
            nth % COLOURS,
            escape(&line.name),
            self.path(line.points.iter().copied()),
            dots.map(|[x, y]| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.6"/>"#)).collect::<String>()
        )
    }

    pub fn draw(&self) -> String {
        let mut svg = self.axes();
        svg.extend(self.guide.map(|guide| format!(r#"<polyline class="guide" points="{}"/>"#, self.path(guide))));
        // The first line is drawn last, so that it lies on top.
        svg.extend(self.lines.iter().enumerate().rev().map(|(nth, line)| self.line(nth, line)));
        figure(self.title, HEIGHT, &svg)
    }
}

pub fn legend(lines: &[Line]) -> String {
    let entry = |(nth, line): (usize, &Line)| {
        format!(r#"<li class="c{}"><bdi>{}</bdi></li>"#, nth % COLOURS, escape(&line.name))
    };
    format!(r#"<ul class="legend">{}</ul>"#, lines.iter().enumerate().map(entry).collect::<String>())
}

/// Bars from a common zero, each with its name and its figure.
pub fn bars(title: &str, values: &[(String, f64)], figure_of: fn(f64) -> String) -> String {
    const ROW: f64 = 24.0;
    let left = 12.0 + 6.0 * values.iter().map(|(name, _)| name.len()).max().unwrap_or(0) as f64;
    let (low, high) = values.iter().fold((0.0, 1e-9), |(low, high), (_, value)| (value.min(low), value.max(high)));
    let place = |value: f64| left + (WIDTH - 60.0 - left) * (value - low) / (high - low);
    let (zero, height) = (place(0.0), ROW * values.len() as f64);
    let mut svg = format!(r#"<path class="grid" d="M{zero:.1} 0V{height}"/>"#);
    for (row, (name, value)) in values.iter().enumerate() {
        let (y, end, colour) = (ROW * (row as f64 + 0.5), place(*value), usize::from(*value < 0.0));
        svg += &format!(r#"<path class="bar c{colour}" d="M{zero:.1} {y}H{end:.1}"/>"#);
        svg += &(text("end", [left - 8.0, y + 4.0], name) + &text("end", [WIDTH - 2.0, y + 4.0], &figure_of(*value)));
    }
    figure(title, height, &svg)
}

fn text(anchor: &str, [x, y]: [f64; 2], words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escape(words))
}

fn figure(title: &str, height: f64, svg: &str) -> String {
    let title = escape(title);
    format!(
        r#"<figure><figcaption>{title}</figcaption><svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{title}">{svg}</svg></figure>"#
    )
}

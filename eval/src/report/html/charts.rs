//! Which charts each part of the report gets.

use super::plot::{Axis, Chart, Line, bars, legend};
use crate::ranking::{DEPTHS, HEADLINE};
use crate::report::{AblationReport, Curves, ForecastReport, RankingReport};

/// The ticks of a logarithmic axis of probability.
const POWERS: [(f64, &str); 4] = [(-3.0, "≤0.001"), (-2.0, "0.01"), (-1.0, "0.1"), (0.0, "1")];

/// Charts of the same lines under one legend, and then `more`.
fn row(charts: &[Chart], more: &str) -> String {
    let figures: String = charts.iter().map(Chart::draw).collect();
    format!(r#"{}<div class="row">{figures}{more}</div>"#, legend(charts[0].lines))
}

fn heights(lines: &[Line]) -> impl Iterator<Item = f64> {
    lines.iter().flat_map(|line| line.points.iter().chain(&line.intervals)).map(|&[_, height]| height)
}

pub fn ranking(report: &RankingReport) -> String {
    let (mut by_depth, mut by_activity) = (Vec::new(), Vec::new());
    for (row, scores) in report.methods.iter().enumerate() {
        let (points, intervals) =
            scores.at.iter().map(|at| ([at.k as f64, at.recall.value], [at.recall.low, at.recall.high])).unzip();
        by_depth.push(Line { name: scores.method.clone(), points, intervals });
        let points =
            report.by_activity.iter().enumerate().map(|(nth, group)| [nth as f64, group.recall[row]]).collect();
        by_activity.push(Line { name: scores.method.clone(), points, ..Line::default() });
    }
    let groups = report.by_activity.iter().enumerate().map(|(nth, group)| (nth as f64, group.label()));
    let charts = [
        Chart {
            title: "Recall by length of list, with 95% intervals",
            x: Axis::labelled("tags shown", DEPTHS.map(|depth| (depth as f64, depth.to_string())).into()),
            y: Axis::up_to("recall", heights(&by_depth)),
            lines: &by_depth,
            guide: None,
        },
        Chart {
            title: "Recall by user activity",
            x: Axis::labelled("the user's earlier posts", groups.collect()),
            y: Axis::up_to(&format!("recall@{}", DEPTHS[HEADLINE]), heights(&by_activity)),
            lines: &by_activity,
            guide: None,
        },
    ];
    row(&charts, "")
}

pub fn forecast(report: &ForecastReport) -> String {
    let lines = |curve: fn(&Curves) -> &Vec<[f64; 2]>| -> Vec<Line> {
        let line =
            |name: &String, curves| Line { name: name.clone(), points: curve(curves).clone(), ..Line::default() };
        report.forecasters.iter().map(|of| line(&of.scores.name, &of.curves)).collect()
    };
    let [roc, mut precision, mut calibration] =
        [lines(|of| &of.roc), lines(|of| &of.precision_recall), lines(|of| &of.calibration)];
    for Line { points, .. } in &mut precision {
        // Precision on the first few rows is noise, and would set the scale.
        points.retain(|&[recall, _]| recall >= 0.01);
        // Steps enclose the area that PR-AUC measures. A straight line across tied scores would overstate it.
        let steps = points.windows(2).flat_map(|pair| [pair[0], [pair[0][0], pair[1][1]]]);
        *points = steps.chain(points.last().copied()).collect();
    }
    // Growth is rare, so on even axes every honest probability would lie in one corner.
    let chances = calibration.iter_mut().flat_map(|line| line.points.as_flattened_mut());
    chances.for_each(|chance| *chance = chance.log10().max(POWERS[0].0));
    let logarithmic = |title| Axis::labelled(title, POWERS.map(|(power, label)| (power, label.into())).into());
    let charts = [
        Chart {
            title: "ROC curve (dashed: chance)",
            x: Axis::up_to("false positive rate", [1.0]),
            y: Axis::up_to("true positive rate", [1.0]),
            lines: &roc,
            guide: Some([[0.0, 0.0], [1.0, 1.0]]),
        },
        Chart {
            title: "Precision and recall (dashed: chance)",
            x: Axis::up_to("recall", [1.0]),
            y: Axis::up_to("precision", heights(&precision)),
            lines: &precision,
            guide: Some([[0.0, report.share_growing], [1.0, report.share_growing]]),
        },
        Chart {
            title: "Calibration (dashed: perfect)",
            x: logarithmic("forecast probability"),
            y: logarithmic("share that grew"),
            lines: &calibration,
            guide: Some([[POWERS[0].0; 2], [0.0; 2]]),
        },
    ];
    let importance: Vec<_> = report.importance.iter().map(|of| (of.feature.to_owned(), of.share)).collect();
    let importance = bars("Feature importance in the random forest", &importance, |share| format!("{share:.3}"));
    row(&charts, &importance)
}

pub fn ablation(report: &AblationReport) -> String {
    let title = format!("Change in {} without each source", report.headline());
    bars(&title, report.changes().get(1..).unwrap_or_default(), |change| format!("{change:+.4}"))
}

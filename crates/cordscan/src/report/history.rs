//! The report of an asset's history. Its plots are drawn here.

use std::ops::Range;

use askama::Template;
use jiff::ToSpan;
use jiff::civil::Date;

use super::details::{Details, Heading, SCRIPT, STYLE};
use super::ticks::round_values;
use crate::error::Result;
use crate::history::days_between;
use crate::model::PROGRAM;
use crate::{History, RuleTrend, SeenRecord, Table, TrackRecord, Trend};

/// The size of a plot's field, and of a table's small one.
const FIELD: [f64; 2] = [840.0, 190.0];
const SMALL: [f64; 2] = [150.0, 30.0];
/// A forecast is drawn for up to so many times as long as the runs span.
const AHEAD: f64 = 2.0;

#[derive(Template)]
#[template(path = "history.html")]
struct Page {
    heading: Heading,
    summary: String,
    limits: [Table; 3],
    plots: Vec<Plot>,
    /// Each with a small plot for each row.
    tracks: [(Table, Vec<Line>); 3],
    tables: [Table; 1],
    details: Details,
}

#[derive(Default)]
struct Plot {
    title: String,
    note: String,
    /// Each tick's place, and its text.
    across: Vec<(f64, String)>,
    up: Vec<(f64, String)>,
    lines: Vec<Line>,
    limit: Option<f64>,
    /// Where the dates at which it would be reached start, and their width.
    band: Option<(f64, f64)>,
}

/// Points, as SVG has them.
struct Line {
    class: &'static str,
    label: Option<(f64, f64, String)>,
    points: Vec<(f64, f64)>,
}

/// From days since the first run and values to a field's pixels.
struct Scale {
    days: Range<f64>,
    values: Range<f64>,
    field: [f64; 2],
}

impl Scale {
    fn point(&self, (day, value): (f64, f64)) -> (f64, f64) {
        let share = |x: f64, of: &Range<f64>| (x - of.start) / (of.end - of.start);
        let tenths = |x: f64| (10.0 * x).round() / 10.0;
        (
            tenths(self.field[0] * share(day, &self.days)),
            tenths(self.field[1] * (1.0 - share(value, &self.values))),
        )
    }

    fn line(&self, class: &'static str, points: impl Iterator<Item = (f64, f64)>) -> Line {
        Line { class, label: None, points: points.map(|it| self.point(it)).collect() }
    }

    /// With the first days of some months along it, or else some days.
    fn plot(&self, title: String, note: String, first: Date) -> Plot {
        let months = [1, 2, 3, 6, 12, 24, 60, 120]
            .into_iter()
            .find(|&it| f64::from(it) * 30.0 * 9.0 > self.days.end);
        let dates: Vec<Date> = match months.unwrap_or(1200) {
            _ if self.days.end < 70.0 => {
                first.series((self.days.end as i64 / 8 + 1).days()).take(10).collect()
            }
            months => first.first_of_year().series(months.months()).take(24).collect(),
        };
        let dates = dates
            .into_iter()
            .map(|date| (days_between(first, date), date))
            .filter(|it| self.days.contains(&it.0));
        Plot {
            title,
            note,
            across: dates.map(|(day, date)| (self.point((day, 0.0)).0, date.to_string())).collect(),
            up: round_values(&self.values, 5)
                .map(|it| (self.point((0.0, it)).1, it.to_string()))
                .collect(),
            ..Plot::default()
        }
    }
}

/// A history, and the days from its first run to each.
struct Dated<'a>(&'a History, Vec<f64>);

impl Dated<'_> {
    /// Up to some day after the last run's, with room around the points.
    fn scale(&self, until: f64, values: Range<f64>, field: [f64; 2]) -> Scale {
        let end = until.max(self.last()).max(1.0);
        Scale { days: -0.02 * end..1.04 * end, values, field }
    }

    fn last(&self) -> f64 {
        self.1.last().copied().unwrap_or(0.0)
    }

    fn series<'a>(
        &'a self,
        track: &'a TrackRecord,
        of: fn(&SeenRecord) -> Option<f64>,
    ) -> impl Iterator<Item = (f64, f64)> + 'a {
        track.seen.iter().filter_map(move |it| Some((self.1[it.run], of(it)?)))
    }

    fn rule(&self, (at, rule): (usize, &RuleTrend)) -> Plot {
        let verdicts = || {
            self.1
                .iter()
                .zip(&self.0.runs)
                .map(|(&day, run)| (day, &run.rules[at]))
                .filter(|it| it.1.is_counted())
        };
        let top = verdicts().map(|it| it.1.value).fold(rule.limit, f64::max).max(1e-9) * 1.15;
        let farthest = (1.0 + AHEAD) * self.last();
        let days = rule
            .days
            .filter(|days| days[0] < farthest)
            .map(|days| [days[0], days[1].min(farthest)]);
        let scale = self.scale(days.map_or(0.0, |it| it[1]), 0.0..top, FIELD);
        let band = if days.is_some() { " In the orange band it would be reached." } else { "" };
        let note = format!(
            "The worst window, in {}; the grey strokes go up to the most that it may hold. The limit is red.{band}",
            rule.unit
        );
        let mut plot =
            scale.plot(format!("{}: {}", rule.name, rule.outlook()), note, self.0.runs[0].day);
        let ranges = verdicts()
            .map(|(day, it)| [(day, it.value), (day, it.at_most.unwrap_or(top).min(top))]);
        plot.lines.extend(ranges.map(|ends| scale.line("range", ends.into_iter())));
        plot.lines.push(scale.line("value", verdicts().map(|(day, it)| (day, it.value))));
        plot.limit = Some(scale.point((0.0, rule.limit)).1);
        plot.band = days
            .map(|days| days.map(|day| scale.point((day, 0.0)).0))
            .map(|[a, b]| (a, (b - a).max(2.0)));
        plot
    }

    /// One line for each, of which those that are growing are named where there is room.
    fn together(
        &self,
        title: &str,
        note: &str,
        tracks: &[TrackRecord],
        of: fn(&SeenRecord) -> Option<f64>,
        least: Range<f64>,
    ) -> Option<Plot> {
        let values = || tracks.iter().flat_map(|it| self.series(it, of)).map(|it| it.1);
        tracks.iter().find(|it| self.series(it, of).count() > 1)?;
        let (low, high) =
            (values().fold(least.start, f64::min), values().fold(least.end, f64::max));
        let scale = self.scale(0.0, low - 0.05 * (high - low)..high + 0.05 * (high - low), FIELD);
        let (mut plot, mut labelled) =
            (scale.plot(title.to_owned(), note.to_owned(), self.0.runs[0].day), Vec::new());
        for track in tracks.iter().rev() {
            let mut line = scale.line(track.trend.name(), self.series(track, of));
            let has_room =
                |it: &&(f64, f64)| labelled.iter().all(|other: &f64| (other - it.1).abs() > 11.0);
            if let Some(&(x, y)) =
                line.points.last().filter(has_room).filter(|_| track.trend == Trend::Growing)
            {
                labelled.push(y);
                line.label = Some((x + 6.0, y + 4.0, track.name.clone()));
            }
            plot.lines.push(line);
        }
        Some(plot)
    }

    fn small(&self, tracks: &[TrackRecord]) -> Vec<Line> {
        let line = |track: &TrackRecord| {
            let of = |it: &SeenRecord| it.size.or(it.area_loss).or(it.broken.map(f64::from));
            let top = self.series(track, of).map(|it| it.1).fold(1e-300, f64::max);
            self.scale(0.0, 0.0..1.1 * top, SMALL).line(track.trend.name(), self.series(track, of))
        };
        tracks.iter().map(line).collect()
    }
}

pub(super) fn render(history: &History) -> Result<String> {
    let History { runs, defects, splices, rejected, register, .. } = history;
    let dated = Dated(history, runs.iter().map(|it| days_between(runs[0].day, it.day)).collect());
    let sizes = "Each defect's size over its first, with the gain taken out. Those that are growing are orange.";
    let lengths = "Each splice's change of length since it was first seen, in millimetres.";
    let plots = history.rules.iter().enumerate().map(|it| dated.rule(it)).chain(
        [
            dated.together("Growth since first seen", sizes, defects, |it| it.growth, 0.8..1.5),
            dated.together(
                "Loss of metallic area",
                "Each stretch's greatest loss, in percent.",
                defects,
                |it| it.area_loss,
                0.0..5.0,
            ),
            dated.together(
                "Length of the splices",
                lengths,
                splices,
                |it| Some(1e3 * it.change_m?),
                -10.0..10.0,
            ),
        ]
        .into_iter()
        .flatten(),
    );
    let [runs_table, first, second, third, trends, limits, review] = history.tables();
    let mut details = vec![("Register", register.clone())];
    details.extend(history.loop_length_m.map(|it| ("One revolution", format!("{it} m"))));
    details.extend(
        history
            .rules_file
            .iter()
            .flat_map(|it| [("Rules", it.name.clone()), ("Their SHA-256", it.sha256.clone())]),
    );
    details.push(("Made by", PROGRAM.to_owned()));
    let key = format!("history {}", runs.last().map_or("", |it| &it.sha256));
    let fields = [history.asset.clone().unwrap_or_default(), String::new(), String::new()];
    let with_plots = |(table, tracks): (Table, &Vec<TrackRecord>)| (table, dated.small(tracks));
    let page = Page {
        heading: Heading::new(register.clone(), history.is_simulated(), &key).or(fields),
        summary: history.summary(),
        limits: [limits, review, trends],
        plots: plots.collect(),
        tracks: [(first, defects), (second, splices), (third, rejected)].map(with_plots),
        tables: [runs_table],
        details,
    };
    Ok(page.render().map_err(askama::Error::into_io_error)?)
}

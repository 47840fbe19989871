//! Draws a figure as SVG.

use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;

use crate::results::{Axis, Figure};

/// Colours that stay apart for colour-blind readers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
];

pub(super) struct Plot {
    pub title: String,
    pub svg: String,
    /// Each line's CSS colour and name.
    pub legend: Vec<(String, String)>,
}

pub(super) fn draw(figure: &Figure) -> Result<Plot> {
    let place = |&(x, y): &(f64, f64)| (position(figure.x, x), position(figure.y, y));
    let lines: Vec<Vec<_>> =
        figure.series.iter().map(|s| s.points.iter().map(place).collect()).collect();
    let xs = extent(figure.x, lines.iter().flatten().map(|point| point.0), 0.0);
    let ys = extent(figure.y, lines.iter().flatten().map(|point| point.1), 0.04);

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (460, 280)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(8)
            .margin_right(22)
            .x_label_area_size(40)
            .y_label_area_size(62)
            .build_cartesian_2d(xs.clone(), ys.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(228, 228, 228))
            .label_style(("sans-serif", 15))
            .x_labels(ticks(figure.x, &xs))
            .y_labels(ticks(figure.y, &ys))
            .x_label_formatter(&|&x| label(figure.x, x))
            .y_label_formatter(&|&y| label(figure.y, y))
            .x_desc(figure.x.label)
            .y_desc(figure.y.label)
            .draw()?;
        for (line, colour) in lines.into_iter().zip(COLOURS.iter().cycle()) {
            chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        }
        area.present()?;
    }
    let legend = figure.series.iter().zip(COLOURS.iter().cycle());
    let legend = legend.map(|(s, RGBColor(r, g, b))| (format!("rgb({r},{g},{b})"), s.name.clone()));
    Ok(Plot { title: figure.title.clone(), svg, legend: legend.collect() })
}

fn position(axis: Axis, value: f64) -> f64 {
    let value = value.max(axis.floor.unwrap_or(f64::NEG_INFINITY));
    if axis.logarithmic { value.log10() } else { value }
}

/// Whole decades on a logarithmic axis; otherwise the data's range and a margin.
fn extent(axis: Axis, positions: impl Iterator<Item = f64> + Clone, margin: f64) -> Range<f64> {
    let finite = positions.filter(|position| position.is_finite());
    let low = finite.clone().fold(f64::INFINITY, f64::min);
    let high = finite.fold(f64::NEG_INFINITY, f64::max);
    let margin = if high > low { margin * (high - low) } else { 1.0 };
    if axis.logarithmic {
        low.floor()..high.ceil().max(low.floor() + 1.0)
    } else {
        low - margin..high + margin
    }
}

fn ticks(axis: Axis, extent: &Range<f64>) -> usize {
    if axis.logarithmic { ((extent.end - extent.start) as usize + 1).min(9) } else { 8 }
}

fn label(axis: Axis, position: f64) -> String {
    let value = if axis.logarithmic { 10_f64.powf(position) } else { position };
    // Through f32, so that 0.30000000000000004 prints as 0.3.
    match value.abs() {
        size if axis.logarithmic && !(1e-3..1e5).contains(&size) => format!("{:e}", value as f32),
        size if size < 1e-12 => "0".to_owned(),
        _ => (value as f32).to_string(),
    }
}

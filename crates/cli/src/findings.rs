//! Findings as JSON, as CSV, and for the terminal.

use std::io::Write;

use anyhow::Result;
use cordscan_inspect::{Finding, Inspection, NotAssessed, Place};
use cordscan_io::spreadsheet_safe;
use serde_json::{Value, json};

use crate::output::Table;
use crate::splices;

const COLUMNS: [&str; 10] = [
    "id",
    "start_sample",
    "end_sample",
    "start_m",
    "end_m",
    "channels",
    "amplitude",
    "snr",
    "class",
    "nearest_class",
];

/// To so many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

fn located(place: &Place, channels: &[usize], names: &[String], mut rest: Value) -> Value {
    let metres = |end: fn(&std::ops::Range<f64>) -> f64| {
        place.metres.as_ref().map(|range| (end(range) * 1e6).round() / 1e6)
    };
    rest["start_sample"] = json!(place.rows.start);
    rest["end_sample"] = json!(place.rows.end);
    rest["start_m"] = json!(metres(|range| range.start));
    rest["end_m"] = json!(metres(|range| range.end));
    rest["channels"] = channels.iter().map(|&channel| names[channel].as_str()).collect();
    rest
}

pub fn one(finding: &Finding, id: usize, names: &[String]) -> Value {
    let class = finding.class.as_ref();
    let mut fields = json!({
        "id": id,
        "amplitude": rounded(finding.amplitude, 5),
        "snr": rounded(finding.snr, 4),
        "class": class.map(|class| class.name()),
        "nearest_class": class.map(|class| &class.nearest),
    });
    splices::locate(&mut fields, finding.after_splice);
    located(&finding.place, &finding.channels, names, fields)
}

pub fn stretch(it: &NotAssessed, names: &[String]) -> Value {
    located(&it.place, &it.channels, names, json!({ "reason": it.reason.name() }))
}

/// `file`, `findings`, `not_assessed` and the rest. The other forms are made from this one.
pub fn to_json(file: &str, inspection: &Inspection, names: &[String]) -> Value {
    let list = |findings: &[Finding]| -> Value {
        findings.iter().zip(1..).map(|(finding, id)| one(finding, id, names)).collect()
    };
    json!({
        "file": file,
        "findings": list(&inspection.findings),
        "dismissed": list(&inspection.dismissed),
        "not_assessed": inspection.not_assessed.iter().map(|it| stretch(it, names)).collect::<Value>(),
        "splices": splices::to_json(&inspection.splices()),
        "spikes_removed": inspection.spikes,
        "periods_removed": inspection.periods.iter().map(|&period| rounded(period, 3)).collect::<Value>(),
    })
}

pub fn items<'a>(result: &'a Value, list: &str) -> &'a [Value] {
    result[list].as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(" "),
        number => number.to_string(),
    }
}

/// With more than one recording, the last column says which.
pub fn write_csv(out: &mut dyn Write, results: &[Value], with_file: bool) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(COLUMNS.into_iter().chain(with_file.then_some("file")))?;
    for result in results {
        for finding in items(result, "findings") {
            let cells = COLUMNS
                .iter()
                .map(|&column| &finding[column])
                .chain(with_file.then_some(&result["file"]));
            csv.write_record(cells.map(|cell| spreadsheet_safe(&text(cell)).into_owned()))?;
        }
    }
    Ok(csv.flush()?)
}

/// `count` is the number of findings.
pub fn heading(result: &Value, count: usize) -> String {
    let [dismissed, not_assessed] =
        ["dismissed", "not_assessed"].map(|list| items(result, list).len());
    let heading = format!(
        "{}: {count} findings, {not_assessed} stretches not assessed",
        text(&result["file"])
    );
    match dismissed {
        0 => heading,
        _ => format!(
            "{heading}\n{dismissed} more events were set aside, as the model takes them for no defect."
        ),
    }
}

pub fn some_channels(names: &Value) -> String {
    match names.as_array() {
        Some(names) if names.len() > 3 => {
            format!("{} and {} more", text(&names[0]), names.len() - 1)
        }
        _ => text(names),
    }
}

pub fn table(result: &Value) -> Table {
    listed("Findings", items(result, "findings"), &[&COLUMNS[..], &["location"]].concat())
}

pub fn unassessed(title: &str, result: &Value) -> Table {
    listed(title, items(result, "not_assessed"), &[&COLUMNS[1..6], &["reason"]].concat())
}

fn listed(title: &str, items: &[Value], columns: &[&str]) -> Table {
    let cell = |item: &Value, column: &str| match (column, &item[column]) {
        ("channels", names) => some_channels(names),
        ("location", _) => splices::location(item).unwrap_or_default(),
        ("start_m" | "end_m", Value::Number(metres)) => {
            format!("{:.3}", metres.as_f64().unwrap_or_default())
        }
        (_, value) => text(value),
    };
    Table::new(
        title,
        columns,
        items.iter().map(|item| columns.iter().map(|column| cell(item, column)).collect()),
    )
}

//! Findings as JSON, as CSV, and for the terminal.

use std::io::Write;

use anyhow::Result;
use cordscan_inspect::{Finding, Inspection, NotAssessed, Place};
use cordscan_io::spreadsheet_safe;
use serde_json::{Value, json};

use crate::output::aligned;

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

/// `file`, `findings`, `not_assessed` and the rest. The other forms are made from this one.
pub fn to_json(file: &str, inspection: &Inspection, names: &[String]) -> Value {
    let list = |findings: &[Finding]| -> Value {
        let one = |(finding, id): (&Finding, usize)| {
            let class = finding.class.as_ref();
            let fields = json!({
                "id": id,
                "amplitude": rounded(finding.amplitude, 5),
                "snr": rounded(finding.snr, 4),
                "class": class.map(|class| class.name()),
                "nearest_class": class.map(|class| &class.nearest),
            });
            located(&finding.place, &finding.channels, names, fields)
        };
        findings.iter().zip(1..).map(one).collect()
    };
    let stretch = |it: &NotAssessed| {
        located(&it.place, &it.channels, names, json!({ "reason": it.reason.name() }))
    };
    json!({
        "file": file,
        "findings": list(&inspection.findings),
        "dismissed": list(&inspection.dismissed),
        "not_assessed": inspection.not_assessed.iter().map(stretch).collect::<Value>(),
        "spikes_removed": inspection.spikes,
        "periods_removed": inspection.periods.iter().map(|&period| rounded(period, 3)).collect::<Value>(),
    })
}

fn items<'a>(result: &'a Value, list: &str) -> &'a [Value] {
    result[list].as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> String {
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

pub fn for_terminal(result: &Value) -> String {
    let [findings, dismissed, not_assessed] =
        ["findings", "dismissed", "not_assessed"].map(|list| items(result, list));
    let cell = |item: &Value, column: &str| match (column, &item[column]) {
        ("channels", Value::Array(names)) if names.len() > 3 => {
            format!("{} and {} more", text(&names[0]), names.len() - 1)
        }
        ("start_m" | "end_m", Value::Number(metres)) => {
            format!("{:.3}", metres.as_f64().unwrap_or_default())
        }
        (_, value) => text(value),
    };
    let table = |items: &[Value], columns: &[&str]| {
        let used: Vec<&str> = columns
            .iter()
            .copied()
            .filter(|&column| items.iter().any(|item| !item[column].is_null()))
            .collect();
        let rows = items.iter().map(|item| used.iter().map(|column| cell(item, column)).collect());
        aligned(&Vec::from_iter(
            [used.iter().map(ToString::to_string).collect()].into_iter().chain(rows),
        ))
    };
    let mut lines = vec![format!(
        "{}: {} findings, {} stretches not assessed",
        text(&result["file"]),
        findings.len(),
        not_assessed.len()
    )];
    lines.extend((!findings.is_empty()).then(|| table(findings, &COLUMNS)));
    lines.extend((!dismissed.is_empty()).then(|| {
        format!(
            "{} more events were set aside, as the model takes them for no defect.",
            dismissed.len()
        )
    }));
    lines.extend((!not_assessed.is_empty()).then(|| {
        format!("Not assessed:\n{}", table(not_assessed, &[&COLUMNS[1..6], &["reason"]].concat()))
    }));
    lines.join("\n")
}

//! A comparison as JSON, as a table and in words.

use cordscan_inspect::{Change, Comparison, Finding, Inspection, Sighting, Status};
use serde_json::{Value, json};

use crate::findings::{self, rounded};
use crate::input::Input;
use crate::output::Table;
use crate::splices;

/// The strongest of a sighting's findings.
fn strongest<'a>(run: &'a Inspection, sighting: &Option<Sighting>) -> Option<&'a Finding> {
    let findings = sighting.iter().flat_map(|it| &it.findings).map(|&index| &run.findings[index]);
    findings.max_by(|a, b| a.amplitude.total_cmp(&b.amplitude))
}

pub fn to_json(comparison: &Comparison, [base, new]: [&Input; 2]) -> Value {
    let change = |change: &Change| {
        let finding =
            strongest(&comparison.new, &change.new).or(strongest(&comparison.base, &change.base));
        let mut fields = json!({
            "status": change.status.name(),
            "remark": change.remark.map(|remark| remark.name()),
            "growth": change.growth.map(|growth| rounded(growth, 3)),
            "class": finding.and_then(|it| it.class.as_ref()).map(|class| class.name()),
            "channels": finding.iter().flat_map(|it| &it.channels).map(|&at| new.channels[at].as_str()).collect::<Value>(),
        });
        for (name, run, sighting) in
            [("base", &comparison.base, &change.base), ("new", &comparison.new, &change.new)]
        {
            let centre = sighting.as_ref().map(|it| (it.centre * 1e6).round() / 1e6);
            fields[format!("{name}_m")] = json!(centre.filter(|_| new.unit() == "m"));
            fields[format!("{name}_at")] = json!(centre);
            fields[format!("{name}_ids")] =
                sighting.iter().flat_map(|it| &it.findings).map(|index| index + 1).collect();
            fields[format!("{name}_amplitude")] =
                json!(strongest(run, sighting).map(|it| rounded(it.amplitude, 5)));
        }
        splices::locate(&mut fields, change.after_splice);
        fields
    };
    let alone =
        |input: &Input, run| findings::to_json(&input.path.to_string_lossy(), run, &input.channels);
    json!({
        "changes": comparison.changes.iter().map(change).collect::<Value>(),
        "splices": splices::to_json(&comparison.splices),
        "unit": new.unit(),
        "offset": rounded(comparison.offset.distance, 7),
        "reversed": comparison.offset.reversed,
        "loop_length": comparison.loop_length.map(|length| rounded(length, 6)),
        "overlap": rounded(comparison.outline.overlap(), 3),
        "gain": rounded(comparison.gain, 3),
        "noise_ratio": rounded(comparison.noise_ratio, 3),
        "least_growth": rounded(comparison.least_growth, 3),
        "base": alone(base, &comparison.base),
        "new": alone(new, &comparison.new),
    })
}

pub fn count(comparison: &Comparison, status: Status) -> usize {
    comparison.changes.iter().filter(|change| change.status == status).count()
}

/// How the runs line up, and how well they repeat.
pub fn summary(comparison: &Comparison, unit: &str) -> String {
    let Comparison { offset, gain, noise_ratio, least_growth, .. } = comparison;
    let way = if offset.reversed { "against" } else { "with" };
    let doubt = if *gain > 1.3 * noise_ratio {
        " If the instrument's gain wasn't raised, nearly all findings have grown."
    } else {
        ""
    };
    let revolution =
        comparison.loop_length.map(|length| format!(" One revolution is {length:.1} {unit}."));
    format!(
        "The new run goes {way} the base run at an offset of {:.2} {unit}, and covers {:.0}% of it.{} \
         Its findings show a gain of {gain:.2} times the base run's, and its noise is {noise_ratio:.2} times.{doubt} \
         Growth by less than {:.0}% can't be told from the scatter between them.",
        offset.distance,
        (100.0 * comparison.outline.overlap()).floor(),
        revolution.unwrap_or_default(),
        100.0 * (least_growth - 1.0),
    )
}

/// `result` is from [`to_json`].
pub fn table(result: &Value) -> Table {
    let row = |(change, number): (&Value, usize)| {
        let place = |run: &str| change[run].as_f64().map_or(String::new(), |at| format!("{at:.2}"));
        vec![
            number.to_string(),
            findings::text(&change["status"]).replace('_', " "),
            place("base_at"),
            place("new_at"),
            splices::location(change).unwrap_or_default(),
            change["growth"].as_f64().map_or(String::new(), |growth| {
                format!("{:+}%", (100.0 * (growth - 1.0)).round() as i64)
            }),
            findings::text(&change["remark"]).replace('_', " "),
            findings::text(&change["class"]),
            findings::some_channels(&change["channels"]),
        ]
    };
    let [base, new] =
        ["base", "new"].map(|run| format!("{run} ({})", findings::text(&result["unit"])));
    let head = ["no.", "status", &base, &new, "location", "size", "remark", "class", "channels"];
    Table::new("Changes", &head, findings::items(result, "changes").iter().zip(1..).map(row))
}

/// What either run didn't assess.
pub fn unassessed(result: &Value) -> [Table; 2] {
    ["base", "new"]
        .map(|run| findings::unassessed(&format!("Not assessed in the {run} run"), &result[run]))
}

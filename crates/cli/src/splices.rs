//! The splice register, as JSON and as a table.

use cordscan_inspect::{AfterSplice, Splice};
use serde_json::{Value, json};

use crate::output::Table;

/// To a tenth of a millimetre.
pub fn metres(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

pub fn to_json(splices: &[Splice]) -> Value {
    let one = |splice: &Splice| {
        json!({
            "number": splice.number,
            "position_m": splice.position_m.map(metres),
            "base_m": splice.base_m.map(metres),
            "length_m": metres(splice.length_m),
            "change_m": splice.elongation.map(|it| metres(it.metres)),
            "uncertainty_m": splice.elongation.map(|it| metres(it.uncertainty_m)),
        })
    };
    splices.iter().map(one).collect()
}

/// Adds the two fields that place something after a splice.
pub fn locate(fields: &mut Value, after: Option<AfterSplice>) {
    fields["after_splice"] = json!(after.map(|it| it.splice));
    fields["metres_after_splice"] = json!(after.map(|it| metres(it.metres)));
}

/// What [`locate`] added, in words.
pub fn location(fields: &Value) -> Option<String> {
    Some(format!(
        "{:.2} m after splice {}",
        fields["metres_after_splice"].as_f64()?,
        fields["after_splice"]
    ))
}

pub fn table(splices: &[Splice], compared: bool) -> Table {
    let row = |splice: &Splice| {
        let place =
            |metres: Option<f64>| metres.map_or(String::new(), |metres| format!("{metres:.2}"));
        let change = splice
            .elongation
            .map(|it| format!("{:+.1} ± {:.1}", 1e3 * it.metres, 1e3 * it.uncertainty_m));
        let change = change.unwrap_or(if compared { "not measured".into() } else { String::new() });
        vec![
            splice.number.to_string(),
            place(splice.base_m),
            place(splice.position_m),
            place(Some(splice.length_m)),
            change,
        ]
    };
    let position = if compared { "new (m)" } else { "position (m)" };
    Table::new(
        "Splices",
        &["splice", "base (m)", position, "length (m)", "change of length (mm)"],
        splices.iter().map(row),
    )
}

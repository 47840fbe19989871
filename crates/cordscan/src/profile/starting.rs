//! A first profile, which settles how a recording was read.

use cordscan_io::{Decimal, Options};
use toml_edit::{Array, DocumentMut, Value};

use crate::error::{Result, invalid};
use crate::{FileKind, Output, Profile, Reading, Recording};

const HEADING: &str =
    "# How this logger's files are read. Check each line, and say what the asset is.\n";
const ASSET: &str = r#"
# A rope's. A belt has kind = "belt", cords, cord_pitch and sensor_pitch.
# [[asset]]
# kind = "rope"
# diameter = "24mm"
# lay_length = "160mm"
# wires = 216
"#;

impl Profile {
    /// A profile is its user's work, so it is never taken for an earlier output.
    pub const KIND: FileKind = FileKind::OTHER;

    /// One that reads other files as this recording's is read, with nothing left to find out.
    pub fn starting_from(recording: &Recording) -> Result<Self> {
        let reading = recording.found().ok_or_else(|| invalid!("a profile starts from a file"))?;
        let mut document = DocumentMut::new();
        document.extend(keys(reading).into_iter().filter_map(|(key, value)| Some((key, value?))));
        let lift_off = if reading.lift_off_m.is_none() { "# lift_off = \"6mm\"\n" } else { "" };
        Self::from_bytes("profile", format!("{HEADING}{document}{lift_off}{ASSET}").as_bytes())
    }

    /// Writes it as it was read, with its comments.
    pub fn save(&self, output: impl Into<Output>) -> Result<()> {
        output.into().save(Self::KIND, self.text.as_bytes())
    }
}

fn keys(reading: &Reading) -> Vec<(&'static str, Option<Value>)> {
    let Options { encoding, separator, decimal, part, raw, big_endian } = &reading.format;
    let with_unit = |value: Option<f64>, unit: &str| value.map(|it| format!("{it}{unit}").into());
    let text = |text: &Option<String>| text.as_ref().map(Value::from);
    let separator = separator.map(|byte| match byte {
        b'\t' => "tab".into(),
        b' ' => "space".into(),
        other => char::from(other).to_string().into(),
    });
    let decimal = decimal.map(|it| if it == Decimal::Comma { "comma" } else { "point" }.into());
    vec![
        ("version", Some(1.into())),
        ("encoding", text(encoding)),
        ("separator", separator),
        ("decimal", decimal),
        ("part", text(part)),
        ("raw", raw.map(|(sample, _)| sample.name(*big_endian).into())),
        ("raw_channels", raw.map(|(_, channels)| (channels as i64).into())),
        ("channels", Some(Array::from_iter(&reading.channels).into())),
        ("spacing", with_unit(reading.spacing_m, "m")),
        ("rate", with_unit(reading.rate_hz, "Hz")),
        ("speed", with_unit(reading.speed_m_s, "m/s")),
        ("time", text(&reading.time)),
        ("position", text(&reading.position)),
        ("position_unit", with_unit(reading.position_unit_m, "m")),
        ("diameter", with_unit(reading.diameter_m, "m")),
        ("lift_off", with_unit(reading.lift_off_m, "m")),
    ]
}

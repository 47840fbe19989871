//! `cordscan info`.

use std::path::Path;

use anyhow::{Context, Result};
use cordscan_inspect::Recording;
use cordscan_io::Table;
use serde_json::{Value, json};

use crate::args::Read;
use crate::input::Input;
use crate::model_file::{Kind, ModelFile};
use crate::output;

pub fn run(path: &Path, json: bool, read: &Read) -> Result<()> {
    let info = if ModelFile::is_at(path) {
        of_model(&ModelFile::load(path)?)
    } else {
        of_data(path, read).with_context(|| path.display().to_string())?
    };
    if json {
        return output::say_json(&info);
    }
    let plain = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    for (name, value) in info.as_object().into_iter().flatten() {
        output::say(match value.as_array().map(Vec::as_slice) {
            Some(items @ [Value::Object(_), ..]) => {
                let rows = items.iter().map(|item| {
                    ["name", "min", "max", "missing"].map(|key| plain(&item[key])).to_vec()
                });
                let header = ["name", "min", "max", "missing"].map(String::from).to_vec();
                format!(
                    "{name}:\n{}",
                    output::aligned(&Vec::from_iter([header].into_iter().chain(rows)))
                )
            }
            Some(items) => {
                format!("{name}: {}", items.iter().map(plain).collect::<Vec<_>>().join("; "))
            }
            None => format!("{name}: {}", plain(value)),
        })?;
    }
    Ok(())
}

fn of_model(file: &ModelFile) -> Value {
    let mut info = match &file.kind {
        Kind::Recordings { channels, model } => {
            let (spacing, unit) = model.spacing();
            json!({ "kind": "model for recordings", "channels": channels, "spacing": spacing, "spacing_unit": unit, "detector": model.detector() })
        }
        Kind::Table { target, schema, .. } => {
            json!({ "kind": "model for tables", "target": target, "features": Vec::from_iter(schema.names()) })
        }
    };
    info["made_by"] = json!(file.made_by);
    info["trained_on"] = json!(file.sources);
    info["classes"] = file.examples.iter().map(|(class, _)| class.as_str()).collect();
    info["examples"] = file.examples.iter().map(|(_, count)| *count).collect();
    info
}

/// A file with columns of numbers is shown as a recording, and any other as a table.
fn of_data(path: &Path, read: &Read) -> Result<Value> {
    let input = match Input::open(path, read, &[]) {
        Err(error) if matches!(error.downcast_ref(), Some(cordscan_io::Error::Unusable(_))) => {
            let table = Table::open(path, &read.format.options(), None).map_err(|_| error)?;
            return Ok(
                json!({ "kind": "table", "rows": table.rows(), "columns": table.names(), "read_as": table.notes() }),
            );
        }
        opened => opened?,
    };
    let (mut samples, mut ranges) = (0, vec![(f64::NAN, f64::NAN, 0_usize); input.channels.len()]);
    input.read(&mut |frames, _| {
        for frame in frames.chunks_exact(input.channels.len()) {
            samples += 1;
            for ((low, high, missing), &x) in ranges.iter_mut().zip(frame) {
                if x.is_finite() {
                    (*low, *high) = (low.min(x), high.max(x))
                } else {
                    *missing += 1
                }
            }
        }
        Ok(())
    })?;
    let channel = |(name, (min, max, missing)): (&String, (f64, f64, usize))| json!({ "name": name, "min": min, "max": max, "missing": missing });
    let channels: Value = input.channels.iter().zip(ranges).map(channel).collect();
    Ok(
        json!({ "kind": "recording", "samples": samples as u64, "channels": channels, "read_as": input.notes }),
    )
}

//! `cordscan features` and `cordscan denoise`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cordscan_inspect::{
    Axis, Error, FeatureSet, Inspection, Inspector, Recording, describe_window, inspect,
};
use cordscan_io::spreadsheet_safe;

use super::each_file;
use crate::args::Read;
use crate::input::Input;
use crate::output;

type Csv<'a> = csv::Writer<&'a mut dyn std::io::Write>;

pub fn features(paths: &[PathBuf], window: Option<u32>, read: &Read) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    let (mut csv, names) = (Csv::from_writer(&mut stdout), FeatureSet::Default.names());
    csv.write_record(
        ["file", "start_sample", "end_sample"].into_iter().chain(names.iter().map(String::as_str)),
    )?;
    let outcome = each_file(paths, |path| {
        let input = Input::open(path, read, &[])?;
        input.announce();
        let file = spreadsheet_safe(&path.to_string_lossy()).into_owned();
        let mut write = |rows: Range<usize>, values: &[f64]| {
            let numbers = [rows.start, rows.end]
                .map(|row| row.to_string())
                .into_iter()
                .chain(values[..names.len()].iter().map(f64::to_string));
            csv.write_record([file.clone()].into_iter().chain(numbers))
        };
        match window {
            Some(length) => windows(&input, length as usize, &mut write),
            None => Ok(inspect(&input, None)?
                .findings
                .iter()
                .try_for_each(|finding| write(finding.place.rows.clone(), &finding.features))?),
        }
    });
    csv.flush()?;
    outcome
}

/// Describes each whole window. Lengths are in samples, whatever the axis.
fn windows(
    input: &Input,
    length: usize,
    write: &mut impl FnMut(Range<usize>, &[f64]) -> csv::Result<()>,
) -> Result<()> {
    let (mut channels, mut end) = (vec![Vec::new(); input.channels.len()], 0);
    input
        .read(&mut |frames, _| {
            for frame in frames.chunks_exact(input.channels.len()) {
                channels.iter_mut().zip(frame).for_each(|(channel, &x)| channel.push(x));
                end += 1;
                if end % length == 0 {
                    match describe_window(
                        FeatureSet::Default,
                        &Vec::from_iter(channels.iter().map(Vec::as_slice)),
                        1.0,
                    ) {
                        Ok(values) => write(end - length..end, &values).map_err(while_writing)?,
                        Err(error) => output::warn(format_args!(
                            "warning: no features for samples {} to {end}: {error}",
                            end - length
                        )),
                    }
                    channels.iter_mut().for_each(Vec::clear);
                }
            }
            Ok(())
        })
        .map_err(unwrapped)
}

/// Carries a failure to write out through the reader.
fn while_writing(error: csv::Error) -> Error {
    Error::Source(error.into())
}

fn unwrapped(error: Error) -> anyhow::Error {
    match error {
        Error::Source(cause) => cause
            .downcast::<csv::Error>()
            .map_or_else(anyhow::Error::from_boxed, |cause| (*cause).into()),
        other => other.into(),
    }
}

pub fn denoise(path: &Path, out: &Path, read: &Read) -> Result<()> {
    output::check_outputs([&out.to_owned()], &[path])?;
    let run = |out: &mut dyn std::io::Write| {
        let input = Input::open(path, read, &[])?;
        input.announce();
        let axis = match input.layout().axis {
            Axis::Samples => None,
            Axis::Interval(_) | Axis::Times => Some("time_s"),
            Axis::Spacing(_) | Axis::Positions => Some("position_m"),
        };
        let mut csv = Csv::from_writer(out);
        csv.write_record(
            axis.into_iter()
                .chain(input.channels.iter().map(String::as_str))
                .map(|name| spreadsheet_safe(name).into_owned()),
        )?;
        let mut write = |part: Inspection| {
            for trace in part.trace {
                for (at, &coordinate) in trace.coordinates.iter().enumerate() {
                    let samples = trace.channels.iter().map(|channel| channel[at] as f32);
                    match axis {
                        Some(_) => csv.serialize((
                            crate::findings::rounded(coordinate, 15),
                            Vec::from_iter(samples),
                        ))?,
                        None => csv.serialize(Vec::from_iter(samples))?,
                    }
                }
            }
            Ok(())
        };
        let mut inspector = Inspector::new(input.layout(), None)?.with_trace();
        input
            .read(&mut |frames, coordinates| {
                write(inspector.push(frames, coordinates)?).map_err(while_writing)
            })
            .map_err(unwrapped)?;
        write(inspector.finish()?)?;
        anyhow::Ok(csv.flush()?)
    };
    output::write_file(out, |out| run(out).with_context(|| path.display().to_string()))
}

//! A recording without its drift, hum, strand wave, spikes and noise, as CSV.

use std::io::Write;
use std::path::Path;
use std::time::UNIX_EPOCH;

use cordscan_inspect::{self as chain, Inspection, Inspector, Recording as _, Unit};
use cordscan_io::spreadsheet_safe;

use crate::error::Result;
use crate::output::first_bytes;
use crate::recording::SIMULATED;
use crate::records::rounded;
use crate::{FileKind, Output, Recording};

/// The extended attribute that marks a denoised file. Its content is plain CSV, which other programs read,
/// and so looks like any recording.
const ATTRIBUTE: &str = "user.cordscan.denoised";

/// A recording as it is after cleaning: resampled, if its rows are uneven.
#[derive(Clone, Copy, Debug)]
pub struct Denoised<'a>(pub &'a Recording);

impl Denoised<'_> {
    /// A denoised recording, as an output.
    pub const KIND: FileKind = FileKind { name: "a denoised recording", is_own };

    /// Reads the recording once, and writes CSV as it goes.
    pub fn write_csv(self, mut out: impl Write) -> Result<()> {
        let recording = self.0;
        if recording.origin().simulated {
            out.write_all(simulated_line().as_bytes())?;
        }
        let axis = match recording.layout().axis.unit() {
            Unit::Samples => None,
            Unit::Seconds => Some("time_s".to_owned()),
            Unit::Metres => Some("position_m".to_owned()),
        };
        let mut csv = csv::Writer::from_writer(out);
        let names = axis.clone().into_iter().chain(recording.channel_names());
        csv.write_record(names.map(|name| spreadsheet_safe(&name).into_owned()))?;
        let write = |_: &chain::Block, part: &mut Inspection| -> Result<()> {
            for trace in std::mem::take(part).trace {
                for (at, &coordinate) in trace.coordinates.iter().enumerate() {
                    let samples =
                        Vec::from_iter(trace.channels.iter().map(|channel| channel[at] as f32));
                    match axis {
                        Some(_) => csv.serialize((rounded(coordinate, 15), samples))?,
                        None => csv.serialize(samples)?,
                    }
                }
            }
            Ok(())
        };
        let inspector =
            Inspector::new(recording.layout(), None).map_err(|it| recording.blame(it))?;
        let read =
            inspector.with_trace().read_with(recording, write).map_err(|it| recording.blame(it))?;
        csv.flush()?;
        read.broken_off.map_or(Ok(()), |cause| Err(recording.blame(chain::Error::BrokenOff(cause))))
    }

    /// Writes it to a file.
    pub fn save(self, output: impl Into<Output>) -> Result<()> {
        let output = output.into();
        output.write(Self::KIND, |file| self.write_csv(file))?;
        // Where a file system can't keep the mark, replacing the file takes force.
        let _ = version(&output.path)
            .map(|version| xattr::set_deref(&output.path, ATTRIBUTE, &version));
        Ok(())
    }
}

fn simulated_line() -> String {
    format!("{SIMULATED}. Denoised\n")
}

/// A file's length and time, which any later change to it changes.
fn version(path: &Path) -> Option<Vec<u8>> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    let time = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{} {}", metadata.len(), time.as_nanos()).into_bytes())
}

fn is_own(path: &Path) -> bool {
    let (line, mark) = (simulated_line(), xattr::get_deref(path, ATTRIBUTE).ok().flatten());
    first_bytes(path, line.len()) == line.as_bytes() || (mark.is_some() && mark == version(path))
}

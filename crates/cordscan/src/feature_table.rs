//! The features of events or of windows, as CSV.

use std::io::Write;
use std::ops::Range;

use cordscan_inspect::{self as chain, FeatureSet, Recording as _, describe_window, inspect};
use cordscan_io::spreadsheet_safe;

use crate::Recording;
use crate::error::{Result, ensure};

/// Writes CSV with a row of features for each event or window, of any number of recordings.
pub struct FeatureTable<W: Write> {
    csv: csv::Writer<W>,
    features: usize,
}

impl<W: Write> FeatureTable<W> {
    /// Starts with the header.
    pub fn new(out: W) -> Result<Self> {
        let (mut csv, names) = (csv::Writer::from_writer(out), FeatureSet::Default.names());
        csv.write_record(
            ["file", "start_sample", "end_sample"]
                .into_iter()
                .chain(names.iter().map(String::as_str)),
        )?;
        Ok(Self { csv, features: names.len() })
    }

    /// Adds a row for each event that is found without a model.
    pub fn add_events(&mut self, recording: &Recording) -> Result<()> {
        let findings = inspect(recording, None).map_err(|it| recording.blame(it))?.findings;
        findings.into_iter().try_for_each(|it| self.add(recording, it.place.rows, &it.features))
    }

    /// Adds a row for every `length` rows, as they are. Lengths are in samples, whatever the axis.
    /// `skipped` is told of each window that has no features, and why.
    pub fn add_windows(
        &mut self,
        recording: &Recording,
        length: usize,
        mut skipped: impl FnMut(Range<usize>, chain::Error),
    ) -> Result<()> {
        ensure!(length > 0, "a window needs at least one sample");
        let width = recording.channels().len().max(1);
        let (mut channels, mut end) = (vec![Vec::new(); width], 0);
        for block in recording.blocks().map_err(|it| recording.blame(it))? {
            for frame in block.map_err(|it| recording.blame(it))?.frames.chunks_exact(width) {
                channels.iter_mut().zip(frame).for_each(|(channel, &x)| channel.push(x));
                end += 1;
                if end % length == 0 {
                    let window = Vec::from_iter(channels.iter().map(Vec::as_slice));
                    match describe_window(FeatureSet::Default, &window, 1.0) {
                        Ok(values) => self.add(recording, end - length..end, &values)?,
                        Err(cause) => skipped(end - length..end, cause),
                    }
                    channels.iter_mut().for_each(Vec::clear);
                }
            }
        }
        Ok(())
    }

    /// Writes what is still held back.
    pub fn finish(mut self) -> Result<()> {
        Ok(self.csv.flush()?)
    }

    fn add(&mut self, recording: &Recording, rows: Range<usize>, values: &[f64]) -> Result<()> {
        let file = spreadsheet_safe(&recording.origin().path.to_string_lossy()).into_owned();
        let numbers = values[..self.features].iter().map(f64::to_string);
        Ok(self.csv.write_record(
            [file, rows.start.to_string(), rows.end.to_string()].into_iter().chain(numbers),
        )?)
    }
}

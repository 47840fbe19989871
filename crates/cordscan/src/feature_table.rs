//! The features of events or of windows, as CSV.

use std::io::Write;
use std::ops::Range;

use cordscan_inspect::{
    self as chain, FeatureSet, Inspector, Measurement, Recording as _, describe_window,
};
use cordscan_io::spreadsheet_safe;

use crate::error::{Result, ensure};
use crate::{Profile, Recording};

/// Writes CSV with a row of features for each event or window, of any number of recordings.
pub struct FeatureTable<'a, W: Write> {
    csv: csv::Writer<W>,
    calibration: Option<&'a chain::Calibration>,
}

impl<'a, W: Write> FeatureTable<'a, W> {
    /// Starts with the header. If the profile's asset has a calibration, the fit's quantities come last.
    pub fn new(out: W, profile: Option<&'a Profile>) -> Result<Self> {
        let asset = profile.map(Profile::single).transpose()?.flatten();
        let calibration = asset
            .and_then(|it| it.calibration.as_ref())
            .map(|it| &it.scales)
            .filter(|it| it.breaks.is_some());
        let (mut csv, names) = (csv::Writer::from_writer(out), FeatureSet::Default.names());
        let fitted = Measurement::FEATURES.into_iter().filter(|_| calibration.is_some());
        csv.write_record(
            ["file", "start_sample", "end_sample"]
                .into_iter()
                .chain(names.iter().map(String::as_str))
                .chain(fitted),
        )?;
        Ok(Self { csv, calibration })
    }

    /// Adds a row for each event that is found without a model.
    pub fn add_events(&mut self, recording: &Recording) -> Result<()> {
        let run = || {
            Inspector::new(recording.layout(), None)?
                .with_calibration(self.calibration)?
                .read(recording)
        };
        for it in run().map_err(|it| recording.blame(it))?.findings {
            self.add(
                recording,
                it.place.rows,
                &it.features,
                it.measurement.and_then(|it| it.features()),
            )?;
        }
        Ok(())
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
                        Ok(values) => self.add(recording, end - length..end, &values, None)?,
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

    fn add(
        &mut self,
        recording: &Recording,
        rows: Range<usize>,
        values: &[f64],
        fitted: Option<[f64; 7]>,
    ) -> Result<()> {
        let file = spreadsheet_safe(&recording.origin().path.to_string_lossy()).into_owned();
        let fitted = fitted.map(|all| all.map(|it| it.to_string())).unwrap_or_default();
        let numbers = values[..FeatureSet::Default.names().len()].iter().map(f64::to_string);
        let numbers = numbers.chain(fitted.into_iter().filter(|_| self.calibration.is_some()));
        Ok(self.csv.write_record(
            [file, rows.start.to_string(), rows.end.to_string()].into_iter().chain(numbers),
        )?)
    }
}

//! A run's conditioned signal, set aside until it is known where to look at it. That takes far less time than
//! reading and conditioning the recording again.

use std::io::{self, Read, Seek, Write};

use crate::measure::unit_for;
use crate::{Error, Inspection, Inspector, Recording, Sensors, Trace, inspect_together};

/// Room for about two bytes of each sample: a temporary file, or a [`Cursor`](std::io::Cursor).
pub trait Spool: Read + Write + Seek + Send {}

impl<T: Read + Write + Seek + Send> Spool for T {}

/// An inspected run, ready to be [compared](crate::Compare::of).
pub struct Spooled<'a> {
    /// What was found. It may be [reviewed](Inspection::review) first.
    pub inspection: Inspection,
    pub(super) channels: usize,
    /// The samples of each tile.
    tiles: Vec<usize>,
    spool: Box<dyn Spool + 'a>,
}

impl<'a> Spooled<'a> {
    /// Reads a recording once. `spool` must be empty.
    pub fn read(
        inspector: Inspector,
        sensors: Sensors,
        recording: &dyn Recording,
        mut spool: impl Spool + 'a,
    ) -> Result<Self, Error> {
        let (channels, mut tiles) = (sensors.lf.len(), Vec::new());
        let assets = vec![(inspector.with_noisy_trace(), sensors)];
        let mut runs = inspect_together(assets, recording, |_, parts| {
            parts[0].trace.drain(..).try_for_each(|tile| {
                tiles.push(tile.coordinates.len());
                write(&mut spool, &tile).map_err(Error::Spool)
            })
        })?;
        Ok(Self { inspection: runs.remove(0), channels, tiles, spool: Box::new(spool) })
    }

    /// Gives `take` each tile's coordinates and channels.
    pub(super) fn replay(&mut self, mut take: impl FnMut(&[f64], &[Vec<f64>])) -> io::Result<()> {
        self.spool.rewind()?;
        let (mut bytes, mut channels) = (Vec::new(), vec![Vec::new(); self.channels]);
        for &samples in &self.tiles {
            bytes.resize(8 * (samples + self.channels), 0);
            self.spool.read_exact(&mut bytes)?;
            let head = Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)));
            let (coordinates, units) = head.split_at(samples);
            for (channel, unit) in channels.iter_mut().zip(units) {
                bytes.resize(2 * samples, 0);
                self.spool.read_exact(&mut bytes)?;
                channel.clear();
                channel.extend(
                    bytes.as_chunks().0.iter().map(|&it| unit * f64::from(i16::from_le_bytes(it))),
                );
            }
            take(coordinates, &channels);
        }
        Ok(())
    }
}

/// The coordinates, each channel's unit, and then its samples in that unit.
fn write(spool: &mut impl Write, Trace { coordinates, channels, .. }: &Trace) -> io::Result<()> {
    let units = Vec::from_iter(channels.iter().map(|channel| unit_for(channel.iter())));
    let head = Vec::from_iter(coordinates.iter().chain(&units).map(|x| x.to_le_bytes()));
    spool.write_all(head.as_flattened())?;
    channels.iter().zip(units).try_for_each(|(channel, unit)| {
        let per_unit = unit.recip();
        let code = |x: &f64| ((x * per_unit + 0.5_f64.copysign(*x)) as i16).to_le_bytes();
        spool.write_all(Vec::from_iter(channel.iter().map(code)).as_flattened())
    })
}

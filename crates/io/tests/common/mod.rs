//! Reads a whole file, and the samples that most tests write.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::path::Path;

use cordscan_io::{Coordinate, Error, Options, Recording, Selection};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// All that was read of a file.
#[derive(Debug)]
pub struct Whole {
    pub names: Vec<String>,
    pub units: Vec<Option<String>>,
    pub frames: Vec<f64>,
    /// Each row's time or position, from a column or from the file's header.
    pub axis: Option<(Coordinate, Vec<f64>)>,
    pub notes: String,
}

impl Whole {
    pub fn of(path: &Path, options: &Options, selection: &Selection) -> Result<Self, Error> {
        let mut file = Recording::open(path, options, selection)?;
        let (mut frames, mut coordinates) = (Vec::new(), Vec::new());
        while let Some(block) = file.next_block()? {
            frames.extend(block.frames);
            coordinates.extend(block.coordinates);
        }
        let names = file.channel_names().to_vec();
        let rows = (0..frames.len() / names.len()).map(|row| row as f64);
        let steady = |kind, step: Option<f64>| {
            step.map(|step| (kind, rows.clone().map(|row| row * step).collect()))
        };
        let axis = file.coordinate().map(|kind| (kind, coordinates));
        let axis = axis
            .or(steady(Coordinate::Seconds, file.interval_s()))
            .or(steady(Coordinate::Metres, file.spacing_m()));
        let units = file.channel_units().map(|unit| unit.map(String::from)).collect();
        Ok(Self { names, units, frames, axis, notes: file.notes().join("; ") })
    }

    /// Its samples must be these, with NaN for a missing one.
    #[track_caller]
    pub fn has(&self, frames: &[f64]) -> &Self {
        let differs = |(a, b): (&f64, &f64)| a != b && !(a.is_nan() && b.is_nan());
        let first = self
            .frames
            .iter()
            .zip(frames)
            .position(differs)
            .map(|at| (at, self.frames[at], frames[at]));
        assert_eq!(
            (first, self.frames.len()),
            (None, frames.len()),
            "{:?}; {}",
            self.names,
            self.notes
        );
        self
    }

    /// Its rows must be so far from the first, to within a thousandth of the second's distance.
    #[track_caller]
    pub fn lies_at(&self, kind: Coordinate, place: impl Fn(usize) -> f64) -> &Self {
        let (own, places) = self.axis.as_ref().unwrap_or_else(|| panic!("no axis: {}", self.notes));
        let is_off = |&row: &usize| {
            !(0.0..=1e-3).contains(&((places[row] - places[0] - place(row)) / place(1)).abs())
        };
        let first = (0..places.len()).find(is_off).map(|row| (row, places[row]));
        assert_eq!(
            (*own, first, places.len() * self.names.len()),
            (kind, None, self.frames.len()),
            "{}",
            self.notes
        );
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.notes.contains(words), "{}", self.notes);
        self
    }
}

pub fn read_with(
    bytes: impl AsRef<[u8]>,
    options: &Options,
    selection: &Selection,
) -> Result<Whole, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Whole::of(file.path(), options, selection)
}

pub fn try_read(bytes: impl AsRef<[u8]>) -> Result<Whole, Error> {
    read_with(bytes, &Options::default(), &Selection::default())
}

#[track_caller]
pub fn read(bytes: impl AsRef<[u8]>) -> Whole {
    try_read(bytes).unwrap()
}

/// It must be refused, with all of these words.
#[track_caller]
pub fn refuse(bytes: impl AsRef<[u8]>, words: &[&str]) {
    let message = try_read(bytes).map(|it| (it.names, it.notes)).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

pub fn fixtures() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures"))
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(name)).unwrap()
}

/// What the fixtures hold: 40 rows of two channels.
pub fn samples() -> Vec<f64> {
    (0..40).flat_map(|row| [row * row % 17 - 8, row * 7 % 11]).map(f64::from).collect()
}

/// Two channels of a converter's counts.
pub fn counts(rows: usize) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(rows as u64);
    (0..2 * rows).map(|_| rng.random_range(690..720).into()).collect()
}

/// A header, and a line for each row of two channels.
pub fn text(header: &str, frames: &[f64], line: impl Fn(usize, f64, f64) -> String) -> String {
    let lines = frames.chunks(2).enumerate().map(|(row, x)| line(row, x[0], x[1]) + "\n");
    (!header.is_empty()).then(|| format!("{header}\n")).into_iter().chain(lines).collect()
}

/// A setting for runs outside CI.
pub fn draws(usual: u64) -> std::ops::Range<u64> {
    let setting = |name, usual| std::env::var(name).map_or(usual, |it: String| it.parse().unwrap());
    let first = setting("CORDSCAN_FIRST_DRAW", 0);
    first..first + setting("CORDSCAN_DRAWS", usual)
}

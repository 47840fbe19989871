//! A recording's file and the flags for it, resolved into what the chain takes.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{Cursor, Read as _};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cordscan_inspect::{
    Axis, Error, Label, Layout, NOT_A_DEFECT, Recording, RopeSetup, Span, TakeRows, UNKNOWN,
};
use cordscan_io::{self as io, Coordinate, Options, SampleType, Selection};

use crate::args::{Decimal, Format, Raw, Read};
use crate::commands::simulate::MARK;
use crate::output;

pub struct Input {
    pub path: PathBuf,
    pub channels: Vec<String>,
    /// How it is read, in words.
    pub notes: Vec<String>,
    pub simulated: bool,
    /// The rows that have been read.
    pub rows: Cell<usize>,
    layout: Layout,
    options: Options,
    selection: Selection,
    /// What the file's coordinates are multiplied by.
    factor: f64,
    /// The file as it was opened, until it has been read. Standard input can't be opened twice.
    unread: RefCell<Option<io::Recording>>,
}

impl Format {
    pub fn options(&self) -> Options {
        let decimal = self.decimal.map(|mark| match mark {
            Decimal::Point => io::Decimal::Point,
            Decimal::Comma => io::Decimal::Comma,
        });
        Options {
            encoding: self.encoding.clone(),
            separator: self.separator,
            decimal,
            part: self.part.clone(),
            raw: None,
        }
    }
}

impl Read {
    pub fn options(&self) -> Options {
        let sample = self.raw.map(|raw| match raw {
            Raw::I16 => SampleType::I16,
            Raw::I32 => SampleType::I32,
            Raw::F32 => SampleType::F32,
            Raw::F64 => SampleType::F64,
        });
        Options { raw: sample.zip(self.raw_channels.map(usize::from)), ..self.format.options() }
    }

    fn selection(&self) -> Selection {
        Selection {
            channels: self.channels.clone(),
            time: self.time.clone(),
            position: self.position.clone(),
            position_unit_m: self.position_unit,
            no_axis: self.spacing.or(self.rate).is_some(),
        }
    }
}

impl Input {
    pub fn open(path: &Path, read: &Read, order: &[String]) -> Result<Self> {
        let file = io::Recording::open(path, &read.options(), &read.selection())?;
        let mut start = Vec::new();
        if path.is_file() {
            std::fs::File::open(path)?.take(MARK.len() as u64).read_to_end(&mut start)?;
        }
        Self::new(path, file, &start, read, order)
    }

    /// It can be read only once.
    pub fn from_stream(
        name: &Path,
        mut stream: impl std::io::Read + 'static,
        read: &Read,
        order: &[String],
    ) -> Result<Self> {
        let mut start = Vec::new();
        stream.by_ref().take(MARK.len() as u64).read_to_end(&mut start)?;
        let file = io::Recording::from_reader(
            Cursor::new(start.clone()).chain(stream),
            &read.options(),
            &read.selection(),
        )?;
        Self::new(name, file, &start, read, order)
    }

    /// If the file's channels are those of `order` in another order, they are taken in that one.
    fn new(
        path: &Path,
        mut file: io::Recording,
        start: &[u8],
        read: &Read,
        order: &[String],
    ) -> Result<Self> {
        if read.channels.is_empty() {
            file.arrange(order);
        }
        let interval = read.rate.map(f64::recip).or(file.interval_s());
        let axis = match (read.spacing, file.coordinate(), interval, read.speed) {
            (Some(spacing), ..) => Axis::Spacing(spacing),
            (_, Some(Coordinate::Metres), _, Some(_)) => {
                bail!("it has positions already; leave out --speed, or name a column with --time")
            }
            (_, Some(Coordinate::Metres), ..) | (_, Some(Coordinate::Seconds), _, Some(_)) => {
                Axis::Positions
            }
            (_, Some(Coordinate::Seconds), ..) => Axis::Times,
            (_, None, Some(interval), Some(speed)) => Axis::Spacing(interval * speed),
            (_, None, Some(interval), None) => Axis::Interval(interval),
            (_, None, None, Some(_)) => bail!("--speed needs --rate, as the file has no times"),
            (_, None, None, None) => Axis::Samples,
        };
        let mut notes = file.notes().to_vec();
        notes.extend(match axis {
            Axis::Samples => {
                Some("no axis, so places are sample numbers (--spacing gives metres)".to_owned())
            }
            Axis::Interval(seconds) => {
                Some(format!("{} Hz (--speed gives metres)", seconds.recip() as f32))
            }
            Axis::Spacing(metres) => Some(format!("{} mm a sample", (1e3 * metres) as f32)),
            Axis::Times | Axis::Positions => read.speed.map(|speed| format!("at {speed} m/s")),
        });
        let channels = file.channel_names().to_vec();
        let rope = read
            .diameter
            .zip(read.lift_off)
            .map(|(diameter_m, lift_off_m)| RopeSetup { diameter_m, lift_off_m });
        let (layout, factor) =
            (Layout { channels: channels.len(), axis, rope }, read.speed.unwrap_or(1.0));
        Ok(Self {
            path: path.to_owned(),
            channels,
            notes,
            layout,
            simulated: start == MARK.as_bytes(),
            rows: Cell::new(0),
            options: read.options(),
            selection: read.selection(),
            factor,
            unread: Some(file).into(),
        })
    }

    /// Says how the file is read.
    pub fn announce(&self) {
        output::warn(format_args!(
            "{}: {} channels; {}",
            self.path.display(),
            self.channels.len(),
            self.notes.join("; ")
        ));
    }

    /// What its places are measured in.
    pub fn unit(&self) -> &'static str {
        match self.layout.axis {
            Axis::Samples => "sample",
            Axis::Interval(_) | Axis::Times => "s",
            Axis::Spacing(_) | Axis::Positions => "m",
        }
    }

    /// The file's name, without its folder.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Recording for Input {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn read(&self, take: TakeRows) -> Result<(), Error> {
        let source = |error: io::Error| Error::Source(error.into());
        let reopen =
            || io::Recording::open(&self.path, &self.options, &self.selection).map_err(source);
        let mut file = self.unread.take().map_or_else(reopen, Ok)?;
        file.arrange(&self.channels);
        let bar = output::progress(self.name(), None);
        while let Some(mut block) = file.next_block().map_err(source)? {
            block.coordinates.iter_mut().for_each(|x| *x *= self.factor);
            take(&block.frames, &block.coordinates)?;
            bar.inc((block.frames.len() / self.channels.len()) as u64);
            self.rows.set(bar.position() as usize);
        }
        Ok(())
    }
}

/// NAME.labels.csv for NAME.ext.
pub fn labels_path(recording: &Path) -> PathBuf {
    recording.with_extension("labels.csv")
}

/// Opens recordings with their labels. Classes that differ only in case, spaces or underscores get the first spelling.
pub fn labelled(paths: &[PathBuf], read: &Read) -> Result<Vec<(Input, Vec<Label>)>> {
    let mut spellings: HashMap<String, String> =
        [("", UNKNOWN), (UNKNOWN, UNKNOWN), (NOT_A_DEFECT, NOT_A_DEFECT)]
            .map(|(a, b)| (io::folded(a), b.into()))
            .into();
    let mut all: Vec<(Input, Vec<Label>)> = Vec::new();
    // A wildcard for the recordings may take in their labels too.
    for path in paths
        .iter()
        .filter(|path| !paths.iter().any(|other| other != *path && labels_path(other) == **path))
    {
        let order = all.first().map_or(&[][..], |first| &first.0.channels);
        let input = Input::open(path, read, order).with_context(|| path.display().to_string())?;
        input.announce();
        let beside = labels_path(path);
        if !beside.exists() {
            bail!(
                "there is no {}; download it from the recording's report or, for a table, name its classes with --target",
                beside.display()
            );
        }
        let options = Options { encoding: read.format.encoding.clone(), ..Options::default() };
        let label = |label: io::Label| {
            let class = label.class.split_whitespace().collect::<Vec<_>>().join(" ");
            let span = match label.span {
                io::Span::Rows(rows) => Span::Rows(rows),
                io::Span::Metres(metres) => Span::Metres(metres),
            };
            Label { class: spellings.entry(io::folded(&class)).or_insert(class).clone(), span }
        };
        let labels =
            io::read_labels(&beside, &options).with_context(|| beside.display().to_string())?;
        all.push((input, labels.into_iter().map(label).collect()));
    }
    Ok(all)
}

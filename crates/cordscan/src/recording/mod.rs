//! One recording, whether it is a file, a stream, an array or a simulation.

mod file;
mod input;
mod live;
mod origin;
mod reading;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use cordscan_core::checkpoint;
use cordscan_inspect::{self as chain, Block, Blocks, Break, Channel, Layout};
use cordscan_io as io;

use self::file::{FileRows, LastNotes, Reopen};
pub use self::input::Input;
pub use self::live::Live;
pub use self::origin::Origin;
pub use self::reading::Reading;
use crate::error::{Error, Result, about, invalid};

/// How the first line of a simulated recording starts, by which whatever is made of it can say so.
pub(crate) const SIMULATED: &str = "# Simulated by cordscan; not a measurement";

/// A recording, with its channels' names and units and its axis. The chain pulls its rows a block
/// at a time.
pub struct Recording {
    origin: Origin,
    rows: Box<dyn chain::Recording + Send + Sync>,
    /// The channels of `rows`, in the order that they are given out in.
    order: Vec<usize>,
    /// Those that measure metallic area. They come last in `rows`, and are given out only on request.
    areas: Range<usize>,
    /// Whether the caller chose that order.
    ordered: bool,
    progress: Box<dyn Fn(usize) + Send + Sync>,
    /// For a file: the settings that leave nothing to be found out.
    found: Option<Reading>,
    /// What only its end shows, who is told that, and whether they have been.
    last_notes: LastNotes,
    listener: Listener,
    told: Once,
}

type Listener = Box<dyn Fn(&str) + Send + Sync>;

impl Recording {
    /// Opens a file of any known format. `-` is standard input.
    pub fn open(path: impl AsRef<Path>, reading: &Reading) -> Result<Self> {
        let path = path.as_ref();
        if path == "-" {
            return Self::from_reader(path, std::io::stdin(), reading);
        } else if path.exists() && !path.is_file() {
            let pipe = about(path, || Ok(std::fs::File::open(path)?))?;
            return Self::from_reader(path, pipe, reading);
        }
        about(path, || {
            let selection = reading.selection()?;
            let file = io::Recording::open(path, &reading.format, &selection)?;
            let again = Reopen::File(path.to_owned(), reading.format.clone(), selection.into());
            Self::of_file(path, file, reading, again)
        })
    }

    /// Takes a stream of text, raw samples, WAV, MAT before v7.3 or Excel. It can be read only once.
    pub fn from_reader(
        name: impl AsRef<Path>,
        stream: impl Read + Send + 'static,
        reading: &Reading,
    ) -> Result<Self> {
        about(name.as_ref(), || {
            Self::of_stream(name.as_ref(), stream, reading, Reopen::Never(None))
        })
    }

    /// Takes columns in memory, and reads them as it would in a file.
    pub fn of_array(name: impl AsRef<Path>, array: io::Array, reading: &Reading) -> Result<Self> {
        about(name.as_ref(), || {
            let selection = reading.selection()?;
            let rows = io::Recording::of_array(&array, &selection)?;
            let again = Reopen::Array(array.clone(), selection.into());
            let mut recording = Self::of_file(name.as_ref(), rows, reading, again)?;
            recording.origin.array = Some(array);
            Ok(recording)
        })
    }

    /// Takes raw frames or text as they arrive. If they break off, what came before is inspected.
    pub fn live(mut live: Live, reading: &Reading) -> Result<Self> {
        live.frame = reading.format.raw.map(|(sample, channels)| sample.size() * channels.max(1));
        let (name, end) = (live.name.clone(), live.end.clone());
        let opened = Self::of_stream(&name, live, reading, Reopen::Never(Some(end.clone())));
        about(&name, || match end.get() {
            Some(Some(Break::Dropped(cause))) => {
                opened.map_err(|error| invalid!("{cause}: {error}"))
            }
            _ => opened,
        })
    }

    /// Takes [`Samples`](crate::Samples) in memory, or rows of your own source.
    pub fn new(
        name: impl Into<PathBuf>,
        rows: impl chain::Recording + Send + Sync + 'static,
    ) -> Self {
        let (path, axis) = (name.into(), rows.layout().axis);
        Self {
            origin: Origin {
                path,
                is_file: false,
                simulated: false,
                axis,
                notes: Vec::new(),
                array: None,
                sha256: Arc::default(),
            },
            order: (0..rows.channels().len()).collect(),
            areas: 0..0,
            rows: Box::new(rows),
            ordered: false,
            progress: Box::new(|_| {}),
            found: None,
            last_notes: LastNotes::default(),
            listener: Box::new(|_| {}),
            told: Once::new(),
        }
    }

    /// Marks it as simulated, so that whatever is made of it says so.
    pub fn simulated(mut self) -> Self {
        self.origin.simulated = true;
        self
    }

    fn of_stream(
        name: &Path,
        stream: impl Read + Send + 'static,
        reading: &Reading,
        again: Reopen,
    ) -> Result<Self> {
        let file = io::Recording::from_reader(stream, &reading.format, &reading.selection()?)?;
        Self::of_file(name, file, reading, again)
    }

    fn of_file(path: &Path, file: io::Recording, reading: &Reading, again: Reopen) -> Result<Self> {
        let (is_file, simulated) = (matches!(again, Reopen::File(..)), file.starts_with(SIMULATED));
        let found = Some(reading.settled_by(&file));
        let (rows, notes) = FileRows::new(file, reading, again)?;
        let (last_notes, plain) = (rows.last_notes.clone(), Self::new(path, rows));
        let origin = Origin { is_file, simulated, notes, ..plain.origin };
        let areas = plain.order.len() - reading.area_channels.len()..plain.order.len();
        let (order, ordered) = ((0..areas.start).collect(), !reading.channels.is_empty());
        Ok(Self { origin, order, areas, ordered, found, last_notes, ..plain })
    }

    /// Where it came from, and how it is read.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The same once it has been read, with the notes on its footer and on other lines that were no samples.
    pub fn origin_as_read(&self) -> Origin {
        let notes = self.origin.notes.iter().chain(self.last_notes.get().into_iter().flatten());
        Origin { notes: notes.cloned().collect(), ..self.origin.clone() }
    }

    pub(crate) fn found(&self) -> Option<&Reading> {
        self.found.as_ref()
    }

    /// Has `listener` told each note that only its end shows, such as that it has a footer.
    pub fn on_note(&mut self, listener: impl Fn(&str) + Send + Sync + 'static) {
        self.listener = Box::new(listener);
    }

    /// Each channel's name and unit.
    pub fn channels(&self) -> Vec<Channel> {
        let own = self.rows.channels();
        self.order.iter().map(|&at| own[at].clone()).collect()
    }

    pub(crate) fn channel_names(&self) -> Vec<String> {
        self.channels().into_iter().map(|channel| channel.name).collect()
    }

    /// Has `progress` told the rows so far, whenever it is read.
    pub fn on_progress(&mut self, progress: impl Fn(usize) + Send + Sync + 'static) {
        self.progress = Box::new(progress);
    }

    /// Takes the channels in the order of `names`, if those are just their names, in any case.
    pub(crate) fn arrange(&mut self, names: &[String]) {
        let own = self.rows.channels().into_iter().map(|channel| channel.name.to_lowercase());
        let own: HashMap<String, usize> = own.zip(0..).collect();
        let order =
            Vec::from_iter(names.iter().filter_map(|name| own.get(&name.to_lowercase()).copied()));
        if !self.ordered
            && [names.len(), BTreeSet::from_iter(&order).len()] == [self.order.len(); 2]
        {
            self.order = order;
        }
    }

    /// Gives out the channels of metallic area too, after the others or `alone`. Returns how many there are.
    pub fn show_areas(&mut self, alone: bool) -> usize {
        self.order.retain(|at| !alone && !self.areas.contains(at));
        self.order.extend(self.areas.clone());
        self.areas.len()
    }

    /// Says that an error is about this recording, unless it is about what was being written.
    pub(crate) fn blame(&self, error: impl Into<Error>) -> Error {
        match error.into() {
            written @ Error::Io(_) => written,
            other => other.in_file(&self.origin.path),
        }
    }
}

impl chain::Recording for Recording {
    fn layout(&self) -> Layout {
        let layout = self.rows.layout();
        if self.areas.is_empty() { layout } else { Layout { channels: self.order.len(), ..layout } }
    }

    fn channels(&self) -> Vec<Channel> {
        Self::channels(self)
    }

    fn blocks(&self) -> std::result::Result<Blocks<'_>, chain::Error> {
        let (mut rows, width) = (0, self.order.len().max(self.areas.end).max(1));
        let at_end = std::iter::from_fn(|| {
            let notes = self.last_notes.get()?;
            self.told.call_once(|| notes.iter().for_each(|note| (self.listener)(note)));
            None
        });
        Ok(Box::new(self.rows.blocks()?.chain(at_end).map(move |block| {
            let mut block: Block = block?;
            rows += block.frames.len() / width;
            checkpoint((block.frames.len() / width) as u64);
            if !self.order.iter().copied().eq(0..width) && block.frames.len().is_multiple_of(width)
            {
                let frames = block.frames.chunks_exact(width);
                block.frames =
                    frames.flat_map(|frame| self.order.iter().map(|&at| frame[at])).collect();
            }
            (self.progress)(rows);
            Ok(block)
        })))
    }
}

/// Its name, and how it is read.
impl fmt::Display for Recording {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} channels", self.origin.path.display(), self.order.len())?;
        self.origin.notes.iter().try_for_each(|note| write!(f, "; {note}"))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Recording").field("origin", &self.origin).finish_non_exhaustive()
    }
}

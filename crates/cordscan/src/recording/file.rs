//! The rows of a file, a stream or an array.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cordscan_inspect::{Block, Blocks, Break, Channel, Error, Layout};
use cordscan_io as io;

use super::live::End;
use super::reading::Reading;

pub(super) struct FileRows {
    layout: Layout,
    channels: Vec<Channel>,
    /// What the file's coordinates are multiplied by.
    factor: f64,
    /// The file as it was opened, until it has been read.
    unread: Mutex<Option<io::Recording>>,
    origin: Reopen,
    /// The notes that it had when it was opened, and those that its end added.
    first_notes: usize,
    pub last_notes: LastNotes,
}

pub(super) type LastNotes = Arc<OnceLock<Vec<String>>>;

/// What happens once the rows have been read.
pub(super) enum Reopen {
    File(PathBuf, io::Options, Box<io::Selection>),
    Array(io::Array, Box<io::Selection>),
    /// They can't be read again. If they are live, an end before its time is noted here.
    Never(Option<End>),
}

impl FileRows {
    /// Also says how it is read, in words.
    pub fn new(
        file: io::Recording,
        reading: &Reading,
        origin: Reopen,
    ) -> crate::error::Result<(Self, Vec<String>)> {
        let axis = reading.axis(&file)?;
        let notes = file.notes().iter().cloned().chain(reading.describe(axis)).collect();
        let channel = |(name, unit): (&String, Option<&str>)| Channel {
            name: name.clone(),
            unit: unit.map(String::from),
        };
        let channels =
            Vec::from_iter(file.channel_names().iter().zip(file.channel_units()).map(channel));
        let layout = reading.layout(channels.len(), axis);
        let factor = reading.speed_m_s.unwrap_or(1.0);
        let (first_notes, last_notes) = (file.notes().len(), LastNotes::default());
        Ok((
            Self {
                layout,
                channels,
                factor,
                unread: Some(file).into(),
                origin,
                first_notes,
                last_notes,
            },
            notes,
        ))
    }

    fn open(&self) -> Result<io::Recording, io::Error> {
        let unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner).take();
        let file = match (unread, &self.origin) {
            (Some(file), _) => file,
            (None, Reopen::File(path, options, selection)) => {
                io::Recording::open(path, options, selection)?
            }
            (None, Reopen::Array(array, selection)) => io::Recording::of_array(array, selection)?,
            (None, Reopen::Never(_)) => {
                return Err(io::Error::Unusable(
                    "it must be read twice, so it needs to be a file".into(),
                ));
            }
        };
        match file.channel_names().iter().eq(self.channels.iter().map(|channel| &channel.name)) {
            true => Ok(file),
            false => {
                Err(io::Error::Unusable("its channels changed while it was being read".into()))
            }
        }
    }

    fn next_block(&self, file: &mut io::Recording) -> Option<Result<Block<'static>, Error>> {
        let end = if let Reopen::Never(end) = &self.origin { end.as_ref() } else { None };
        match (file.next_block(), end) {
            (Ok(Some(io::Block { frames, mut coordinates })), _) => {
                coordinates.iter_mut().for_each(|x| *x *= self.factor);
                Some(Ok(Block { frames: frames.into(), coordinates: coordinates.into() }))
            }
            (Ok(None), end) => {
                self.last_notes
                    .get_or_init(|| file.notes().iter().skip(self.first_notes).cloned().collect());
                Some(Err(Error::BrokenOff(end?.get()?.clone()?)))
            }
            // What has come of a live recording mustn't be lost.
            (Err(cause), Some(_)) => Some(Err(Error::BrokenOff(Break::Dropped(cause.to_string())))),
            (Err(cause), None) => Some(Err(Error::Source(cause.into()))),
        }
    }
}

impl cordscan_inspect::Recording for FileRows {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn channels(&self) -> Vec<Channel> {
        self.channels.clone()
    }

    fn blocks(&self) -> Result<Blocks<'_>, Error> {
        let mut file = Some(self.open().map_err(|cause| Error::Source(cause.into()))?);
        Ok(Box::new(std::iter::from_fn(move || {
            let block = self.next_block(file.as_mut()?);
            file.take_if(|_| !matches!(block, Some(Ok(_))));
            block
        })))
    }
}

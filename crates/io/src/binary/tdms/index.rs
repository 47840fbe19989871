//! Finds where every channel's samples lie, from each segment's list of objects.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use super::properties::{Properties, STRING, Stored, text};
use crate::Error;
use crate::binary::SampleType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::binary::runs::Run;
use crate::binary::sample::Fields;

const MAX_OBJECTS: usize = 65_536;
const MAX_METADATA: usize = 1 << 26;
const MAX_RUNS: usize = 1 << 24;

/// The bits of a segment's table of contents.
const HAS_OBJECTS: u32 = 1 << 1;
const NEW_LIST: u32 = 1 << 2;
const HAS_SAMPLES: u32 = 1 << 3;
const INTERLEAVED: u32 = 1 << 5;
const BIG_ENDIAN: u32 = 1 << 6;
/// What an object's index may start with.
const AS_BEFORE: u64 = 0;
const NO_SAMPLES: u64 = 0xFFFF_FFFF;
const DAQMX: u64 = 0x1269;
const DIGITAL_LINES: u64 = 0x126A;

/// The file, a group or a channel.
#[derive(Default)]
pub(super) struct Object {
    pub path: String,
    pub properties: Properties,
    /// Its samples or, for time stamps, their whole seconds; and those stamps' fractions.
    pub runs: VecDeque<Run>,
    pub fractions: VecDeque<Run>,
    pub shape: Shape,
    has_samples: bool,
    is_listed: bool,
}

/// An object's part of each chunk of a segment.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub stored: Stored,
    pub count: u64,
    bytes: u64,
    /// For DAQmx's raw data, in which all channels share one buffer: its offset in a row, and a row's bytes.
    daqmx: Option<(u64, u64)>,
}

#[derive(Default)]
struct Index {
    objects: Vec<Object>,
    numbers: HashMap<String, usize>,
    /// The objects of the present segment, in the order of their samples.
    list: Vec<usize>,
    /// The pieces so far. Going through a list counts too, so that time is bounded.
    pieces: u64,
}

fn damaged(cause: &str) -> Error {
    Error::damaged("TDMS", cause)
}

pub(super) fn objects(file: &File) -> Result<Vec<Object>, Error> {
    let (length, mut index, mut at) = (file.metadata()?.len(), Index::default(), 0);
    let mut file = BufReader::new(file);
    while at < length {
        file.seek(SeekFrom::Start(at))?;
        at = index.add_segment(&mut file, at, length)?;
    }
    Ok(index.objects)
}

impl Index {
    /// Returns where the next segment starts.
    fn add_segment(&mut self, file: &mut impl Read, at: u64, length: u64) -> Result<u64, Error> {
        let mut lead = [0; 28];
        file.read_exact(&mut lead).map_err(|_| damaged("it is cut off"))?;
        let contents = u32::from_le_bytes([lead[4], lead[5], lead[6], lead[7]]);
        let mut fields =
            Fields { format: "TDMS", bytes: &lead[12..], big_endian: contents & BIG_ENDIAN != 0 };
        let (size, metadata) = (fields.whole(8)?, fields.whole(8)?);
        if &lead[..4] != b"TDSm" || metadata > size || size > length - at - 28 {
            return Err(damaged("a segment is cut off or broken"));
        }
        if contents & HAS_OBJECTS != 0 {
            Error::check_limit("bytes of properties in a segment", metadata, MAX_METADATA)?;
            let mut bytes = vec![0; metadata as usize];
            file.read_exact(&mut bytes)?;
            if contents & NEW_LIST != 0 {
                self.list.drain(..).for_each(|number| self.objects[number].is_listed = false);
            }
            let mut fields = Fields { bytes: &bytes, ..fields };
            (0..fields.whole(4)?).try_for_each(|_| self.add_object(&mut fields))?;
        }
        if contents & HAS_SAMPLES != 0 && size > metadata {
            self.add_samples(at + 28 + metadata, size - metadata, contents)?;
        }
        Ok(at + 28 + size)
    }

    fn add_object(&mut self, fields: &mut Fields) -> Result<(), Error> {
        let path = text(fields)?;
        let number = *self.numbers.entry(path.clone()).or_insert(self.objects.len());
        if number == self.objects.len() {
            Error::check_limit("objects", number as u64, MAX_OBJECTS)?;
            self.objects.push(Object { path, ..Object::default() });
        }
        let (object, index) = (&mut self.objects[number], fields.whole(4)?);
        self.list.extend((!std::mem::replace(&mut object.is_listed, true)).then_some(number));
        object.has_samples = index != NO_SAMPLES;
        if ![AS_BEFORE, NO_SAMPLES].contains(&index) {
            let (code, _dimensions, count) = (fields.whole(4)?, fields.whole(4)?, fields.whole(8)?);
            object.shape = match (index, code) {
                (DAQMX | DIGITAL_LINES, _) => daqmx(fields, count, index)?,
                (_, STRING) => Shape { count, bytes: fields.whole(8)?, ..Shape::default() },
                _ => Stored::of(code).map(|(stored, size)| Shape {
                    stored,
                    count,
                    bytes: count.saturating_mul(size),
                    daqmx: None,
                })?,
            };
        }
        object.properties.read(fields)
    }

    fn add_samples(&mut self, start: u64, size: u64, contents: u32) -> Result<(), Error> {
        let holds = |&number: &usize| {
            self.objects[number].has_samples && self.objects[number].shape.count > 0
        };
        let holders = Vec::from_iter(self.list.iter().copied().filter(holds));
        let shapes = Vec::from_iter(holders.iter().map(|&number| self.objects[number].shape));
        let first = shapes.first().copied().unwrap_or_default();
        let is_interleaved =
            (contents & INTERLEAVED != 0 && shapes.len() > 1) || first.daqmx.is_some();
        let all = shapes.iter().fold(0, |sum: u64, shape| sum.saturating_add(shape.bytes));
        let chunk = if first.daqmx.is_some() { first.bytes } else { all };
        // Interleaved rows may stop within a chunk.
        let unit = if is_interleaved { chunk / first.count } else { chunk };
        let is_like_the_first = |it: &Shape| {
            it.count == first.count && it.daqmx.map(|it| it.1) == first.daqmx.map(|it| it.1)
        };
        if !size.is_multiple_of(unit) || (is_interleaved && !shapes.iter().all(is_like_the_first)) {
            return Err(damaged("a segment's samples don't match its list of channels"));
        }
        let (chunks, big_endian, mut offset) =
            (if is_interleaved { 1 } else { size / chunk }, contents & BIG_ENDIAN != 0, start);
        self.pieces = self.pieces.saturating_add(
            (self.list.len() as u64).max(chunks.saturating_mul(holders.len() as u64)),
        );
        Error::check_limit("pieces of channels", self.pieces, MAX_RUNS)?;
        for (&number, shape) in holders.iter().zip(shapes) {
            let (own, each) =
                (shape.daqmx.map_or(offset, |it| start + it.0), shape.bytes / shape.count);
            let (stride, count) =
                if is_interleaved { (unit, size / unit) } else { (each, shape.count) };
            let runs = |sample, within: u64| {
                (0..chunks).map(move |k| Run {
                    offset: own + within + k * chunk,
                    stride,
                    count,
                    sample,
                    big_endian,
                })
            };
            let object = &mut self.objects[number];
            match shape.stored {
                Stored::Number(sample) => object.runs.extend(runs(sample, 0)),
                Stored::Stamp => {
                    object.runs.extend(runs(I64, if big_endian { 0 } else { 8 }));
                    object.fractions.extend(runs(U64, if big_endian { 8 } else { 0 }));
                }
                Stored::Complex | Stored::Other => {}
            }
            offset = offset.saturating_add(if is_interleaved { each } else { shape.bytes });
        }
        Ok(())
    }
}

/// The rest of the index of a channel of DAQmx's raw data.
fn daqmx(fields: &mut Fields, count: u64, index: u64) -> Result<Shape, Error> {
    const TYPES: [SampleType; 10] = [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];
    let mut words = [0; 8];
    words.iter_mut().try_for_each(|word| fields.whole(4).map(|value| *word = value))?;
    let [scalers, code, _buffer, offset, _format, _scale, buffers, width] = words;
    match TYPES.get(code as usize) {
        Some(&sample)
            if index == DAQMX
                && [scalers, buffers] == [1, 1]
                && offset + sample.size() as u64 <= width =>
        {
            Ok(Shape {
                stored: Stored::Number(sample),
                count,
                bytes: count.saturating_mul(width),
                daqmx: Some((offset, width)),
            })
        }
        _ => Err(Error::unsupported(
            "DAQmx raw data of digital lines, or of several cards,",
            "export the scaled values as TDMS or CSV",
        )),
    }
}

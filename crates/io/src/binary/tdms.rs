//! NI's TDMS: segments, each a list of objects and then their samples.
//!
//! One pass over the lists finds where every channel's samples lie; they are then streamed.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::{Run, SampleType, gathered};
use crate::Error;
use crate::source::{Column, MAX_COLUMNS, Source};

const MAX_OBJECTS: usize = 65_536;
const MAX_METADATA: usize = 1 << 26;
const MAX_RUNS: usize = 1 << 24;

/// The bits of a segment's table of contents.
const HAS_OBJECTS: u32 = 1 << 1;
const NEW_LIST: u32 = 1 << 2;
const HAS_SAMPLES: u32 = 1 << 3;
const INTERLEAVED: u32 = 1 << 5;
const BIG_ENDIAN: u32 = 1 << 6;
const DAQMX: u32 = 1 << 7;
const STRING: u64 = 0x20;

#[derive(Default)]
struct Object {
    path: String,
    /// Its type, if numeric, and its values and bytes in each chunk of a segment.
    shape: (Option<SampleType>, u64, u64),
    has_samples: bool,
    increment: Option<f64>,
    unscaled: bool,
    runs: VecDeque<Run>,
}

#[derive(Default)]
struct Index {
    objects: Vec<Object>,
    numbers: HashMap<String, usize>,
    /// The objects of the present segment, in the order of their samples.
    list: Vec<usize>,
    runs: u64,
}

pub(crate) fn open(path: &Path, part: Option<&str>) -> Result<Source, Error> {
    let mut file = BufReader::new(File::open(path)?);
    let (length, mut index, mut at) = (file.get_ref().metadata()?.len(), Index::default(), 0);
    while at < length {
        file.seek(SeekFrom::Start(at))?;
        at = index.add_segment(&mut file, at, length)?;
    }
    // A path is /'group'/'channel', with any quote doubled.
    let split = |object: Object| {
        let (group, name) =
            object.path.strip_prefix("/'")?.strip_suffix('\'')?.split_once("'/'")?;
        (!object.runs.is_empty())
            .then_some((group.replace("''", "'"), name.replace("''", "'")))
            .map(|names| (names, object))
    };
    let mut channels: Vec<_> = index.objects.into_iter().filter_map(split).collect();
    let mut groups: Vec<String> = channels.iter().map(|((group, _), _)| group.clone()).collect();
    groups.sort();
    groups.dedup();
    let group = match (part, &groups[..]) {
        (_, []) => return Err(Error::Empty),
        (None, [only]) => only,
        (None, _) => {
            return Err(Error::Ambiguous {
                question: format!("it has the groups {groups:?}"),
                flag: "--part",
            });
        }
        (Some(name), _) => groups
            .iter()
            .find(|group| *group == name)
            .ok_or_else(|| Error::no_such("group", name, groups.iter()))?,
    };
    channels.retain(|((own, _), _)| own == group);
    Error::check_limit("columns", channels.len() as u64, MAX_COLUMNS)?;
    if channels.iter().any(|(_, object)| object.unscaled) {
        return Err(Error::unsupported(
            "TDMS with unscaled data",
            "export the scaled values as TDMS or CSV",
        ));
    }
    let increment = channels.iter().find_map(|(_, object)| object.increment);
    if channels.iter().any(|(_, object)| object.increment.is_some_and(|own| Some(own) != increment))
    {
        return Err(Error::unsupported(
            "a TDMS group with channels at different rates",
            "export those of one rate",
        ));
    }
    Ok(Source {
        columns: channels.iter().map(|((_, name), _)| Column::named(name)).collect(),
        interval_s: increment.filter(|&increment| increment > 0.0),
        notes: vec![format!("TDMS, the numeric channels of group {group:?}")],
        blocks: gathered(
            file.into_inner(),
            channels.into_iter().map(|(_, object)| object.runs).collect(),
        ),
    })
}

fn damaged(cause: &str) -> Error {
    Error::damaged("TDMS", cause)
}

fn daqmx() -> Error {
    Error::unsupported("TDMS with DAQmx raw data", "export the scaled values as TDMS or CSV")
}

impl Index {
    /// Returns where the next segment starts.
    fn add_segment(&mut self, file: &mut impl Read, at: u64, length: u64) -> Result<u64, Error> {
        let mut lead = [0; 28];
        file.read_exact(&mut lead).map_err(|_| damaged("it is cut off"))?;
        let contents = u32::from_le_bytes([lead[4], lead[5], lead[6], lead[7]]);
        let mut fields = Fields { bytes: &lead[12..], big_endian: contents & BIG_ENDIAN != 0 };
        let (size, metadata) = (fields.whole(8)?, fields.whole(8)?);
        if &lead[..4] != b"TDSm" || metadata > size || size > length - at - 28 {
            return Err(damaged("a segment is cut off or broken"));
        } else if contents & DAQMX != 0 {
            return Err(daqmx());
        }
        if contents & HAS_OBJECTS != 0 {
            Error::check_limit("bytes of properties in a segment", metadata, MAX_METADATA)?;
            let mut bytes = vec![0; metadata as usize];
            file.read_exact(&mut bytes)?;
            if contents & NEW_LIST != 0 {
                self.list.clear();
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
        let path = fields.text()?;
        let number = *self.numbers.entry(path.clone()).or_insert(self.objects.len());
        if number == self.objects.len() {
            Error::check_limit("objects", number as u64, MAX_OBJECTS)?;
            self.objects.push(Object { path, ..Object::default() });
        }
        if !self.list.contains(&number) {
            self.list.push(number);
        }
        let (object, index) = (&mut self.objects[number], fields.whole(4)?);
        object.has_samples = index != 0xFFFF_FFFF;
        match index {
            // 0 means "as before".
            0 | 0xFFFF_FFFF => {}
            0x1269 | 0x126A => return Err(daqmx()),
            _ => {
                let (code, _dimensions, count) =
                    (fields.whole(4)?, fields.whole(4)?, fields.whole(8)?);
                let bytes = if code == STRING {
                    fields.whole(8)?
                } else {
                    count.saturating_mul(size_of_type(code)? as u64)
                };
                object.shape = (sample_type(code), count, bytes);
            }
        }
        for _ in 0..fields.whole(4)? {
            let (name, code) = (fields.text()?, fields.whole(4)?);
            if code == STRING {
                let value = fields.text()?;
                object.unscaled |= name == "NI_Scaling_Status" && value == "unscaled";
                continue;
            }
            let (bytes, mut value) = (fields.take(size_of_type(code)?)?, Vec::new());
            if let Some(sample) = sample_type(code).filter(|_| name == "wf_increment") {
                sample.decode(fields.big_endian, bytes, bytes.len(), &mut value);
                object.increment = value.pop();
            }
        }
        Ok(())
    }

    fn add_samples(&mut self, start: u64, size: u64, contents: u32) -> Result<(), Error> {
        let holders: Vec<usize> = self
            .list
            .iter()
            .copied()
            .filter(|&n| self.objects[n].has_samples && self.objects[n].shape.1 > 0)
            .collect();
        let shapes: Vec<_> = holders.iter().map(|&number| self.objects[number].shape).collect();
        let chunk = shapes.iter().fold(0, |sum: u64, shape| sum.saturating_add(shape.2));
        let interleaved = contents & INTERLEAVED != 0;
        if !size.is_multiple_of(chunk)
            || (interleaved && shapes.iter().any(|shape| shape.1 != shapes[0].1))
        {
            return Err(damaged("a segment's samples don't match its list of channels"));
        }
        let (chunks, big_endian, mut offset) = (size / chunk, contents & BIG_ENDIAN != 0, start);
        self.runs += holders.len() as u64 * if interleaved { 1 } else { chunks };
        Error::check_limit("pieces of channels", self.runs, MAX_RUNS)?;
        for (&number, (sample, count, bytes)) in holders.iter().zip(shapes) {
            let runs = &mut self.objects[number].runs;
            match sample {
                Some(sample) if interleaved => runs.push_back(Run {
                    offset,
                    stride: (chunk / count).max(1),
                    count: count * chunks,
                    sample,
                    big_endian,
                }),
                Some(sample) => runs.extend((0..chunks).map(|k| Run {
                    offset: offset + k * chunk,
                    stride: bytes / count,
                    count,
                    sample,
                    big_endian,
                })),
                None => {}
            }
            offset += if interleaved { bytes / count } else { bytes };
        }
        Ok(())
    }
}

fn sample_type(code: u64) -> Option<SampleType> {
    use SampleType::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    match code {
        1..=10 => Some([I8, I16, I32, I64, U8, U16, U32, U64, F32, F64][code as usize - 1]),
        // Floats with a unit.
        0x19 => Some(F32),
        0x1A => Some(F64),
        _ => None,
    }
}

fn size_of_type(code: u64) -> Result<usize, Error> {
    // Booleans, complex numbers and time stamps are passed over.
    let other = [(0x21, 1), (0x08_000C, 8), (0x10_000D, 16), (0x44, 16)]
        .into_iter()
        .find(|known| known.0 == code);
    let size = sample_type(code).map(SampleType::size).or(other.map(|known| known.1));
    size.ok_or_else(|| {
        Error::unsupported(format!("TDMS data of type {code:#x}"), "export it as doubles")
    })
}

struct Fields<'a> {
    bytes: &'a [u8],
    big_endian: bool,
}

impl<'a> Fields<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.bytes.split_off(..count).ok_or_else(|| damaged("a list of objects is cut off"))
    }

    fn whole(&mut self, size: usize) -> Result<u64, Error> {
        let (bytes, shift_in) =
            (self.take(size)?.iter(), |value, &byte: &u8| value << 8 | u64::from(byte));
        Ok(if self.big_endian { bytes.fold(0, shift_in) } else { bytes.rfold(0, shift_in) })
    }

    fn text(&mut self) -> Result<String, Error> {
        let length = self.whole(4)? as usize;
        Ok(String::from_utf8_lossy(self.take(length)?).into_owned())
    }
}

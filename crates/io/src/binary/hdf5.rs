//! HDF5, and MAT v7.3, which is HDF5 with a header of its own.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use hdf5_reader::group::Group;
use hdf5_reader::{Dataset, Datatype, H5Type, Hdf5File, OpenOptions, SliceInfo, SliceInfoElem};

use super::arrays::{Array, MAX_ARRAYS, Open, rows_and_columns, side_by_side, transpose};
use crate::Error;
use crate::source::{BLOCK_ROWS, Batch, Column, Source};

const MAX_DEPTH: usize = 16;
/// The most values in the chunks that hold one row. They are unpacked together.
const MAX_WINDOW: usize = 1 << 27;
/// Each read goes through the index of all chunks, so it takes so many values for each of them, up to a limit.
const VALUES_PER_ENTRY: u64 = 32;
const MOST_AT_ONCE: u64 = 1 << 20;

fn unreadable(cause: impl Display) -> Error {
    let instead =
        "it is damaged, or very old, or has a filter such as LZF; save it again with gzip or none";
    Error::unsupported(format!("this HDF5 file ({cause})"), instead)
}

pub(crate) fn open(path: &Path, part: Option<&str>) -> Result<Source, Error> {
    let file = Hdf5File::open_with_options(path, OpenOptions::default().with_chunk_cache_bytes(0));
    let (mut arrays, mut met) = (Vec::new(), HashSet::new());
    add(&file.and_then(|it| it.root_group()).map_err(unreadable)?, "", &mut arrays, &mut met)?;
    let notes = vec!["HDF5, with samples along the longer side".to_owned()];
    side_by_side(notes, arrays, part, std::fs::metadata(path)?.len())
}

/// Adds the arrays in a group and below it. What a link leads to may have been `met` before.
fn add(
    group: &Group,
    path: &str,
    arrays: &mut Vec<Array>,
    met: &mut HashSet<u64>,
) -> Result<(), Error> {
    Error::check_limit("levels of groups", path.matches('/').count() as u64, MAX_DEPTH)?;
    let (mut groups, mut datasets) = group.members().map_err(unreadable)?;
    datasets.sort_by_cached_key(|it| natural(it.name()));
    datasets.retain(|it| met.insert(it.address()));
    groups.retain(|it| it.address() != group.address() && met.insert(it.address()));
    Error::check_limit("arrays and groups", met.len() as u64, MAX_ARRAYS)?;
    arrays.extend(datasets.into_iter().filter_map(|it| array(path, it)));
    // MATLAB keeps the content of cells and objects in groups whose names start with #.
    groups.retain(|it| !it.name().starts_with('#'));
    groups.sort_by_cached_key(|it| natural(it.name()));
    groups.iter().try_for_each(|it| add(it, &format!("{path}{}/", it.name()), arrays, met))
}

/// A file keeps no order, and neighbouring sensors must stay neighbours: `hall_2` comes before `hall_10`.
fn natural(name: &str) -> Vec<(usize, Vec<u8>)> {
    let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    parts
        .map(|part| (if part[0].is_ascii_digit() { part.len() } else { usize::MAX }, part.to_vec()))
        .collect()
}

/// Gives a part of a dataset, row after row.
type Slice = fn(&Dataset, &SliceInfo) -> Result<Vec<f64>, Error>;

/// `None` unless it holds numbers.
fn array(path: &str, dataset: Dataset) -> Option<Array> {
    let text = |key: &str| dataset.attribute(key).and_then(|it| it.read_string()).ok();
    let is_other =
        ["MATLAB_empty", "MATLAB_object_decode"].iter().any(|key| dataset.attribute(key).is_ok());
    let slice: Result<Slice, _> = match *dataset.dtype() {
        _ if is_other || matches!(text("MATLAB_class").as_deref(), Some("char" | "logical")) => {
            return None;
        }
        Datatype::String { .. }
        | Datatype::VarLen { .. }
        | Datatype::Enum { .. }
        | Datatype::Reference { .. } => return None,
        Datatype::FloatingPoint { size: 8, .. } => Ok(|it, part| read(it, part, |x: f64| x)),
        Datatype::FloatingPoint { size: 4, .. } => Ok(|it, part| read::<f32>(it, part, f64::from)),
        Datatype::FixedPoint { size, signed, .. } => match (size, signed) {
            (1, true) => Ok(|it, part| read::<i8>(it, part, f64::from)),
            (1, false) => Ok(|it, part| read::<u8>(it, part, f64::from)),
            (2, true) => Ok(|it, part| read::<i16>(it, part, f64::from)),
            (2, false) => Ok(|it, part| read::<u16>(it, part, f64::from)),
            (4, true) => Ok(|it, part| read::<i32>(it, part, f64::from)),
            (4, false) => Ok(|it, part| read::<u32>(it, part, f64::from)),
            (8, true) => Ok(|it, part| read(it, part, |x: i64| x as f64)),
            (8, false) => Ok(|it, part| read(it, part, |x: u64| x as f64)),
            _ => Err("of an unusual type"),
        },
        Datatype::Compound { .. } => Err("a table of records, or complex"),
        _ => Err("of an unusual type"),
    };
    let column = Column {
        unit: text("units").or(text("unit")),
        ..Column::named(format!("{path}{}", dataset.name()))
    };
    let shape = dataset.shape().to_vec();
    Some(Array {
        column,
        shape,
        open: slice.map(|slice| rows(dataset, slice)).map_err(String::from),
    })
}

fn read<T: H5Type + Copy>(
    dataset: &Dataset,
    part: &SliceInfo,
    value: impl Fn(T) -> f64,
) -> Result<Vec<f64>, Error> {
    let array = dataset.read_slice_parallel::<T>(part).map_err(unreadable)?;
    let by_rows =
        if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() };
    Ok(by_rows.into_raw_vec_and_offset().0.into_iter().map(value).collect())
}

fn rows(dataset: Dataset, slice: Slice) -> Open {
    Box::new(move || {
        let (rows, columns, is_tall) = rows_and_columns(dataset.shape()).unwrap_or_default();
        let along = dataset.shape().iter().position(|&side| side == rows).unwrap_or(0);
        let sides = dataset.chunks().unwrap_or_default();
        let each = sides.iter().fold(1, |all: u64, &side| all.saturating_mul(side.max(1).into()));
        let chunks = if sides.is_empty() { 0 } else { rows.saturating_mul(columns) / each };
        let least = chunks.saturating_mul(VALUES_PER_ENTRY).min(MOST_AT_ONCE) / columns;
        // Whole chunks at a time, so that none is unpacked twice.
        let chunk = sides.get(along).map_or(1, |&side| side.max(1).into());
        let step = least.max(BLOCK_ROWS as u64).next_multiple_of(chunk);
        Error::check_limit(
            "values in a row of chunks",
            step.min(rows).saturating_mul(columns),
            MAX_WINDOW,
        )?;
        let (mut part, mut start) = (SliceInfo::all(dataset.ndim()), 0);
        Ok(Box::new(move |batch: &mut Batch| {
            let end = rows.min(start + step);
            if start < end {
                part.selections[along] = SliceInfoElem::Slice { start, end, step: 1 };
                let mut values = slice(&dataset, &part)?;
                match is_tall {
                    true if batch.values.is_empty() => batch.values = values,
                    true => batch.values.append(&mut values),
                    false => transpose(&values, columns as usize, &mut batch.values),
                }
            }
            start = end;
            Ok(())
        }))
    })
}

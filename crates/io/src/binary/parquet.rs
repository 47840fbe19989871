//! Parquet. Each column is read a page at a time.

use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::arrays::{Array, Open, side_by_side};
use super::shared::SharedFile;
use crate::Error;
use crate::names::names_sensors;
use crate::source::{BLOCK_ROWS, Batch, Column, Source};

type Reader = Arc<SerializedFileReader<SharedFile>>;

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        if length as u64 > self.length.saturating_sub(start) {
            return Err(ParquetError::EOF("a part lies outside it".into()));
        }
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

fn damaged(cause: impl ToString) -> Error {
    Error::damaged("Parquet", cause)
}

pub(crate) fn open(path: &Path) -> Result<Source, Error> {
    let file = SharedFile::open(path)?;
    let bytes = file.length;
    let reader = Arc::new(SerializedFileReader::new(file).map_err(damaged)?);
    let (mut arrays, mut notes, mut rows) = (Vec::new(), vec!["Parquet".to_owned()], 0_u64);
    for group in reader.metadata().row_groups() {
        let is_inside = |size: i64| (0..=bytes as i64).contains(&size);
        for chunk in group.columns() {
            if matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO) {
                return Err(Error::unsupported(
                    "Parquet with Brotli or LZO",
                    "save it with Snappy or Zstandard",
                ));
            }
            let places = [
                chunk.data_page_offset(),
                chunk.dictionary_page_offset().unwrap_or(0),
                chunk.compressed_size(),
            ];
            places
                .into_iter()
                .all(is_inside)
                .then_some(())
                .ok_or_else(|| damaged("a column lies outside it"))?;
        }
        rows = rows.saturating_add(group.num_rows().try_into().map_err(damaged)?);
    }
    for (index, own) in
        reader.metadata().file_metadata().schema_descr().columns().iter().enumerate()
    {
        let name = own.path().string();
        let is_number =
            matches!(own.logical_type_ref(), Some(LogicalType::Decimal(_) | LogicalType::Float16));
        let open = match own.physical_type() {
            Type::BYTE_ARRAY if names_sensors(&name) => {
                Err("the sensors' names, in long format".to_owned())
            }
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY if is_number => {
                Err("of an unusual type".to_owned())
            }
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY | Type::BOOLEAN => {
                notes.push(format!("text column {name:?} left out"));
                continue;
            }
            _ if own.max_rep_level() > 0 => Err("a list in each row".to_owned()),
            _ => Ok(values(Arc::clone(&reader), index, own)),
        };
        let column = Column { is_stamps: seconds_per_count(own).is_some(), ..Column::named(name) };
        arrays.push(Array { column, shape: vec![rows], open });
    }
    side_by_side(notes, arrays, None, bytes)
}

/// `None` unless it holds dates or times.
fn seconds_per_count(column: &ColumnDescriptor) -> Option<f64> {
    let per = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1e-3,
        TimeUnit::MICROS => 1e-6,
        TimeUnit::NANOS => 1e-9,
    };
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(it) | LogicalType::Time(it)), _) => Some(per(&it.unit)),
        (_, ConvertedType::TIMESTAMP_MILLIS | ConvertedType::TIME_MILLIS) => Some(1e-3),
        (_, ConvertedType::TIMESTAMP_MICROS | ConvertedType::TIME_MICROS) => Some(1e-6),
        (_, ConvertedType::DATE) => Some(86_400.0),
        _ => (column.physical_type() == Type::INT96).then_some(1e-9),
    }
}

fn values(file: Reader, index: usize, column: &ColumnDescriptor) -> Open {
    use ConvertedType::{DECIMAL, UINT_8, UINT_16, UINT_32, UINT_64};
    let is_unsigned = matches!(column.converted_type(), UINT_8 | UINT_16 | UINT_32 | UINT_64);
    let decimal = (column.converted_type() == DECIMAL).then(|| 10_f64.powi(-column.type_scale()));
    let (per, present) =
        (seconds_per_count(column).or(decimal).unwrap_or(1.0), column.max_def_level());
    let (mut groups, mut reader) = (0..file.num_row_groups(), None);
    let blocks = Box::new(move |batch: &mut Batch| {
        let (before, out) = (batch.values.len(), &mut batch.values);
        while out.len() == before {
            match &mut reader {
                Some(ColumnReader::DoubleColumnReader(own)) => read(own, present, out, |&x| x)?,
                Some(ColumnReader::FloatColumnReader(own)) => {
                    read(own, present, out, |&x| x.into())?
                }
                Some(ColumnReader::Int32ColumnReader(own)) => read(own, present, out, |&x| {
                    per * if is_unsigned { f64::from(x.cast_unsigned()) } else { x.into() }
                })?,
                Some(ColumnReader::Int64ColumnReader(own)) => read(own, present, out, |&x| {
                    per * if is_unsigned { x.cast_unsigned() as f64 } else { x as f64 }
                })?,
                Some(ColumnReader::Int96ColumnReader(own)) => {
                    read(own, present, out, |x| per * x.to_nanos() as f64)?
                }
                _ => {}
            }
            if out.len() == before {
                let Some(group) = groups.next() else { break };
                reader = Some(
                    file.get_row_group(group)
                        .and_then(|it| it.get_column_reader(index))
                        .map_err(damaged)?,
                );
            }
        }
        Ok(())
    });
    Box::new(move || Ok(blocks))
}

/// Appends the next values. A row has one if its level is that of the `present` ones.
fn read<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    present: i16,
    out: &mut Vec<f64>,
    value: impl Fn(&T::T) -> f64,
) -> Result<(), Error> {
    let (mut levels, mut values) = (Vec::with_capacity(BLOCK_ROWS), Vec::with_capacity(BLOCK_ROWS));
    let (rows, ..) =
        reader.read_records(BLOCK_ROWS, Some(&mut levels), None, &mut values).map_err(damaged)?;
    let mut values = values.iter().map(value);
    match values.len() == rows {
        true => out.extend(values),
        false => {
            out.extend(levels.iter().map(|&level| {
                (level == present).then(|| values.next()).flatten().unwrap_or(f64::NAN)
            }))
        }
    }
    Ok(())
}

//! MATLAB's MAT, versions 5 to 7. It can't be streamed.

use std::io::Read;

use matfile::{Array, MatFile, NumericData};

use crate::Error;
use crate::source::{BLOCK_ROWS, Column, Input, MAX_COLUMNS, Source};

const MAX_BYTES: usize = 1 << 30;

/// Reads the longest variables, side by side, or the one that `part` names.
pub(crate) fn open(input: Input, part: Option<&str>) -> Result<Source, Error> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Error::check_limit("bytes", bytes.len() as u64, MAX_BYTES)?;
    if matches!(bytes.get(124..128), Some(b"\0\x02IM" | b"\x02\0MI")) {
        return Err(Error::unsupported(
            "MAT v7.3 (HDF5)",
            "save it with save(..., '-v7'), or as CSV",
        ));
    }
    check_whole(&bytes)?;
    let parsed = std::panic::catch_unwind(|| MatFile::parse(&bytes[..]).ok());
    let file = parsed.ok().flatten().ok_or(Error::damaged("MAT", "a variable can't be decoded"))?;

    let length = |array: &Array| array.size().iter().copied().max().unwrap_or(0);
    let wanted = |array: &&Array| part.is_none_or(|name| name == array.name());
    let rows = file.arrays().iter().filter(wanted).map(length).max().unwrap_or(0);
    if let (Some(name), 0) = (part, rows) {
        return Err(Error::no_such(
            "numeric variable",
            name,
            file.arrays().iter().map(Array::name),
        ));
    } else if rows < 2 {
        return Err(Error::unsupported(
            "a MAT file with only structs, cells, text or scalars",
            "save the samples as a plain matrix",
        ));
    }
    let (used, unused): (Vec<&Array>, Vec<_>) =
        file.arrays().iter().partition(|array| wanted(array) && length(array) == rows);
    let (mut columns, mut values) = (Vec::new(), Vec::new());
    for array in used {
        let (&[first, second], Some(data)) = (&array.size()[..], real_values(array)) else {
            return Err(Error::unsupported(
                format!("the complex or many-dimensional variable {:?}", array.name()),
                "save samples × channels",
            ));
        };
        let count = first.min(second);
        Error::check_limit("columns", (columns.len() + count) as u64, MAX_COLUMNS)?;
        if data.len() != rows * count {
            return Err(Error::damaged("MAT", "a variable is not of its stated size"));
        }
        for column in 0..count {
            columns.push(Column::named(if count == 1 {
                array.name().to_owned()
            } else {
                format!("{}_{}", array.name(), column + 1)
            }));
            let at = |row| {
                data[if first >= second { column * rows + row } else { row * count + column }]
            };
            values.push((0..rows).map(at).collect::<Vec<f64>>());
        }
    }
    let mut notes = vec!["MAT, with samples along the longer side".to_owned()];
    notes.extend(
        unused
            .iter()
            .map(|array| format!("variable {:?} left out (--part reads it)", array.name())),
    );
    let mut remaining = 0..rows;
    let blocks = Box::new(move |out: &mut Vec<f64>| {
        remaining
            .by_ref()
            .take(BLOCK_ROWS)
            .for_each(|row| out.extend(values.iter().map(|column| column[row])));
        Ok(())
    });
    Ok(Source { columns, interval_s: None, notes, blocks })
}

/// The parser stops in silence at a variable that is cut off, which would lose a channel.
fn check_whole(bytes: &[u8]) -> Result<(), Error> {
    let word = |at: usize| {
        let word = *bytes.get(at..)?.first_chunk()?;
        Some(if bytes.get(126) == Some(&b'I') {
            u32::from_le_bytes(word)
        } else {
            u32::from_be_bytes(word)
        } as usize)
    };
    let (mut at, mut end) = (128, 128);
    while let Some((kind, size)) = word(at).zip(word(at + 4)) {
        end = at + 8 + size;
        // Compressed variables (15) aren't padded.
        at += 8 + if kind == 15 { size } else { size.next_multiple_of(8) };
    }
    if (end..=at).contains(&bytes.len()) {
        Ok(())
    } else {
        Err(Error::damaged("MAT", "it is cut off"))
    }
}

fn real_values(array: &Array) -> Option<Vec<f64>> {
    macro_rules! widen {
        ($($variant:ident)*) => {
            match array.data() {
                $(NumericData::$variant { real, imag } => imag.is_none().then(|| real.iter().map(|&x| x as f64).collect()),)*
            }
        };
    }
    widen!(Int8 UInt8 Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double)
}

//! How numbers are stored.

use crate::Error;

/// How one sample is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are named as Rust's types are")]
pub enum SampleType {
    I8,
    I16,
    /// Three bytes.
    I24,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl SampleType {
    /// Every one.
    pub const ALL: [Self; 11] = {
        use SampleType::*;
        [I8, I16, I24, I32, I64, U8, U16, U32, U64, F32, F64]
    };

    /// Such as `i16` or, with the high byte first, `i16be`.
    pub fn name(self, big_endian: bool) -> String {
        format!("{self:?}{}", if big_endian { "be" } else { "" }).to_lowercase()
    }

    /// Its bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I24 => 3,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Appends the sample at the start of every `stride` bytes.
    pub(super) fn decode(self, big_endian: bool, bytes: &[u8], stride: usize, out: &mut Vec<f64>) {
        macro_rules! each {
            ($($variant:ident $type:ty),*) => {
                match self {
                    $(Self::$variant => {
                        let value = |&sample: &[u8; size_of::<$type>()]| {
                            (if big_endian { <$type>::from_be_bytes(sample) } else { <$type>::from_le_bytes(sample) }) as f64
                        };
                        match stride == size_of::<$type>() {
                            true => out.extend(bytes.as_chunks().0.iter().map(value)),
                            false => out.extend(bytes.chunks(stride).filter_map(<[u8]>::first_chunk).map(value)),
                        }
                    })*
                    Self::I24 => out.extend(bytes.chunks(stride).filter_map(<[u8]>::first_chunk).map(|&[a, b, c]| {
                        f64::from(i32::from_be_bytes(if big_endian { [a, b, c, 0] } else { [c, b, a, 0] }) >> 8)
                    })),
                }
            };
        }
        each!(I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64, F32 f32, F64 f64);
    }
}

/// Bytes that are read from the front, one field after another.
pub(super) struct Fields<'a> {
    pub format: &'static str,
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.bytes
            .split_off(..count)
            .ok_or_else(|| Error::damaged(self.format, "a part of it is cut off"))
    }

    /// A number of so many bytes, without a sign.
    pub fn whole(&mut self, size: usize) -> Result<u64, Error> {
        let (bytes, shift_in) =
            (self.take(size)?.iter(), |value, &byte: &u8| value << 8 | u64::from(byte));
        Ok(if self.big_endian { bytes.fold(0, shift_in) } else { bytes.rfold(0, shift_in) })
    }
}

//! How a file is stored.

use crate::{Decimal, SampleType};

/// How to read a file, where its content doesn't say. The defaults find everything out.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A code page such as `windows-1252`. Without it, text is UTF-8, or UTF-16 with a byte-order mark.
    pub encoding: Option<String>,
    /// What is between cells.
    pub separator: Option<u8>,
    /// What is before the fraction of a number.
    pub decimal: Option<Decimal>,
    /// The Excel sheet, the TDMS group, or the array or group of a MAT, NPZ or HDF5 file.
    pub part: Option<String>,
    /// For interleaved samples without a header: their type and the number of channels.
    pub raw: Option<(SampleType, usize)>,
    /// Whether those have their high byte first.
    pub big_endian: bool,
}

//! Reads recordings, tables and labels as instruments and people save them.
//!
//! ```
//! use cordscan_io::{Coordinate, Options, Recording, Selection};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("run.csv");
//! std::fs::write(&path, "Hoist 2\nTime;Left;Right\nms;V;V\n0;0,5;1,25\n2;0,75;\n")?;
//!
//! let mut recording = Recording::open(&path, &Options::default(), &Selection::default())?;
//! assert_eq!(recording.channel_names(), ["Left", "Right"]);
//! assert_eq!(recording.coordinate(), Some(Coordinate::Seconds));
//! let block = recording.next_block()?.expect("there are rows");
//! assert_eq!((&block.frames[..3], &block.coordinates[..]), (&[0.5, 1.25, 0.75][..], &[0.0, 0.002][..]));
//! assert!(block.frames[3].is_nan());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A file is read rightly or refused with the cause. Messages name the flags of the `cordscan` command,
//! which are the fields of [`Options`] and [`Selection`].
//!
//! The features `excel`, `hdf5` (with MAT v7.3), `mat`, `npy` (with NPZ) and `parquet` add those formats, and are on by default.

mod array;
mod binary;
mod cells;
mod columns;
mod error;
mod labels;
mod names;
mod open;
mod options;
mod packed;
mod recording;
mod review;
mod schema;
mod source;
mod table;
mod units;

pub use array::Array;
pub use binary::SampleType;
pub use cells::number::Decimal;
pub use columns::Selection;
pub use error::Error;
pub use labels::{Label, SizedLabel, Span, read_labels, read_sized_labels, spreadsheet_safe};
pub use names::folded;
pub use options::Options;
pub use recording::{Block, Recording};
pub use review::{Review, ReviewedLabel, read_review};
pub use schema::{Feature, Schema};
pub use source::{Column, Coordinate};
pub use table::Table;
pub use units::{metres_per, seconds_per};

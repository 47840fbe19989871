//! The flags that say how a file is read.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use cordscan::io::SampleType;
use cordscan::quantity;

/// How a file is stored.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "File format")]
pub struct Format {
    /// A code page, such as windows-1252
    #[arg(long)]
    pub encoding: Option<String>,
    /// What is between cells: a character, `tab` or `space`
    #[arg(long, value_parser = quantity::separator)]
    pub separator: Option<u8>,
    /// The decimal mark
    #[arg(long)]
    pub decimal: Option<Decimal>,
    /// The Excel sheet, the TDMS group, or the array or group of a MAT, NPZ or HDF5 file
    #[arg(long, value_name = "NAME")]
    pub part: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Decimal {
    Point,
    Comma,
}

/// How a recording is read.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Recordings")]
pub struct Read {
    /// A TOML file that says what the asset and the head are, and holds any of these flags
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Take only this one of the profile's ropes
    #[arg(long = "asset", value_name = "NAME", requires = "profile")]
    pub only: Option<String>,
    /// The distance between samples, such as 2mm
    #[arg(long, value_parser = quantity::length, allow_hyphen_values = true, conflicts_with_all = ["rate", "speed", "position", "position_unit"])]
    pub spacing: Option<f64>,
    /// The samples in a second, such as 300Hz
    #[arg(long, value_parser = quantity::rate, conflicts_with_all = ["position", "position_unit"])]
    pub rate: Option<f64>,
    /// A steady speed, such as 0.5m/s, to turn times into positions
    #[arg(long, value_parser = quantity::speed, conflicts_with_all = ["position", "position_unit"])]
    pub speed: Option<f64>,
    /// The column of times; `none` passes over any, and over the gaps that it shows
    #[arg(long, value_name = "COLUMN", conflicts_with = "position")]
    pub time: Option<String>,
    /// The column of positions or encoder counts
    #[arg(long, value_name = "COLUMN")]
    pub position: Option<String>,
    /// The length of one unit or count of that column, such as 1mm or 0.4m
    #[arg(long, value_name = "LENGTH", value_parser = quantity::length)]
    pub position_unit: Option<f64>,
    /// The sensors' columns, by name or by number from 1, with commas between
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub channels: Vec<String>,
    /// Read interleaved samples without a header, such as i16, u16, i24 or f32; i16be has the high byte first
    #[arg(long, value_name = "TYPE", requires = "raw_channels", value_parser = quantity::sample_type)]
    pub raw: Option<(SampleType, bool)>,
    /// The channels of a raw file
    #[arg(long, value_name = "N", requires = "raw", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub raw_channels: Option<u16>,
    /// A rope's diameter, such as 30mm
    #[arg(long, value_parser = quantity::length)]
    pub diameter: Option<f64>,
    /// From a rope's surface or a belt's cords to the sensors, such as 10mm
    #[arg(long, value_parser = quantity::length)]
    pub lift_off: Option<f64>,
    #[command(flatten)]
    pub format: Format,
}

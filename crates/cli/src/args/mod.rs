//! The command line.

mod learn;
mod read;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum};
use cordscan::quantity;

pub use self::learn::{Classifier, Kernel, Learn, Scale, Strategy, Task};
pub use self::read::{Decimal, Format, Read};

const EXAMPLES: &str = "\
Examples:
  cordscan demo                                               see it work on a simulated belt
  cordscan inspect run.csv --spacing 1mm --report run.html    find events, and name them in the report
  cordscan calibrate test.csv --profile head.toml --out calibrated.toml
  cordscan inspect run.csv --profile calibrated.toml --rules limits.toml --report run.html
  cordscan train run.csv --spacing 1mm --out belt.model       learn from run.labels.csv
  cordscan inspect next.csv --spacing 1mm --model belt.model --report next.html
  cordscan compare run.csv next.csv --spacing 1mm --report changes.html
  cordscan inspect run.csv --spacing 1mm --review run.labels.csv --register belt.sqlite --date 2026-03-01
  cordscan history belt.sqlite --rules limits.toml --report history.html

Nothing here has been validated on a measured belt or rope. No finding is not proof of no damage.";

/// Finds, measures and classifies damage in magnetic recordings of steel-cord belts and wire ropes
#[derive(Parser)]
#[command(name = "cordscan", version, after_help = EXAMPLES)]
pub enum Command {
    /// Simulate recordings, calibrate and train on two, inspect a third, and compare it with a later run
    Demo {
        #[arg(default_value = "belt")]
        asset: Asset,
        /// The folder to write to
        #[arg(long, value_name = "DIR", default_value = "cordscan-demo")]
        out: PathBuf,
        #[command(flatten)]
        replace: Replace,
    },
    /// Show what is in a recording, table or model, and how it is read
    Info(Info),
    /// Find the events in recordings. A calibrated profile measures them, and a model classifies them
    #[command(
        after_help = "Example: cordscan inspect run.tdms --speed 0.5m/s --model belt.model --report run.html"
    )]
    Inspect(Inspect),
    /// Say what is new or has grown since an earlier run of the same belt or rope
    #[command(
        after_help = "Example: cordscan compare may.csv june.csv --loop --rules limits.toml --report june.html"
    )]
    Compare(Compare),
    /// Follow each defect, splice and limit through the runs of a register
    #[command(
        after_help = "Example: cordscan inspect run.csv --register belt.sqlite --date 2026-03-01\n         cordscan history belt.sqlite --rules limits.toml --report history.html"
    )]
    History(History),
    /// Add a calibration to a profile, from a test rope or belt (NAME.labels.csv beside each NAME.ext)
    #[command(
        after_help = "The labels give each known defect's wires or cords under `broken`, or its percent under `area_loss`.\n\nExample: cordscan calibrate test-rope.csv --profile head.toml --out calibrated.toml"
    )]
    Calibrate(Calibrate),
    /// Learn from labelled recordings (NAME.labels.csv beside each NAME.ext), or from a table
    #[command(
        after_help = "Examples:\n  cordscan train a.csv b.csv --out belt.model\n  cordscan train events.csv --target class --ignore remark --out events.model"
    )]
    Train {
        /// The model file to write
        #[arg(long, value_name = "MODEL")]
        out: PathBuf,
        #[command(flatten)]
        replace: Replace,
        #[command(flatten)]
        learn: Learn,
    },
    /// Measure how well `train` does on recordings or rows that it hasn't seen
    #[command(
        after_help = "Examples:\n  cordscan evaluate a.csv b.csv c.csv\n  cordscan evaluate events.csv --target class --group rope"
    )]
    Evaluate {
        #[command(flatten)]
        learn: Learn,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Predict the rows of a table, and print CSV with the columns `predicted` and `probability`
    Predict {
        table: PathBuf,
        /// A model that was trained on a table, or one of LIBSVM's
        #[arg(long)]
        model: PathBuf,
        #[command(flatten)]
        format: Format,
    },
    /// Write an SVM for tables as LIBSVM's model file, with its scaling in FILE.range
    Convert {
        model: PathBuf,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        replace: Replace,
    },
    /// Print CSV with the features of each event, or of each window
    Features {
        #[arg(required = true)]
        recordings: Vec<PathBuf>,
        /// Describe every N samples as they are, instead of the events
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(16..=1 << 24))]
        window: Option<u32>,
        #[command(flatten)]
        read: Read,
    },
    /// Write a recording as CSV, without its drift, hum, strand wave, spikes and noise
    Denoise {
        recording: PathBuf,
        /// The CSV file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        replace: Replace,
        #[command(flatten)]
        read: Read,
    },
    /// Write a simulated recording as CSV, and its labels file
    Simulate(Simulate),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Asset {
    Belt,
    Rope,
}

#[derive(Args)]
pub struct Info {
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Write a starting profile, which reads other recordings as this one is read
    #[arg(long, value_name = "FILE", conflicts_with = "profile")]
    pub profile_out: Option<PathBuf>,
    #[command(flatten)]
    pub replace: Replace,
    #[command(flatten)]
    pub read: Read,
}

#[derive(Args, Default)]
pub struct Inspect {
    /// `-` is standard input
    #[arg(required_unless_present = "connect")]
    pub recordings: Vec<PathBuf>,
    /// Read the recording from a TCP server, until it closes or you press Ctrl-C
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "recordings")]
    pub connect: Option<String>,
    /// How long that server may be silent, such as 30s or 5min [default: 60s]
    #[arg(long, requires = "connect", conflicts_with = "recordings", value_parser = quantity::duration)]
    pub timeout: Option<Duration>,
    /// Print each finding as a JSON line once it is complete; the rest goes to standard error
    #[arg(long)]
    pub follow: bool,
    /// Keep what `-` or --connect gives, in a new file
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    #[command(flatten)]
    pub judge: Judge,
    /// A labels file, as the report saves it. What a person has decided in it decides the verdicts
    #[arg(long, value_name = "LABELS")]
    pub review: Option<PathBuf>,
    /// Add the run to its asset's register, an SQLite file. Defects keep their names and their reviews
    #[arg(long, value_name = "FILE", requires = "date")]
    pub register: Option<PathBuf>,
    /// With --register: when the recording was made, such as 2026-03-01
    #[arg(long, requires = "register", value_parser = |text: &str| quantity::date(text).map(|it| it.to_string()))]
    pub date: Option<String>,
    /// With --register: where this run's position 0 lies in the first run, if the findings don't show it
    #[arg(long, requires = "register", allow_hyphen_values = true)]
    pub offset: Option<String>,
    /// With --offset: its positions go the other way
    #[arg(long, requires = "offset")]
    pub reversed: bool,
    /// Write the findings as CSV. With its `class` column corrected, it is a labels file
    #[arg(long, value_name = "FILE")]
    pub findings: Option<PathBuf>,
    /// Write an HTML report. For several recordings, their names are added to this one
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Print JSON: one line for each recording
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub replace: Replace,
    #[command(flatten)]
    pub read: Read,
    /// As it was typed, for the report to give.
    #[arg(skip)]
    pub typed: Vec<String>,
}

#[derive(Args, Default)]
pub struct Compare {
    /// The earlier run
    pub base: PathBuf,
    /// The later run
    pub new: PathBuf,
    #[command(flatten)]
    pub judge: Judge,
    /// NEW's labels file. What a person has decided in it decides the verdicts
    #[arg(long, value_name = "LABELS")]
    pub review: Option<PathBuf>,
    /// BASE's labels file
    #[arg(long, value_name = "LABELS")]
    pub base_review: Option<PathBuf>,
    /// A register that has both runs, for their names and their reviews. It isn't changed
    #[arg(long, value_name = "FILE")]
    pub register: Option<PathBuf>,
    /// Where NEW's position 0 lies in BASE, such as -12.5m, if the findings don't show it
    #[arg(long, allow_hyphen_values = true)]
    pub offset: Option<String>,
    /// With --offset: NEW's positions go the other way
    #[arg(long, requires = "offset")]
    pub reversed: bool,
    /// Write an HTML report
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub replace: Replace,
    #[command(flatten)]
    pub read: Read,
}

#[derive(Args, Default)]
pub struct History {
    /// A register from `inspect --register`
    pub register: PathBuf,
    /// A TOML file of limits. The exit status is 1 if the latest run reaches one, and 3 if it needs review
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Write an HTML report
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Take out a run, by its date or its number, and do nothing else
    #[arg(long, value_name = "RUN", conflicts_with_all = ["rules", "report", "json"])]
    pub remove: Option<String>,
    #[command(flatten)]
    pub replace: Replace,
}

#[derive(Args, Default)]
pub struct Calibrate {
    #[arg(required = true, requires = "profile")]
    pub recordings: Vec<PathBuf>,
    /// The copy of the profile to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// When the recordings were made, such as 2026-03-01 [default: today]
    #[arg(long)]
    pub date: Option<String>,
    #[command(flatten)]
    pub replace: Replace,
    #[command(flatten)]
    pub read: Read,
}

/// What a run is judged by.
#[derive(Args, Default)]
pub struct Judge {
    /// A model from `cordscan train`
    #[arg(long)]
    pub model: Option<PathBuf>,
    /// A TOML file of limits. The exit status is 1 if one is reached, and 3 if one needs review
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// The asset is a loop, as a belt is: a run may start anywhere, and its end meets its start
    #[arg(long = "loop")]
    pub looped: bool,
    /// What a finding must reach, in deviations of the noise; at least 5 [default: the model's, or 8]
    #[arg(long, value_name = "N", value_parser = quantity::positive)]
    pub threshold: Option<f64>,
}

#[derive(Args)]
pub struct Simulate {
    pub asset: Asset,
    /// The CSV file to write; `-` streams it to standard output, without labels
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// The same seed gives the same recording
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// How much to simulate [default: 200m of belt, 60m of rope]
    #[arg(long, value_parser = quantity::length)]
    pub length: Option<f64>,
    /// A later run of the same asset: worn further, from another start, and with a distance error
    #[arg(long)]
    pub later: bool,
    /// For `calibrate`: labels with sizes, effects that the fit doesn't model, and a rope's channel `area`
    #[arg(long, conflicts_with = "later")]
    pub sized: bool,
    #[command(flatten)]
    pub replace: Replace,
}

#[derive(Args, Clone, Copy, Default)]
pub struct Replace {
    /// Let an output replace a file that isn't an earlier output of its kind
    #[arg(long)]
    pub force: bool,
}

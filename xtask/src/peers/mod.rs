//! `cargo xtask peers`: times our code and its peers in one run, and checks that they agree.

mod elm;
mod files;
mod grid;
mod package;
mod python;
mod race;
mod search;
mod signal;
mod svm;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use self::python::Python;
use self::race::Track;

type Contest = fn(&mut Track) -> Result<()>;

const CONTESTS: [(&str, Contest); 11] = [
    ("svm", grid::public_sets),
    ("grid", grid::shapes),
    ("train", search::train),
    ("search", search::paper),
    ("python", package::run),
    ("elm", elm::fit),
    ("packets", signal::packets),
    ("rls", signal::rls),
    ("inspect", files::inspect),
    ("csv", files::read_csv),
    ("formats", files::read_formats),
];

/// The task's options.
#[derive(clap::Args)]
pub struct Args {
    /// Run only this comparison; may be given more than once
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(CONTESTS.map(|c| c.0)))]
    only: Vec<String>,
    /// How often each side runs; its time is the median
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// A folder with usps.csv, which we can't ship (see datasets/README.md)
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

/// Runs the task. It prints Markdown tables, a row at a time.
pub fn run(args: &Args) -> Result<()> {
    ensure!(
        !cfg!(debug_assertions),
        "times mean nothing in a debug build; use `cargo xtask peers`"
    );
    let python = Python::start(&crate::root().join("target/peers"))?;
    let mut track = Track::new(python, args.rounds.into(), args.data.clone());
    for (name, contest) in CONTESTS {
        if args.only.is_empty() || args.only.iter().any(|wanted| wanted == name) {
            contest(&mut track)?;
        }
    }
    Ok(())
}

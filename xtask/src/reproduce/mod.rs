//! `cargo xtask reproduce`: runs the experiments and writes their results.

mod html;
mod plot;
mod report;
mod text;

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use self::report::Report;
use crate::experiments::{EXPERIMENTS, Experiment, Inputs};
use crate::print;
use crate::results::Section;

/// The task's options.
#[derive(clap::Args)]
pub struct Args {
    /// Run only this experiment; may be given more than once
    #[arg(long, value_name = "NAME", hide_possible_values = true,
          value_parser = PossibleValuesParser::new(EXPERIMENTS.iter().map(|e| e.name)))]
    only: Vec<String>,
    /// List the experiments, and run none
    #[arg(long)]
    list: bool,
    /// Seeds every split, search and random node
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A folder with the tables and signals that we can't ship (see datasets/README.md)
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where to write results.json and report.html [default: target/reproduce]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also rewrite docs/reproduction.md
    #[arg(long, conflicts_with = "only")]
    write_docs: bool,
}

/// Runs the task.
pub fn run(args: &Args) -> Result<()> {
    if args.list {
        return print(
            &EXPERIMENTS.iter().map(|e| format!("{:<18}{}\n", e.name, e.title)).collect::<String>(),
        );
    }
    let inputs = Inputs::new(args.seed, args.data.as_deref())?;
    let out = args.out.clone().unwrap_or_else(|| crate::root().join("target/reproduce"));
    std::fs::create_dir_all(&out).with_context(|| format!("can't create {}", out.display()))?;

    let wanted =
        |e: &&Experiment| args.only.is_empty() || args.only.iter().any(|name| name == e.name);
    let sections = run_all(&EXPERIMENTS.iter().filter(wanted).collect::<Vec<_>>(), &inputs)?;
    let machine = format!("{} {}", std::env::consts::ARCH, std::env::consts::OS);
    let report = Report { seed: args.seed, machine, sections };

    write(&out.join("results.json"), &serde_json::to_string_pretty(&report)?)?;
    write(&out.join("report.html"), &html::render(&report)?)?;
    if args.write_docs {
        write(
            &crate::root().join("docs/reproduction.md"),
            &text::markdown(&report, args.data.is_some()),
        )?;
    }
    print(&text::terminal(&report))
}

/// Runs the timed experiments one by one on a core of their own, and the others in parallel.
fn run_all(experiments: &[&Experiment], inputs: &Inputs) -> Result<Vec<Section>> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} experiments, {elapsed}")?;
    let bar = ProgressBar::new(experiments.len() as u64).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(500));
    let run = |experiment: &Experiment| -> Result<Section> {
        let Experiment { name, title, run, .. } = *experiment;
        let section = run(inputs).with_context(|| format!("{name} failed"))?;
        bar.inc(1);
        Ok(Section { name, title, ..section })
    };
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let some = |timed: bool| experiments.iter().filter(move |e| e.timed == timed);
    // A thread that waits for another pool goes on working, but one that waits for a thread doesn't.
    let timed = || {
        let all = || alone.install(|| some(true).map(|e| run(e)).collect::<Vec<_>>());
        std::thread::scope(|scope| scope.spawn(all).join())
            .unwrap_or_else(|panic| resume_unwind(panic))
    };
    let untimed =
        || Vec::from_iter(some(false)).into_par_iter().map(|e| run(e)).collect::<Vec<_>>();
    let (timed, untimed) = rayon::join(timed, untimed);
    let mut done = [untimed.into_iter(), timed.into_iter()];
    let sections = experiments.iter().filter_map(|e| done[usize::from(e.timed)].next()).collect();
    bar.finish_and_clear();
    sections
}

fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("can't write {}", path.display()))?;
    eprintln!("wrote {}", path.display());
    Ok(())
}

//! `cordscan simulate`.

use anyhow::Result;
use cordscan::{Output, labels_path};

use crate::args::Simulate;
use crate::terminal::{self, Progress};

pub fn run(args: &Simulate) -> Result<()> {
    let progress = Progress::bar("simulating", 0);
    let show = |done, all| progress.set(done, all);
    if args.out == std::path::Path::new("-") {
        return Ok(args.simulation().write_csv(std::io::stdout().lock(), show)?);
    }
    args.simulation().save(Output { path: args.out.clone(), force: args.replace.force }, show)?;
    drop(progress);
    terminal::wrote(&args.out);
    terminal::wrote(&labels_path(&args.out));
    Ok(())
}

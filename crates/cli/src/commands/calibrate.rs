//! `cordscan calibrate`.

use anyhow::{Context, Result};
use cordscan::{Calibrate, Calibrated, Outputs, labels_path};

use crate::{args, terminal};

pub fn run(args: &args::Calibrate) -> Result<()> {
    let inputs = args.recordings.iter().flat_map(|path| [path.clone(), labels_path(path)]);
    let output = Outputs::new(inputs.chain(args.read.profile.clone()), args.replace.force)
        .claim(&args.out, Calibrated::KIND)?;
    let profile = args.read.with_profile()?.1.context("give --profile")?;
    let calibrate =
        Calibrate { profile: &profile, reading: args.read.flags(), date: args.date.clone() };
    let calibrated = calibrate.run(&args.recordings)?;
    calibrated.save(output)?;
    terminal::wrote(&args.out);
    Ok(terminal::say(calibrated.summary.join("\n"))?)
}

//! `cordscan compare`.

use anyhow::{Context, Result, anyhow, ensure};
use cordscan_inspect::{Compare, Error, Offset, Status};

use super::{Exit, Judging};
use crate::input::Input;
use crate::report::ComparisonReport;
use crate::{args, changes, output, splices, units};

pub fn run(args: &args::Compare) -> Result<Exit> {
    let paths = [&args.base, &args.new];
    let judging = Judging::load(&args.judge, &args.read, paths, &args.report)?;
    let open = |path: &std::path::PathBuf, order: &[String]| {
        ensure!(
            path != "-" && (path.is_file() || !path.exists()),
            "{}: compare reads each run twice, so it needs a file",
            path.display()
        );
        let input =
            Input::open(path, &args.read, order).with_context(|| path.display().to_string())?;
        input.announce();
        judging.check_axis(&input).map(|()| input)
    };
    let base = open(&args.base, judging.order())?;
    let new = open(&args.new, &base.channels)?;

    let distance = |text: &String| {
        units::offset(text, new.unit()).map_err(|cause| anyhow!("--offset: {cause}"))
    };
    let offset = args
        .offset
        .as_ref()
        .map(distance)
        .transpose()?
        .map(|distance| Offset { distance, reversed: args.reversed });
    let settings = Compare { looped: args.judge.looped, offset };
    let comparison = settings.run(&base, &new, judging.model()).map_err(|error| match error {
        Error::InRecording { index, source } => {
            anyhow::Error::from(*source).context(paths[index].display().to_string())
        }
        Error::NoMatch { .. } => {
            anyhow!("{error}. If they are of one asset, say how they line up with --offset")
        }
        Error::Ambiguous(_) if !settings.looped => anyhow!(
            "{error}. Choose with --offset (and --reversed) or, if the asset is a loop, give --loop"
        ),
        Error::Ambiguous(_) => anyhow!("{error}. Choose with --offset (and --reversed)"),
        other => other.into(),
    })?;

    let verdicts = judging.judge(&comparison.new, &comparison.splices, comparison.loop_length)?;
    let mut result = changes::to_json(&comparison, [&base, &new]);
    let mut tables = vec![changes::table(&result), splices::table(&comparison.splices, true)];
    tables.extend(changes::unassessed(&result));
    if let Some(verdicts) = &verdicts {
        result["rules"] = verdicts.to_json();
        tables.push(verdicts.table());
    }
    if let Some(path) = &args.report {
        ComparisonReport {
            inputs: [&base, &new],
            judging: &judging,
            comparison: &comparison,
            tables: &tables,
        }
        .write(path)?;
    }
    let counts = Status::ALL.map(|status| {
        format!("{} {}", changes::count(&comparison, status), status.name().replace('_', " "))
    });
    let heading = format!("{}.\n{}", counts.join(", "), changes::summary(&comparison, new.unit()));
    output::unless_closed(if args.json {
        output::say_json(&result)
    } else {
        output::say(output::with_tables(heading, &tables))
    })?;
    Ok(Exit::after(verdicts.as_ref()))
}

//! `cordscan info`.

use anyhow::Result;
use cordscan::{ChannelInfo, Info, Outputs, Profile, Recording, TrainingInfo};

use crate::args;
use crate::terminal::{self, Progress};

pub fn run(args: &args::Info) -> Result<()> {
    let (path, reading) = (&args.file, args.read.with_profile()?.0);
    let info = match &args.profile_out {
        None => {
            let progress = Progress::watching([]);
            Info::of_file(path, &reading, progress.counter(&path.to_string_lossy()))?
        }
        Some(out) => {
            let output = Outputs::new([path], args.replace.force).claim(out, Profile::KIND)?;
            let mut recording = Recording::open(path, &reading)?;
            let progress = Progress::watching([&mut recording]);
            let info = Info::of_recording(&recording)?;
            drop(progress);
            Profile::starting_from(&recording)?.save(output)?;
            terminal::wrote(out);
            info
        }
    };
    Ok(if args.json { terminal::say_json(&info) } else { terminal::say(describe(&info)?) }?)
}

fn describe(info: &Info) -> Result<String> {
    Ok(match info {
        Info::Recording { samples, channels, read_as } => {
            format!(
                "kind: recording\nread_as: {}\nsamples: {samples}\nchannels:\n{}",
                read_as.join("; "),
                table(channels)
            )
        }
        Info::Table { rows, columns, read_as } => {
            format!(
                "kind: table\nread_as: {}\nrows: {rows}\ncolumns: {}",
                read_as.join("; "),
                columns.join("; ")
            )
        }
        Info::RecordingModel {
            channels,
            spacing,
            spacing_unit,
            detector,
            has_reference,
            training,
        } => format!(
            "kind: model for recordings\nchannels: {}\nspacing: {spacing} {spacing_unit}\ndetector: {}\nhas_reference: {has_reference}\n{}",
            channels.join("; "),
            terminal::json(detector)?,
            trained(training)
        ),
        Info::TableModel { target, features, task, training } => {
            format!(
                "kind: model for tables\ntarget: {target}\ntask: {}\nfeatures: {}\n{}",
                format!("{task:?}").to_lowercase(),
                features.join("; "),
                trained(training)
            )
        }
    })
}

fn table(channels: &[ChannelInfo]) -> String {
    let row = |ChannelInfo { name, unit, min, max, missing }: &ChannelInfo| {
        let name = unit.as_ref().map_or(name.clone(), |unit| format!("{name} ({unit})"));
        vec![name, format!("{min:?}"), format!("{max:?}"), missing.to_string()]
    };
    let header = ["name", "min", "max", "missing"].map(String::from).to_vec();
    terminal::aligned(&Vec::from_iter([header].into_iter().chain(channels.iter().map(row))))
}

fn trained(TrainingInfo { made_by, trained_on, classes, examples }: &TrainingInfo) -> String {
    let examples = Vec::from_iter(examples.iter().map(usize::to_string)).join("; ");
    format!(
        "classes: {}\nexamples: {examples}\ntrained_on: {}\nmade_by: {made_by}",
        classes.join("; "),
        trained_on.join("; ")
    )
}

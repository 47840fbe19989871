//! NI's TDMS: segments, each a list of objects and then their samples.
//!
//! One pass over the lists finds where every channel's samples lie; they are then streamed.

mod index;
mod properties;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use self::index::Object;
use self::properties::Stored;
use super::runs::gathered;
use crate::source::{Batch, Column, MAX_COLUMNS, Source};
use crate::units::axis_per;
use crate::{Coordinate, Error};

pub(crate) fn open(path: &Path, part: Option<&str>) -> Result<Source, Error> {
    let file = File::open(path)?;
    let mut objects =
        Vec::from_iter(index::objects(&file)?.into_iter().map(|it| (names(&it.path), it)));
    let with_samples = objects.iter().filter(|(names, it)| names.len() == 2 && !it.runs.is_empty());
    let groups =
        Vec::from_iter(BTreeSet::from_iter(with_samples.map(|(names, _)| names[0].clone())));
    let group = match (part, &groups[..]) {
        (_, []) => return Err(Error::Empty),
        (None, [only]) => only,
        (None, _) => {
            return Err(Error::Ambiguous {
                question: format!("it has the groups {groups:?}"),
                flag: "--part",
            });
        }
        (Some(name), _) => groups
            .iter()
            .find(|group| *group == name)
            .ok_or_else(|| Error::no_such("group", name, groups.iter()))?,
    };
    objects.retain(|(names, _)| names.first().is_none_or(|own| own == group));
    // The group, then the file.
    let (channels, mut owners): (Vec<_>, Vec<_>) =
        objects.into_iter().partition(|it| it.0.len() == 2);
    owners.sort_by_key(|(names, _)| names.is_empty());

    let mut notes = vec![format!("TDMS, the numeric channels of group {group:?}")];
    let (mut columns, mut scalings, mut runs, mut steps) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (names, channel) in channels {
        if channel.shape.stored == Stored::Complex {
            return Err(Error::unsupported(
                format!("the complex channel {:?}", names[1]),
                "export its two parts",
            ));
        } else if channel.runs.is_empty() {
            notes.push(format!("channel {:?} has no numbers", names[1]));
            continue;
        }
        let is_stamps = !channel.fractions.is_empty();
        let own = [&channel].into_iter().chain(owners.iter().map(|it| &it.1));
        let scaling = own.filter(|_| !is_stamps).find_map(|it| it.properties.scaling().transpose());
        scalings.push(scaling.transpose()?);
        steps.extend(step(&channel).map(|step| (step, names[1].clone())));
        let unit = channel.properties.texts.get("unit_string").cloned();
        columns.push(Column { unit, is_stamps, ..Column::named(&names[1]) });
        Error::check_limit("columns", columns.len() as u64, MAX_COLUMNS)?;
        runs.extend([channel.runs].into_iter().chain(is_stamps.then_some(channel.fractions)));
    }
    let differs = |(a, b): (&Step, &Step)| {
        (a.kind, a.size) != (b.kind, b.size) || (a.first - b.first).abs() > a.size
    };
    if let Some((_, name)) = steps.iter().find(|it| differs((&it.0, &steps[0].0))) {
        let what = format!(
            "a TDMS group in which {name:?} has another rate or start than {:?}",
            steps[0].1
        );
        return Err(Error::unsupported(what, "export the channels of one clock"));
    }

    let is_stamps = Vec::from_iter(columns.iter().map(|it| it.is_stamps));
    let (mut rows, mut stored) = (gathered(file, runs), Batch::default());
    let blocks = Box::new(move |batch: &mut Batch| {
        rows(&mut stored)?;
        let mut values = stored.values.drain(..);
        for (scaling, is_stamps) in scalings.iter().zip(&is_stamps).cycle() {
            let Some(value) = values.next() else { break };
            let fraction =
                if *is_stamps { values.next().unwrap_or(0.0) * 2_f64.powi(-64) } else { 0.0 };
            batch.values.push(scaling.as_ref().map_or(value + fraction, |it| it.apply(value)));
        }
        Ok(())
    });
    Ok(Source {
        step: steps.first().map(|(it, _)| (it.kind, it.size)),
        ..Source::new(columns, notes, blocks)?
    })
}

/// A path is /'group'/'channel', with any quote doubled.
fn names(path: &str) -> Vec<String> {
    let (mut names, mut is_quoted, mut last) = (Vec::<String>::new(), false, ' ');
    for letter in path.chars() {
        is_quoted ^= letter == '\'';
        match (letter, is_quoted, names.last_mut()) {
            ('\'', true, _) if last != '\'' => names.push(String::new()),
            (_, true, Some(name)) => name.push(letter),
            _ => {}
        }
        last = letter;
    }
    names
}

/// A waveform's, in seconds or metres.
struct Step {
    kind: Coordinate,
    first: f64,
    size: f64,
}

/// `None` if it has none, or one in another unit.
fn step(Object { properties, .. }: &Object) -> Option<Step> {
    let size = properties.numbers.get("wf_increment").filter(|it| it.is_normal() && **it > 0.0)?;
    let unit = properties.texts.get("wf_xunit_string").filter(|it| !it.is_empty());
    let unit = unit.map_or("s", String::as_str);
    let (kind, per) = axis_per(unit)?;
    let first = properties.numbers.get("wf_start_offset").unwrap_or(&0.0);
    Some(Step { kind, first: per * first, size: per * size })
}

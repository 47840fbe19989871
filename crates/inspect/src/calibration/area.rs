//! The area channel's level on sound rope, and its fall for a known loss.

use cordscan_signal::median_of;

use super::known::{Known, Truth, unusable};
use crate::measure::{AreaCell, AreaLog, cell_noise};
use crate::{AreaScale, Error, Recording, Span};

/// A known loss must show by so many deviations of a cell's noise, and of the sound rope's own level.
const CLEAR: f64 = 5.0;
/// The part of a loss that is within this share of its deepest is its floor.
const FLOOR: f64 = 0.85;
/// Two known losses contradict each other if their scales differ by this factor.
const CONTRADICTION: f64 = 1.3;

pub(super) fn calibrate(
    recordings: &[&dyn Recording],
    known: &[Known],
) -> Result<AreaScale, Error> {
    let all: Vec<Vec<AreaCell>> =
        recordings.iter().map(|it| cells(*it)).collect::<Result<_, _>>()?;
    let holds = |it: &Known, cell: &AreaCell| match &it.span {
        Span::Rows(rows) => rows.contains(&cell.row),
        Span::Metres(metres) => metres.contains(&cell.at_m),
    };
    let is_sound = |(index, cell): &(usize, &AreaCell)| {
        !known.iter().any(|it| it.recording == *index && holds(it, cell))
    };
    let cells = all
        .iter()
        .enumerate()
        .flat_map(|(index, cells)| cells.iter().map(move |cell| (index, cell)));
    let sound = Vec::from_iter(cells.filter(is_sound).map(|it| it.1.level));
    if sound.is_empty() {
        return Err(Error::CalibrationNeeds("readings of its lma channel outside the labels"));
    }
    let level = median_of(sound.iter().copied());
    let wander = median_of(sound.iter().map(|it| (it - level).abs()));

    let mut scales = Vec::new();
    for (number, it) in known.iter().enumerate() {
        let Truth::AreaLoss(percent) = it.truth else { continue };
        let cells = all.get(it.recording).map_or(&[][..], Vec::as_slice);
        let falls = || cells.iter().filter(|cell| holds(it, cell)).map(|cell| level - cell.level);
        let deepest = falls().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
        if deepest.abs() <= CLEAR * cell_noise(cells).max(wander) {
            return unusable(
                number,
                "matches no change of the lma channel; check its place and its unit",
            );
        }
        scales.push((number, median_of(falls().filter(|fall| fall / deepest >= FLOOR)) / percent));
    }
    let usual = median_of(scales.iter().map(|it| it.1));
    match scales.iter().find(|it| !(CONTRADICTION.recip()..CONTRADICTION).contains(&(it.1 / usual)))
    {
        Some((number, own)) => unusable(
            *number,
            format!("reads {own:.3} for each percent, but another loss reads {usual:.3}"),
        ),
        None => Ok(AreaScale { level, per_percent: (!scales.is_empty()).then_some(usual) }),
    }
}

fn cells(recording: &dyn Recording) -> Result<Vec<AreaCell>, Error> {
    let (mut log, mut rows, step) = (AreaLog::default(), 0, recording.layout().axis.step());
    for block in recording.blocks()? {
        let block = block?;
        log.add_rows(rows, block.frames.iter().copied(), step, &block.coordinates);
        rows += block.frames.len();
    }
    Ok(log.finish(&(f64::MIN..f64::MAX)))
}

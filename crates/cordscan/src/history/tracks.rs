//! One defect or splice over all runs, as users get it.

use cordscan_inspect::{Entry, Seen, Track, Trend};
use serde::Serialize;

use crate::DecisionRecord;
use crate::records::{count_in_words, rounded, to_decimals};
use crate::table::{Table, fixed, percent_more};

/// One defect or splice.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrackRecord {
    /// Such as D7 or S2. It never changes.
    pub name: String,
    /// Its centre, in the first run's metres.
    pub position_m: f64,
    /// The date of the first run that shows it.
    pub first_seen: String,
    /// That of the last.
    pub last_seen: String,
    /// Since it was first seen.
    pub trend: Trend,
    /// Its last size that could be measured, over its first; `None` without two.
    pub growth: Option<f64>,
    /// One for each run that shows it, by date.
    pub seen: Vec<SeenRecord>,
}

/// One defect or splice in one run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SeenRecord {
    /// The run's.
    pub date: String,
    /// Its centre, in that run's metres.
    pub position_m: f64,
    /// That of its signal.
    pub length_m: f64,
    /// That of its strongest part.
    pub class: Option<String>,
    /// The same, in the recording's unit.
    pub amplitude: f64,
    /// The root of its signal's energy, at the first run's gain; `None` if that couldn't be measured.
    pub size: Option<f64>,
    /// That over its first size.
    pub growth: Option<f64>,
    /// Its broken wires or cords, by a calibration's count or a person's.
    pub broken: Option<u32>,
    /// The lower end of their range.
    pub broken_low: Option<u32>,
    /// Its upper end; `None` if there is none.
    pub broken_high: Option<u32>,
    /// For a loss of metallic area, the greatest in it, in percent.
    pub area_loss: Option<f64>,
    /// For a splice, how much longer it is than when it was first seen.
    pub change_m: Option<f64>,
    /// Two standard deviations of that.
    pub uncertainty_m: Option<f64>,
    /// What a person has decided about it, in this run or before.
    pub review: Option<DecisionRecord>,
    /// The run, from 0.
    #[serde(skip)]
    pub(crate) run: usize,
}

impl SeenRecord {
    fn new(seen: &Seen, entries: &[Entry]) -> Self {
        let strongest = seen.strongest();
        let count = |at: usize| {
            seen.broken().map(|it| it[at]).filter(|it| it.is_finite()).map(|it| it as u32)
        };
        Self {
            date: entries[seen.run].date.clone(),
            position_m: to_decimals(seen.position_m(), 4),
            length_m: to_decimals(seen.length_m(), 4),
            class: strongest.class.as_ref().map(|class| class.name().to_owned()),
            amplitude: rounded(strongest.amplitude, 5),
            size: seen.size.map(|it| rounded(it, 4)),
            growth: seen.growth.map(|it| rounded(it, 3)),
            broken: count(1),
            broken_low: count(0),
            broken_high: count(2),
            area_loss: strongest.area_loss.map(|it| to_decimals(it, 2)),
            change_m: seen.elongation.map(|it| to_decimals(it.metres, 4)),
            uncertainty_m: seen.elongation.map(|it| to_decimals(it.uncertainty_m, 4)),
            review: strongest.review.as_ref().map(DecisionRecord::new),
            run: seen.run,
        }
    }

    /// What was counted or measured, in words.
    fn measure(&self) -> String {
        let count =
            self.broken.map(|count| count_in_words(count, self.broken_low, self.broken_high));
        let loss = self.area_loss.map(|loss| format!("{loss:.1}% of the area"));
        let longer = self
            .change_m
            .zip(self.uncertainty_m)
            .map(|(by, error)| format!("{:+.1} ± {:.1} mm in length", 1e3 * by, 1e3 * error));
        Vec::from_iter([count, loss, longer].into_iter().flatten()).join("; ")
    }
}

impl TrackRecord {
    pub(super) fn new(track: &Track, entries: &[Entry]) -> Self {
        let seen = Vec::from_iter(track.seen.iter().map(|it| SeenRecord::new(it, entries)));
        let date = |seen: Option<&SeenRecord>| seen.map(|it| it.date.clone()).unwrap_or_default();
        Self {
            name: track.name.to_string(),
            position_m: to_decimals(track.position_m, 3),
            first_seen: date(seen.first()),
            last_seen: date(seen.last()),
            trend: track.trend,
            growth: seen.iter().filter_map(|it| it.growth).skip(1).last(),
            seen,
        }
    }

    pub(super) fn table(title: &str, tracks: &[Self]) -> Table {
        let row = |it: &Self| {
            let last = it.seen.last();
            vec![
                it.name.clone(),
                it.trend.name().to_owned(),
                fixed(Some(it.position_m), 2),
                it.first_seen.clone(),
                it.last_seen.clone(),
                it.seen.len().to_string(),
                it.growth.map(percent_more).unwrap_or_default(),
                last.and_then(|it| it.class.clone()).unwrap_or_default(),
                last.map(SeenRecord::measure).unwrap_or_default(),
                last.and_then(|it| it.review.as_ref())
                    .map(DecisionRecord::cell)
                    .unwrap_or_default(),
            ]
        };
        let head = [
            "name",
            "trend",
            "place (m)",
            "first seen",
            "last seen",
            "runs",
            "growth",
            "class",
            "latest",
            "review",
        ];
        Table::new(title, &head, tracks.iter().map(row))
    }
}

//! Places, stretches and splices as users get them.

use cordscan_inspect::{
    AfterSplice, Channel, Indication, Inspection, Judged, NotAssessed, Place, Reason, Splice,
};
use serde::Serialize;

use crate::table::{Table, fixed, number, some_channels};

/// Where something is, and on which channels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Extent {
    /// Its first row of data, from 0.
    pub start_sample: usize,
    /// The row after its last.
    pub end_sample: usize,
    /// Its lower position, if the recording has positions.
    pub start_m: Option<f64>,
    /// Its higher position.
    pub end_m: Option<f64>,
    /// The channels' names.
    pub channels: Vec<String>,
}

/// A place as a crew finds it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Location {
    /// The number of the splice before it.
    pub after_splice: Option<usize>,
    /// From that splice's centre.
    pub metres_after_splice: Option<f64>,
}

/// A stretch that wasn't assessed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StretchRecord {
    /// Where.
    #[serde(flatten)]
    pub extent: Extent,
    /// Why.
    pub reason: Reason,
    /// What to do.
    pub advice: &'static str,
}

/// Something that came just short of the threshold.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct IndicationRecord {
    /// Where, and the channels that show it most.
    #[serde(flatten)]
    pub extent: Extent,
    /// How many deviations of the local noise it reaches.
    pub snr: f64,
}

/// A stretch, and the smallest defect that would have shown in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CoverageRecord {
    /// Where, and the channels that were judged throughout.
    #[serde(flatten)]
    pub extent: Extent,
    /// For each of those, the amplitude of a pulse that just reaches the threshold.
    pub smallest_amplitude: Vec<f64>,
}

/// One line of a belt's splice register.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpliceRecord {
    /// From 1.
    pub number: usize,
    /// Its centre; in a comparison, in the new run.
    pub position_m: Option<f64>,
    /// Its centre in the base run of a comparison.
    pub base_m: Option<f64>,
    /// The length of its signal.
    pub length_m: f64,
    /// How much longer it is than in the base run, if that could be measured.
    pub change_m: Option<f64>,
    /// Two standard deviations of that.
    pub uncertainty_m: Option<f64>,
}

/// To so many significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

pub(crate) fn to_decimals(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

pub(crate) fn names(indices: &[usize], channels: &[Channel]) -> Vec<String> {
    indices.iter().map(|&at| channels[at].name.clone()).collect()
}

impl Extent {
    pub(super) const COLUMNS: [&str; 5] =
        ["start_sample", "end_sample", "start_m", "end_m", "channels"];

    pub(super) fn new(place: &Place, channels: Vec<String>) -> Self {
        Self {
            start_sample: place.rows.start,
            end_sample: place.rows.end,
            start_m: place.metres.as_ref().map(|metres| to_decimals(metres.start, 6)),
            end_m: place.metres.as_ref().map(|metres| to_decimals(metres.end, 6)),
            channels,
        }
    }

    /// Exact for a file, or else short for people.
    pub(super) fn cells(&self, exact: bool) -> [String; 5] {
        let metres = |x| if exact { number(x) } else { fixed(x, 3) };
        let channels = if exact { self.channels.join(" ") } else { some_channels(&self.channels) };
        [
            self.start_sample.to_string(),
            self.end_sample.to_string(),
            metres(self.start_m),
            metres(self.end_m),
            channels,
        ]
    }
}

impl Location {
    pub(crate) fn new(after: Option<AfterSplice>) -> Self {
        Self {
            after_splice: after.map(|it| it.splice),
            metres_after_splice: after.map(|it| to_decimals(it.metres, 4)),
        }
    }

    pub(crate) fn cell(&self) -> String {
        let both = self.metres_after_splice.zip(self.after_splice);
        both.map(|(metres, splice)| format!("{metres:.2} m after splice {splice}"))
            .unwrap_or_default()
    }
}

impl StretchRecord {
    pub(crate) fn new(stretch: &NotAssessed, channels: &[Channel]) -> Self {
        Self {
            extent: Extent::new(&stretch.place, names(&stretch.channels, channels)),
            reason: stretch.reason,
            advice: stretch.reason.advice(),
        }
    }

    pub(crate) fn list(run: &Inspection) -> Vec<Self> {
        run.not_assessed.iter().map(|stretch| Self::new(stretch, &run.channels)).collect()
    }

    pub(crate) fn table(title: &str, stretches: Vec<Self>) -> Table {
        let row = |it: Self| {
            [&it.extent.cells(false)[..], &[it.reason.name(), it.advice].map(String::from)].concat()
        };
        Table::new(
            title,
            &[&Extent::COLUMNS[..], &["reason", "advice"]].concat(),
            stretches.into_iter().map(row),
        )
    }
}

impl IndicationRecord {
    pub(crate) fn list(run: &Inspection) -> Vec<Self> {
        let record = |it: &Indication| Self {
            extent: Extent::new(&it.place, names(&it.channels, &run.channels)),
            snr: rounded(it.snr, 3),
        };
        run.indications.iter().map(record).collect()
    }

    pub(crate) fn table(indications: &[Self]) -> Table {
        let row = |it: &Self| [&it.extent.cells(false)[..], &[number(it.snr)]].concat();
        let head = [&Extent::COLUMNS[..], &["snr"]].concat();
        Table::new("Indications, just short of the threshold", &head, indications.iter().map(row))
    }
}

impl CoverageRecord {
    pub(crate) fn list(run: &Inspection) -> Vec<Self> {
        let record = |stretch: &Judged| {
            let judged = run.channels.iter().zip(&stretch.smallest);
            let judged = judged.filter_map(|(channel, &smallest)| {
                Some((channel.name.clone(), rounded(smallest?.into(), 2)))
            });
            let (channels, smallest_amplitude) = judged.unzip();
            Self { extent: Extent::new(&stretch.place, channels), smallest_amplitude }
        };
        run.coverage.iter().map(record).filter(|it| !it.smallest_amplitude.is_empty()).collect()
    }
}

impl SpliceRecord {
    pub(crate) fn list(splices: &[Splice]) -> Vec<Self> {
        let metres = |value: f64| to_decimals(value, 4);
        let record = |splice: &Splice| Self {
            number: splice.number,
            position_m: splice.position_m.map(metres),
            base_m: splice.base_m.map(metres),
            length_m: metres(splice.length_m),
            change_m: splice.elongation.map(|it| metres(it.metres)),
            uncertainty_m: splice.elongation.map(|it| metres(it.uncertainty_m)),
        };
        splices.iter().map(record).collect()
    }

    pub(crate) fn table(splices: &[Self], compared: bool) -> Table {
        let row = |splice: &Self| {
            let change = match splice.change_m.zip(splice.uncertainty_m) {
                Some((change, uncertainty)) => {
                    format!("{:+.1} ± {:.1}", 1e3 * change, 1e3 * uncertainty)
                }
                None if compared => "not measured".to_owned(),
                None => String::new(),
            };
            let [base, position, length] =
                [splice.base_m, splice.position_m, Some(splice.length_m)].map(|x| fixed(x, 2));
            vec![splice.number.to_string(), base, position, length, change]
        };
        let position = if compared { "new (m)" } else { "position (m)" };
        let head = ["splice", "base (m)", position, "length (m)", "change of length (mm)"];
        Table::new("Splices", &head, splices.iter().map(row))
    }
}

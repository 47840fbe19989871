//! A labels file as a person's review: what they decided, and what is only the model's guess.

use std::ops::Range;
use std::path::Path;

use crate::labels::{optional, sized_labels, typed};
use crate::{Error, Options, SizedLabel, Table, folded, metres_per};

/// The values of the column `review`. The first two are nobody's decision on this recording.
const ACTS: [&str; 7] =
    ["open", "carried", "confirmed", "corrected", "added", "merged", "rejected"];

/// A labels file, with all that a report writes in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// In order.
    pub rows: Vec<ReviewedLabel>,
    /// The SHA-256 of the recording that it is of.
    pub recording_sha256: Option<String>,
    /// The report's fields: the asset, the inspector and the date.
    pub fields: [String; 3],
}

/// One row of a review.
#[derive(Clone, Debug, PartialEq)]
pub struct ReviewedLabel {
    /// Its class, its place and its size.
    pub label: SizedLabel,
    /// Its positions, even if it has samples too.
    pub metres: Option<Range<f64>>,
    /// `confirmed`, `corrected`, `added`, `merged` or `rejected`; `None` if no person has decided on it. A row that
    /// doesn't say is `corrected`, unless it is a findings file's and as that was written.
    pub act: Option<&'static str>,
    /// Empty if there is none.
    pub comment: String,
}

/// Reads a labels file with its optional columns.
pub fn read_review(path: &Path, options: &Options) -> Result<Review, Error> {
    let table = Table::open(path, options, Some("class"))?;
    let cells = |name: &str| {
        let column = optional(&table, name)?;
        Ok::<_, Error>(Vec::from_iter((0..table.rows()).map(|row| typed(&table, row, column))))
    };
    let first = |name: &str| Ok::<_, Error>(cells(name)?.into_iter().flatten().next());
    let (acts, comments, nearest) = (cells("review")?, cells("comment")?, cells("nearest_class")?);
    let (lows, highs) = (cells("broken_low")?, cells("broken_high")?);
    let is_findings_file = optional(&table, "nearest_class")?.is_some();
    let metres = optional(&table, "start_m")?.zip(optional(&table, "end_m")?);

    let reviewed = |(row, mut label): (usize, SizedLabel)| {
        let known = |text: &String| {
            let unknown = || {
                Error::Unusable(format!(
                    "line {}: review is {text:?}; write one of {}",
                    label.line,
                    ACTS.join(", ")
                ))
            };
            ACTS.into_iter().find(|act| *act == folded(text)).ok_or_else(unknown)
        };
        let act = acts[row].as_ref().map(known).transpose()?;
        if is_findings_file && act.is_none() {
            let [low, high] = [&lows[row], &highs[row]]
                .map(|it| it.as_ref().and_then(|it| it.parse::<u32>().ok()));
            let in_range = |count: &u32| {
                low.is_some_and(|low| low <= *count) && high.is_none_or(|high| *count <= high)
            };
            (label.broken, label.area_loss) = (label.broken.filter(|it| !in_range(it)), None);
            let class = &mut label.label.class;
            if nearest[row].as_ref().is_some_and(|nearest| class == nearest || class == "unknown") {
                class.clear();
            }
        }
        let says_nothing =
            label.label.class.is_empty() && label.broken.is_none() && label.area_loss.is_none();
        let act = match act {
            Some("open" | "carried") | None if says_nothing => None,
            Some("open" | "carried") | None => Some("corrected"),
            act => act,
        };
        let metres = match metres
            .filter(|&(start, end)| !table.is_missing(row, start) && !table.is_missing(row, end))
        {
            Some((start, end)) => {
                let (start, end) = (
                    table.quantity(row, start, metres_per)?,
                    table.quantity(row, end, metres_per)?,
                );
                Some(start.min(end)..start.max(end))
            }
            None => None,
        };
        Ok(ReviewedLabel { label, metres, act, comment: comments[row].clone().unwrap_or_default() })
    };
    let [asset, inspector, date] = ["report_asset", "report_inspector", "report_date"].map(first);
    Ok(Review {
        rows: sized_labels(&table)?
            .into_iter()
            .enumerate()
            .map(reviewed)
            .collect::<Result<_, Error>>()?,
        recording_sha256: first("recording_sha256")?,
        fields: [asset?, inspector?, date?].map(Option::unwrap_or_default),
    })
}

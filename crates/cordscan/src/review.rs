//! A person's review of one recording, from a labels file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use cordscan_inspect::{
    self as chain, AREA_LOSS, Act, Axis, DISTRIBUTED, Decided, Decision, Inspection, NOT_A_DEFECT,
    UNKNOWN, breaks_named,
};
use cordscan_io::{self as io, Options, ReviewedLabel, folded};

use crate::error::{Error, Result, about, ensure, invalid};
use crate::fingerprint::Fingerprint;
use crate::judge::Basis;
use crate::{Origin, Reading};

/// What a person has decided about a recording's findings. It decides the verdicts.
#[derive(Clone, Debug)]
pub struct Review {
    path: PathBuf,
    pub(crate) file: Fingerprint,
    read: io::Review,
}

impl Review {
    /// Reads a labels file: one that a report saved, or your own. Of `reading`, only the encoding counts.
    pub fn open(path: impl AsRef<Path>, reading: &Reading) -> Result<Self> {
        let (path, encoding) = (path.as_ref(), reading.format.encoding.clone());
        about(path, || {
            let read = io::read_review(path, &Options { encoding, ..Options::default() })?;
            Ok(Self {
                path: path.to_owned(),
                file: Fingerprint::of(path, std::fs::File::open(path)?)?,
                read,
            })
        })
    }

    /// The report's fields: the asset, the inspector and the date.
    pub(crate) fn fields(&self) -> &[String; 3] {
        &self.read.fields
    }

    /// What was said of findings that nobody decided on, each with its rows.
    pub(crate) fn comments(&self) -> impl Iterator<Item = (&Range<usize>, &str)> {
        self.read.rows.iter().filter_map(|row| match &row.label.label.span {
            io::Span::Rows(rows) if row.act.is_none() && !row.comment.is_empty() => {
                Some((rows, &*row.comment))
            }
            _ => None,
        })
    }

    /// Passes unless it is of another recording, or doesn't say which of the `assets` a decision is about.
    pub(crate) fn check(&self, origin: &Origin, assets: &[Option<&str>]) -> Result<()> {
        about(&self.path, || {
            if let Some(own) = &self.read.recording_sha256
                && let Some(its) = origin.sha256()?
            {
                ensure!(
                    own.eq_ignore_ascii_case(&its),
                    "it is a review of another file than {}. If that holds the same samples, take out the column recording_sha256",
                    origin.name()
                );
            }
            let mut decided = self.read.rows.iter().filter(|row| row.act.is_some());
            let first = decided.clone().find_map(|row| row.label.asset.as_deref());
            decided.try_for_each(|row| {
                let line = row.label.line;
                match row.label.asset.as_deref() {
                    None => ensure!(
                        assets.len() == 1,
                        "line {line}: say under asset which rope it is in"
                    ),
                    Some(_) if assets == [None] => ensure!(
                        is_of(row, first),
                        "line {line}: it names a second asset; give the profile"
                    ),
                    // A report writes no name wrongly, so that is a rope that --asset has left out.
                    Some(name) => ensure!(
                        self.read.recording_sha256.is_some()
                            || assets.iter().any(|&it| is_of(row, it)),
                        "line {line}: the profile has no asset {name:?}"
                    ),
                }
                Ok(())
            })
        })
    }

    /// Applies the decisions about one asset, and returns what the reviewer should know of them.
    pub(crate) fn apply(
        &self,
        run: &mut Inspection,
        asset: Option<&str>,
        basis: &Basis,
        axis: Axis,
    ) -> Result<Vec<String>> {
        let rows = Vec::from_iter(
            self.read.rows.iter().filter(|row| row.act.is_some() && is_of(row, asset)),
        );
        let on_line = |at: usize, cause: &str| invalid!("line {}: {cause}", rows[at].label.line);
        about(&self.path, || {
            let decide = |(at, row): (usize, &&ReviewedLabel)| {
                decision(row, basis).map_err(|cause| on_line(at, &cause))
            };
            let decisions: Vec<Decision> =
                rows.iter().enumerate().map(decide).collect::<Result<_>>()?;
            let covered = run.review(&decisions).map_err(|error| match error {
                chain::Error::Label { label, cause } => on_line(label, cause),
                other => Error::from(other),
            })?;
            let mut notes = Vec::new();
            for (at, decision) in decisions.iter().enumerate().filter(|(at, _)| covered[*at] == 0) {
                let outcome = match decision.decided.act {
                    Act::Rejected => "rejects nothing",
                    _ if axis == Axis::Positions && decision.metres.is_none() => {
                        return Err(on_line(
                            at,
                            "no finding is at these samples; give its place in metres too",
                        ));
                    }
                    Act::Added => continue,
                    _ => "adds one",
                };
                notes.push(format!(
                    "{}: line {} covers no finding, so it {outcome}.",
                    self.file.name, rows[at].label.line
                ));
            }
            Ok(notes)
        })
    }
}

fn is_of(row: &ReviewedLabel, asset: Option<&str>) -> bool {
    row.label.asset.as_deref().zip(asset).is_none_or(|(a, b)| folded(a) == folded(b))
}

/// Its class takes the model's spelling.
fn decision(
    ReviewedLabel { label, metres, act, comment }: &ReviewedLabel,
    basis: &Basis,
) -> std::result::Result<Decision, String> {
    let written = label.label.class.as_str();
    let known = || {
        basis.classes().iter().map(String::as_str).chain([
            NOT_A_DEFECT,
            UNKNOWN,
            DISTRIBUTED,
            AREA_LOSS,
        ])
    };
    let class = known()
        .find(|it| *it == written)
        .or(known().find(|it| folded(it) == folded(written)))
        .unwrap_or(written);
    let acts = [Act::Confirmed, Act::Corrected, Act::Added, Act::Merged];
    let act = acts
        .into_iter()
        .find(|it| Some(it.name()) == *act && class != NOT_A_DEFECT)
        .unwrap_or(Act::Rejected);
    if let Some((named, broken)) = breaks_named(class).zip(label.broken).filter(|(a, b)| a != b) {
        return Err(format!("its class says {named} broken, but the column broken says {broken}"));
    } else if label.area_loss.is_some_and(|loss| !(0.0..=100.0).contains(&loss)) {
        return Err("area_loss must be from 0 to 100%".to_owned());
    }
    let plain = Decided::new(act);
    let is_sized = label.broken.is_some() || label.area_loss.is_some();
    Ok(Decision {
        rows: match &label.label.span {
            io::Span::Rows(rows) => Some(rows.clone()),
            io::Span::Metres(_) => None,
        },
        metres: metres.clone(),
        class: (!["", UNKNOWN].contains(&class)).then(|| class.to_owned()),
        decided: Decided {
            broken: label.broken,
            area_loss: label.area_loss,
            margin: plain.margin.or(is_sized.then_some(1.0)),
            comment: comment.clone(),
            ..plain
        },
    })
}

//! Recordings with their labels files, to train on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cordscan_inspect::{AREA_LOSS, DISTRIBUTED, Label, NOT_A_DEFECT, Span, UNKNOWN};
use cordscan_io::{self as io, Options, folded};

use crate::error::{Result, about, ensure};
use crate::fingerprint::file_name;
use crate::{Input, Reading, Recording};

/// NAME.labels.csv for NAME.ext or NAME.ext.gz.
pub fn labels_path(recording: &Path) -> PathBuf {
    let is_packed = recording.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
    let unpacked = if is_packed { recording.with_extension("") } else { recording.to_owned() };
    unpacked.with_extension("labels.csv")
}

pub(crate) fn is_labels_path(path: &Path) -> bool {
    file_name(path).to_lowercase().ends_with(".labels.csv")
}

/// Each recording, and the labels file beside it. A wildcard for the recordings may take in those too.
pub fn with_labels_beside(paths: &[impl AsRef<Path>]) -> Vec<(Input, PathBuf)> {
    let all = || paths.iter().map(AsRef::as_ref);
    let recordings =
        all().filter(|&path| !all().any(|other| other != path && labels_path(other) == path));
    recordings.map(|path| (path.into(), labels_path(path))).collect()
}

pub(crate) fn span(read: &io::Span) -> Span {
    match read.clone() {
        io::Span::Rows(rows) => Span::Rows(rows),
        io::Span::Metres(metres) => Span::Metres(metres),
    }
}

/// A recording, and what is truly in it.
#[derive(Debug)]
pub struct LabelledRecording {
    /// The recording.
    pub recording: Recording,
    /// Its defects.
    pub labels: Vec<Label>,
}

impl LabelledRecording {
    /// Opens recordings of one instrument, each with the [labels file](labels_path) beside it.
    pub fn open_all(paths: &[impl AsRef<Path>], reading: &Reading) -> Result<Vec<Self>> {
        Self::open_each(&with_labels_beside(paths), reading)
    }

    /// The same, with a labels file named for each. Classes that differ only in case, spaces or underscores
    /// get the first spelling.
    pub fn open_each(inputs: &[(Input, PathBuf)], reading: &Reading) -> Result<Vec<Self>> {
        let reserved = [
            ("", UNKNOWN),
            (UNKNOWN, UNKNOWN),
            (NOT_A_DEFECT, NOT_A_DEFECT),
            (DISTRIBUTED, DISTRIBUTED),
            (AREA_LOSS, AREA_LOSS),
        ];
        let mut spellings: HashMap<String, String> =
            reserved.map(|(a, b)| (folded(a), b.into())).into();
        let mut label = |label: io::Label| {
            let class = label.class.split_whitespace().collect::<Vec<_>>().join(" ");
            let span = span(&label.span);
            Label { class: spellings.entry(folded(&class)).or_insert(class).clone(), span }
        };
        let options = Options { encoding: reading.format.encoding.clone(), ..Options::default() };

        let mut all: Vec<Self> = Vec::new();
        for (input, beside) in inputs {
            let mut recording = input.open(reading)?;
            if let Some(first) = all.first() {
                recording.arrange(&first.recording.channel_names());
            }
            ensure!(
                beside.exists(),
                "there is no {}; save it from the recording's report or, for a table, name its classes with --target",
                beside.display()
            );
            let labels = about(beside, || Ok(io::read_labels(beside, &options)?))?;
            all.push(Self { recording, labels: labels.into_iter().map(&mut label).collect() });
        }
        Ok(all)
    }
}

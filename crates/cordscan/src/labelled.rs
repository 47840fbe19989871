//! What a model is trained on: recordings with their labels files, or a table with a column of classes.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use cordscan_core::{Dataset, Matrix};
use cordscan_inspect::{AREA_LOSS, DISTRIBUTED, Label, NOT_A_DEFECT, Span, UNKNOWN};
use cordscan_io::{self as io, Options, Schema, Table, folded};

use crate::error::{Result, about, ensure};
use crate::fingerprint::file_name;
use crate::{Reading, Recording};

/// NAME.labels.csv for NAME.ext or NAME.ext.gz.
pub fn labels_path(recording: &Path) -> PathBuf {
    let is_packed = recording.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
    let unpacked = if is_packed { recording.with_extension("") } else { recording.to_owned() };
    unpacked.with_extension("labels.csv")
}

pub(crate) fn is_labels_path(path: &Path) -> bool {
    file_name(path).to_lowercase().ends_with(".labels.csv")
}

/// A wildcard for some recordings may take in their labels too.
pub(crate) fn without_labels_files(paths: &[impl AsRef<Path>]) -> Vec<&Path> {
    let all = || paths.iter().map(AsRef::as_ref);
    all().filter(|&path| !all().any(|other| other != path && labels_path(other) == path)).collect()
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
    /// Opens recordings of one instrument, each with the [labels file](labels_path) beside it. Classes that
    /// differ only in case, spaces or underscores get the first spelling.
    pub fn open_all(paths: &[impl AsRef<Path>], reading: &Reading) -> Result<Vec<Self>> {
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
        for path in without_labels_files(paths) {
            let (mut recording, beside) = (Recording::open(path, reading)?, labels_path(path));
            if let Some(first) = all.first() {
                recording.arrange(&first.recording.channel_names());
            }
            ensure!(
                beside.exists(),
                "there is no {}; save it from the recording's report or, for a table, name its classes with --target",
                beside.display()
            );
            let labels = about(&beside, || Ok(io::read_labels(&beside, &options)?))?;
            all.push(Self { recording, labels: labels.into_iter().map(&mut label).collect() });
        }
        Ok(all)
    }
}

/// What a table's columns are for. All others are features.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    /// The column of classes.
    pub target: String,
    /// Columns that are no features.
    pub ignore: Vec<String>,
    /// A column whose equal rows belong together, and are never parted by a fold.
    pub group: Option<String>,
}

/// A table's rows as numbers, with their classes.
#[derive(Clone, Debug)]
pub struct LabelledTable {
    /// Its file.
    pub path: PathBuf,
    /// What its columns are for.
    pub columns: Columns,
    /// How its features become numbers.
    pub schema: Schema,
    /// Those numbers, and the classes.
    pub data: Dataset,
    /// How it was read, in words.
    pub notes: Vec<String>,
}

impl LabelledTable {
    /// Reads delimited text, Excel or LIBSVM's text.
    pub fn open(path: impl AsRef<Path>, columns: Columns, format: &Options) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let table = Table::open(path, format, Some(&columns.target))?;
            let target = table.find(&columns.target)?;
            let group = columns.group.as_ref().map(|name| table.find(name)).transpose()?;
            let mut except = Vec::from_iter(group.into_iter().chain([target]));
            for name in &columns.ignore {
                except.push(table.find(name)?);
            }
            let (schema, notes) = Schema::infer(&table, &except)?;
            let features = Matrix::new(schema.width(), schema.encode(&table)?)?;
            let mut data = Dataset::from_matrix(features, table.labels(target)?)?;
            data.check_trainable()?;
            let (rows, classes) = (data.rows(), data.classes().len());
            ensure!(
                rows < 20 || 2 * classes <= rows,
                "its {rows} rows have {classes} classes; is --target the right column?"
            );
            if let Some(group) = group {
                data = data.with_groups(table.labels(group)?)?;
            }
            Ok(Self {
                path: path.to_owned(),
                columns,
                schema,
                data,
                notes: [table.notes(), &notes].concat(),
            })
        })
    }
}

/// Its name, and how it was read.
impl fmt::Display for LabelledTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (rows, features) = (self.data.rows(), self.schema.features.len());
        write!(
            f,
            "{}: {rows} rows, {features} features; {}",
            self.path.display(),
            self.notes.join("; ")
        )
    }
}

//! What is in a file, and how it is read.

use std::path::Path;

use cordscan_inspect::{Detector, Recording as _};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::{Model, ModelKind, Reading, Recording, Task};

/// What is in a file. It serialises as `cordscan info --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind")]
pub enum Info {
    /// A file with columns of numbers.
    #[serde(rename = "recording")]
    Recording {
        /// Its rows of data.
        samples: usize,
        /// Its sensors.
        channels: Vec<ChannelInfo>,
        /// How it is read, in words.
        read_as: Vec<String>,
    },
    /// Any other file of cells.
    #[serde(rename = "table")]
    Table {
        /// Its rows of data.
        rows: usize,
        /// Its columns' names.
        columns: Vec<String>,
        /// How it is read, in words.
        read_as: Vec<String>,
    },
    /// A model that inspects recordings.
    #[serde(rename = "model for recordings")]
    RecordingModel {
        /// Its channels' names.
        channels: Vec<String>,
        /// The step between the samples that it works on.
        spacing: f64,
        /// That step's unit.
        spacing_unit: &'static str,
        /// What it counts as an event.
        detector: Detector,
        /// Whether it knows how a sound stretch and each class read, as a pass needs.
        has_reference: bool,
        /// What it was trained on.
        #[serde(flatten)]
        training: TrainingInfo,
    },
    /// A model for a table's rows.
    #[serde(rename = "model for tables")]
    TableModel {
        /// The column that it predicts.
        target: String,
        /// The columns that it reads.
        features: Vec<String>,
        /// Whether that is a class or a quantity.
        task: Task,
        /// What it was trained on.
        #[serde(flatten)]
        training: TrainingInfo,
    },
}

/// One sensor's samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChannelInfo {
    /// The sensor's.
    pub name: String,
    /// That of its samples, if the file gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The lowest; NaN if there is none.
    pub min: f64,
    /// The highest.
    pub max: f64,
    /// How many are missing or not finite.
    pub missing: usize,
}

/// What a model was trained on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TrainingInfo {
    /// The program and its version.
    pub made_by: String,
    /// The files' names.
    pub trained_on: Vec<String>,
    /// The classes.
    pub classes: Vec<String>,
    /// The number of examples of each.
    pub examples: Vec<usize>,
}

impl Info {
    /// Reads a whole recording, table or model. `progress` is told a recording's rows so far.
    pub fn of_file(
        path: impl AsRef<Path>,
        reading: &Reading,
        progress: impl Fn(usize) + Send + Sync + 'static,
    ) -> Result<Self> {
        let path = path.as_ref();
        if Model::is_at(path) || Model::is_libsvm_at(path) {
            return Ok(Self::of_model(&Model::open(path)?));
        }
        let has_no_numbers = |error: &Error| matches!(error, Error::InFile { cause, .. } if matches!(**cause, Error::Read(cordscan_io::Error::Unusable(_))));
        match Recording::open(path, reading) {
            Err(error) if has_no_numbers(&error) => {
                let table =
                    cordscan_io::Table::open(path, &reading.format, None).map_err(|_| error)?;
                Ok(Self::Table {
                    rows: table.rows(),
                    columns: table.names().to_vec(),
                    read_as: table.notes().to_vec(),
                })
            }
            recording => {
                let mut recording = recording?;
                recording.on_progress(progress);
                Self::of_recording(&recording)
            }
        }
    }

    /// Reads a recording once.
    pub fn of_recording(recording: &Recording) -> Result<Self> {
        let empty = |it: crate::Channel| ChannelInfo {
            name: it.name,
            unit: it.unit,
            min: f64::NAN,
            max: f64::NAN,
            missing: 0,
        };
        let (mut samples, mut channels) =
            (0, Vec::from_iter(recording.channels().into_iter().map(empty)));
        for block in recording.blocks().map_err(|it| recording.blame(it))? {
            for frame in
                block.map_err(|it| recording.blame(it))?.frames.chunks_exact(channels.len().max(1))
            {
                samples += 1;
                for (channel, &x) in channels.iter_mut().zip(frame) {
                    match x.is_finite() {
                        true => {
                            (channel.min, channel.max) = (channel.min.min(x), channel.max.max(x))
                        }
                        false => channel.missing += 1,
                    }
                }
            }
        }
        Ok(Self::Recording { samples, channels, read_as: recording.origin_as_read().notes })
    }

    /// Describes a model.
    pub fn of_model(model: &Model) -> Self {
        let (classes, examples) = model.examples.iter().cloned().unzip();
        let training = TrainingInfo {
            made_by: model.made_by.clone(),
            trained_on: model.sources.clone(),
            classes,
            examples,
        };
        match &model.kind {
            ModelKind::Recordings { channels, model } => {
                let ((spacing, spacing_unit), detector) = (model.spacing(), model.detector());
                Self::RecordingModel {
                    channels: channels.clone(),
                    spacing,
                    spacing_unit,
                    detector,
                    has_reference: model.reference.is_some(),
                    training,
                }
            }
            ModelKind::Table { target, schema, .. } => {
                let features = schema.names().map(String::from).collect();
                Self::TableModel {
                    target: target.clone(),
                    features,
                    task: Task::Classification,
                    training,
                }
            }
            ModelKind::Regression { target, schema, .. } => {
                let (features, training) = (
                    schema.names().map(String::from).collect(),
                    TrainingInfo { classes: Vec::new(), ..training },
                );
                Self::TableModel {
                    target: target.clone(),
                    features,
                    task: Task::Regression,
                    training,
                }
            }
            ModelKind::Libsvm(file) => Self::TableModel {
                target: "label".into(),
                features: file.indices().map(|index| index.to_string()).collect(),
                task: if file.is_regression() { Task::Regression } else { Task::Classification },
                training: TrainingInfo {
                    classes: file.labels().iter().map(i32::to_string).collect(),
                    ..training
                },
            },
        }
    }
}

//! A model to and from LIBSVM's files.

use std::path::Path;

use cordscan_inspect::EventClassifier;
use cordscan_io::Schema;
use cordscan_multiclass::Libsvm;

use super::kind::{Model, ModelKind, Regressor};
use crate::error::{Result, invalid};
use crate::output::{FileKind, Output, first_bytes};

/// How each of LIBSVM's model files starts.
const FIRST_KEY: &[u8] = b"svm_type";
/// They have room for a mark of the encoding, which an editor may have added.
const FIRST_BYTES: usize = 3 + FIRST_KEY.len();

/// A model as LIBSVM takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct LibsvmFiles {
    /// What `svm-predict` reads.
    pub model: String,
    /// What `svm-scale -r` must first scale the rows by; `None` if the model scales nothing.
    pub ranges: Option<String>,
    /// Whether `svm-predict` needs `-b 1` to name the classes that we do.
    pub has_probabilities: bool,
    /// What a user must know about its numbers for classes and features, in words.
    pub notes: Vec<String>,
}

impl LibsvmFiles {
    /// Either file, as an output. One that exists may be LIBSVM's own work, so none counts as ours.
    pub const KIND: FileKind = FileKind { name: "a file for LIBSVM", is_own: |_| false };

    /// Writes the text of either.
    pub fn save(text: &str, output: impl Into<Output>) -> Result<()> {
        output.into().save(Self::KIND, text.as_bytes())
    }
}

/// Whether a file's first bytes are those of LIBSVM's model.
pub(super) fn starts_as_libsvm(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(FIRST_BYTES)].windows(FIRST_KEY.len()).any(|start| start == FIRST_KEY)
}

impl Model {
    pub(crate) fn is_libsvm_at(path: &Path) -> bool {
        starts_as_libsvm(&first_bytes(path, FIRST_BYTES))
    }

    pub(super) fn from_libsvm(text: &str) -> Result<Self> {
        let kind = ModelKind::Libsvm(Box::new(text.trim_start_matches('\u{feff}').parse()?));
        Ok(Self {
            made_by: "LIBSVM".into(),
            sources: Vec::new(),
            examples: Vec::new(),
            kind,
            file: None,
        })
    }

    /// The files with which LIBSVM predicts as this SVM for tables does.
    pub fn to_libsvm(&self) -> Result<LibsvmFiles> {
        let no_svm =
            || invalid!("LIBSVM can take only an SVM that cordscan has trained on a table");
        let (ModelKind::Table { target, schema, .. }
        | ModelKind::Regression { target, schema, .. }) = &self.kind
        else {
            return Err(no_svm());
        };
        let (indices, mut notes) = indices(target, schema);
        let (file, scaler, has_probabilities) = match &self.kind {
            ModelKind::Table { classifier, .. }
                if let EventClassifier::Svm(model) = &**classifier =>
            {
                let file = Libsvm::from_classifier(&model.clone().with_first_of_ties(), &indices)?;
                let renamed = file
                    .labels()
                    .iter()
                    .zip(model.order())
                    .filter(|(label, class)| label.to_string() != *class);
                notes.extend(renamed.map(|(label, class)| format!("label {label} is {class}")));
                let votes = model.sigmoids().is_empty();
                notes.extend((votes && file.labels().len() > 2).then(|| {
                    "LIBSVM gives a tied vote to the first class, and cordscan to the surest".into()
                }));
                (file, model.scaler(), !votes)
            }
            ModelKind::Regression { regressor, .. } if let Regressor::Svr(model) = &**regressor => {
                (Libsvm::from_regressor(model, &indices)?, &model.scaler, false)
            }
            _ => return Err(no_svm()),
        };
        Ok(LibsvmFiles {
            model: file.to_string(),
            ranges: Libsvm::ranges(scaler, &indices),
            has_probabilities,
            notes,
        })
    }
}

/// Those of LIBSVM's text, if that is what the model learned from. Otherwise they count from 1, and a note names each.
fn indices(target: &str, schema: &Schema) -> (Vec<usize>, Vec<String>) {
    let own: Option<Vec<usize>> = schema.names().map(|name| name.parse().ok()).collect();
    if let Some(own) =
        own.filter(|own| target == "label" && own.len() == schema.width() && own.is_sorted())
    {
        return (own, Vec::new());
    }
    let names = schema.features.iter().flat_map(|feature| match &feature.categories[..] {
        [] => vec![feature.name.clone()],
        categories => categories
            .iter()
            .map(|category| format!("1 if {} is {category}", feature.name))
            .collect(),
    });
    (1..).zip(names).map(|(index, name)| (index, format!("index {index} is {name}"))).unzip()
}

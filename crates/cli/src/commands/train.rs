//! `cordscan train` and `cordscan predict`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cordscan_core::{Classifier, Matrix};
use cordscan_inspect::Span;
use cordscan_io::{Table, spreadsheet_safe};

use crate::args::{Format, Learn};
use crate::model_file::{Kind, ModelFile};
use crate::{input, output};

pub fn run(learn: &Learn, out: &Path) -> Result<()> {
    let labels: Vec<PathBuf> = learn.files.iter().map(|path| input::labels_path(path)).collect();
    output::check_outputs(
        [&out.to_owned()],
        &Vec::from_iter(learn.files.iter().chain(&labels).map(PathBuf::as_path)),
    )?;
    let file = match &learn.target {
        Some(target) => {
            let (schema, data) = learn.table(target)?;
            let classifier =
                Box::new(learn.fit_table(&data, &output::progress("searching", Some(64)))?);
            let source =
                learn.files[0].file_name().unwrap_or_default().to_string_lossy().into_owned();
            ModelFile::new(
                vec![source],
                &data,
                Kind::Table { target: target.clone(), schema, classifier },
            )
        }
        None => on_recordings(learn)?,
    };
    file.save(out)?;
    let counts: Vec<String> =
        file.examples.iter().map(|(class, count)| format!("{count} {class}")).collect();
    for (class, count) in file.examples.iter().filter(|(_, count)| *count < 5) {
        output::warn(format_args!(
            "warning: {class} has only {count} examples, too few to learn or to validate it well"
        ));
    }
    output::say(format_args!(
        "Trained on {}. `cordscan evaluate` measures how good the model is.",
        counts.join(", ")
    ))
}

fn on_recordings(learn: &Learn) -> Result<ModelFile> {
    let recordings = input::labelled(&learn.files, &learn.read)?;
    let trained = learn.fit_recordings(&Vec::from_iter(&recordings))?;
    for ((input, labels), score) in recordings.iter().zip(&trained.scores) {
        for label in score.missed(labels).map(|index| &labels[index]) {
            let place = match &label.span {
                Span::Rows(rows) => format!("samples {} to {}", rows.start, rows.end),
                Span::Metres(metres) => format!("{} to {} m", metres.start, metres.end),
            };
            output::warn(format_args!(
                "warning: {}: the label {} at {place} matched no event of its own",
                input.path.display(),
                label.class
            ));
        }
        if score.false_calls > 0 {
            output::warn(format_args!(
                "warning: {}: {} events have no label",
                input.path.display(),
                score.false_calls
            ));
        }
    }
    let kind = Kind::Recordings {
        channels: recordings[0].0.channels.clone(),
        model: Box::new(trained.model),
    };
    Ok(ModelFile::new(
        recordings.iter().map(|(input, _)| input.name()).collect(),
        &trained.events,
        kind,
    ))
}

pub fn predict(path: &Path, model: &Path, format: &Format) -> Result<()> {
    let Kind::Table { schema, classifier, .. } = ModelFile::load(model)?.kind else {
        bail!("{} was trained on recordings; use it with `cordscan inspect`", model.display());
    };
    let classify = || -> Result<Vec<&str>> {
        let table = Table::open(path, &format.options(), schema.names().next())?;
        output::warn(format_args!(
            "{}: {} rows; {}",
            path.display(),
            table.rows(),
            table.notes().join("; ")
        ));
        Ok(classifier.predict_batch(&Matrix::new(schema.width(), schema.encode(&table)?)?)?)
    };
    let classes = classify().with_context(|| path.display().to_string())?;
    let mut csv = csv::Writer::from_writer(std::io::stdout().lock());
    ["predicted"]
        .into_iter()
        .chain(classes)
        .try_for_each(|class| csv.write_record([&*spreadsheet_safe(class)]))?;
    Ok(csv.flush()?)
}

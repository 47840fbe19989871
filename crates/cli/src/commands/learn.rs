//! `cordscan train`, `evaluate`, `predict` and `convert`.

use std::path::Path;

use anyhow::{Result, ensure};
use cordscan::io::Options;
use cordscan::{
    Columns, Evaluation, LabelledRecording, LabelledTable, LibsvmFiles, Model, Outputs,
    RegressionEvaluation, labels_path,
};

use crate::args::{Learn, Replace};
use crate::terminal::{self, Progress};

pub fn train(learn: &Learn, out: &Path, replace: Replace) -> Result<()> {
    let inputs = learn.files.iter().flat_map(|path| [path.clone(), labels_path(path)]);
    let output = Outputs::new(inputs.chain(learn.read.profile.clone()), replace.force)
        .claim(out, Model::KIND)?;
    let trained = match learn.columns() {
        Some(columns) => {
            let (table, progress) =
                (table(learn, columns)?, Progress::counting("searching", "fits"));
            learn.train().on_table(&table, || progress.step())?
        }
        None => {
            let (recordings, _progress) = recordings(learn)?;
            learn.train().on_recordings(&recordings)?
        }
    };
    trained.model.save(output)?;
    terminal::wrote(out);
    trained.warnings.iter().for_each(terminal::warn);
    let examples = trained.model.describe_examples();
    Ok(terminal::say(format_args!(
        "Trained on {examples}. `cordscan evaluate` measures how good the model is."
    ))?)
}

pub fn evaluate(learn: &Learn, json: bool) -> Result<()> {
    let evaluation = match learn.columns() {
        Some(columns) => {
            let table = table(learn, columns)?;
            let progress = Progress::counting("searching", "fits");
            if table.quantities.is_some() {
                let evaluation = learn.train().evaluate_regression(&table, || progress.step())?;
                drop(progress);
                return Ok(if json {
                    terminal::say_json(&evaluation)
                } else {
                    terminal::say(describe_errors(&evaluation))
                }?);
            }
            learn.train().evaluate_table(&table, || progress.step())?
        }
        None => {
            let (recordings, _progress) = recordings(learn)?;
            learn.train().evaluate_recordings(&recordings)?
        }
    };
    evaluation.warnings.iter().for_each(terminal::warn);
    Ok(if json { terminal::say_json(&evaluation) } else { terminal::say(describe(&evaluation)) }?)
}

pub fn predict(table: &Path, model: &Path, format: &Options) -> Result<()> {
    let predictions = Model::open(model)?.predict(table, format)?;
    let (rows, notes) = (predictions.rows.len(), predictions.notes.join("; "));
    terminal::note(format_args!("{}: {rows} rows; {notes}", table.display()));
    Ok(predictions.write_csv(std::io::stdout().lock())?)
}

pub fn convert(model: &Path, out: &Path, replace: Replace) -> Result<()> {
    let files = Model::open(model)?.to_libsvm()?;
    let (mut outputs, beside) =
        (Outputs::new([model], replace.force), out.with_added_extension("range"));
    let texts = [(out, Some(&files.model)), (&beside, files.ranges.as_ref())];
    let mut claimed = Vec::new();
    for (path, text) in texts.into_iter().filter_map(|(path, text)| Some((path, text?))) {
        claimed.push((path, text, outputs.claim(path, LibsvmFiles::KIND)?));
    }
    for (path, text, output) in claimed {
        LibsvmFiles::save(text, output)?;
        terminal::wrote(path);
    }
    let scale = files
        .ranges
        .as_ref()
        .map(|_| format!("scale the rows with `svm-scale -r {}`", beside.display()));
    let predict =
        format!("predict with `svm-predict{}`", if files.has_probabilities { " -b 1" } else { "" });
    Ok(terminal::say(
        Vec::from_iter(files.notes.into_iter().chain(scale).chain([predict])).join("\n"),
    )?)
}

fn table(learn: &Learn, columns: Columns) -> Result<LabelledTable> {
    ensure!(learn.files.len() == 1, "give one table with --target");
    let table = LabelledTable::open(&learn.files[0], columns, &learn.read.reading()?.format)?;
    terminal::note(&table);
    Ok(table)
}

fn recordings(learn: &Learn) -> Result<(Vec<LabelledRecording>, Progress)> {
    let mut all = LabelledRecording::open_all(&learn.files, &learn.read.reading()?)?;
    all.iter_mut().for_each(|one| super::batch::announce(&mut one.recording));
    let progress = Progress::watching(all.iter_mut().map(|one| &mut one.recording));
    Ok((all, progress))
}

fn describe(evaluation: &Evaluation) -> String {
    let Evaluation { method, accuracy, accuracy_interval: (low, high), confusion, .. } = evaluation;
    let percent = |share: &f64| format!("{:.1}%", 100.0 * share);
    let mut rows = vec![
        [&["true \\ predicted".to_owned()], confusion.classes(), &["recall".to_owned()]].concat(),
    ];
    for (class, counts) in confusion.classes().iter().zip(confusion.counts()) {
        let cells = [class.clone()].into_iter().chain(counts.iter().map(usize::to_string));
        rows.extend(
            evaluation.recall.get(class).map(|recall| cells.chain([percent(recall)]).collect()),
        );
    }
    let mut lines = vec![
        method.clone(),
        format!(
            "accuracy {} (95% interval {} to {})",
            percent(accuracy),
            percent(low),
            percent(high)
        ),
        format!("balanced accuracy {}", percent(&evaluation.balanced_accuracy)),
    ];
    if let Some(cordscan::Detection { defects, misses, false_calls, splits }) = evaluation.detection
    {
        lines.push(format!(
            "{defects} defects: {misses} missed, {false_calls} false calls, {splits} split findings"
        ));
    }
    lines.push(terminal::aligned(&rows));
    lines.join("\n")
}

fn describe_errors(evaluation: &RegressionEvaluation) -> String {
    let RegressionEvaluation { method, rmse, mean_absolute_error, largest_error, r_squared } =
        evaluation;
    // Three digits of the RMSE.
    let decimals = (2.0 - rmse.log10().floor()).clamp(0.0, 20.0) as usize;
    format!(
        "{method}\nRMSE {rmse:.decimals$}\nmean absolute error {mean_absolute_error:.decimals$}\nlargest error {largest_error:.decimals$}\nR² {r_squared:.3}"
    )
}

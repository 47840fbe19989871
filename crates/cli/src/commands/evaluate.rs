//! `cordscan evaluate`: the whole of training, repeated without each part that it is then tested on.

use anyhow::{Context, Result, ensure};
use cordscan_core::{Confusion, Folds, cross_validate};
use cordscan_inspect::{Score, inspect};
use serde_json::{Value, json};

use crate::args::Learn;
use crate::{input, output};

struct Evaluation {
    method: String,
    confusion: Confusion,
    interval: (f64, f64),
    /// For recordings: the defects, and the misses, false calls and splits.
    detection: Option<[usize; 4]>,
}

pub fn run(learn: &Learn, json: bool) -> Result<()> {
    let evaluation = match &learn.target {
        Some(target) => on_table(learn, target)?,
        None => on_recordings(learn)?,
    };
    if json {
        output::say_json(&evaluation.to_json())
    } else {
        output::say(evaluation.for_terminal())
    }
}

fn on_table(learn: &Learn, target: &str) -> Result<Evaluation> {
    let (_, data) = learn.table(target)?;
    let folds = Folds { k: data.rows_by_group().len().clamp(2, 5), repeats: 1, seed: learn.seed };
    let bar = output::progress("searching", Some(64 * folds.k as u64));
    let validation = cross_validate(&data, &folds, |train| learn.fit_table(train, &bar))?;
    for class in validation.too_small() {
        output::warn(format_args!(
            "warning: class {class} is too small to be validated; its rows count as wrong"
        ));
    }
    let grouping = learn
        .group
        .as_ref()
        .map_or("stratified".to_owned(), |column| format!("grouped by {column}"));
    Ok(Evaluation {
        method: format!(
            "{}-fold cross-validation, {grouping}, with any search inside each fold",
            folds.k
        ),
        confusion: validation.confusions()[0].clone(),
        interval: validation.accuracy_interval(),
        detection: None,
    })
}

fn on_recordings(learn: &Learn) -> Result<Evaluation> {
    let recordings = input::labelled(&learn.files, &learn.read)?;
    ensure!(
        recordings.len() >= 2,
        "give two or more recordings, so that each can be tested on a model of the others"
    );
    let (k, mut pairs, mut counts) = (recordings.len().min(5), Vec::new(), [0; 4]);
    for fold in 0..k {
        let in_fold = |inside: bool| {
            recordings
                .iter()
                .enumerate()
                .filter(move |(at, _)| (at % k == fold) == inside)
                .map(|(_, one)| one)
        };
        let model = learn.fit_recordings(&Vec::from_iter(in_fold(false)))?.model;
        for (input, labels) in in_fold(true) {
            let findings = inspect(input, Some(&model))
                .with_context(|| input.path.display().to_string())?
                .findings;
            let score = Score::of(&findings, labels);
            let mut rejected = 0;
            for (label, found) in labels.iter().zip(&score.matches) {
                let class = found.and_then(|at| findings[at].class.as_ref());
                rejected +=
                    usize::from(class.is_some() && label.class == cordscan_inspect::NOT_A_DEFECT);
                pairs.extend(label.is_defect().then(|| {
                    (label.class.clone(), class.map_or("(missed)", |class| class.name()).to_owned())
                }));
            }
            counts = [
                pairs.len(),
                counts[1] + score.missed(labels).count(),
                counts[2] + score.false_calls + rejected,
                counts[3] + score.splits,
            ];
        }
    }
    let confusion =
        Confusion::new(pairs.iter().map(|pair| &*pair.0), pairs.iter().map(|pair| &*pair.1))?;
    let method =
        format!("{k} folds of whole recordings; a missed or unknown defect counts as wrong");
    Ok(Evaluation {
        method,
        interval: confusion.accuracy_interval(),
        confusion,
        detection: Some(counts),
    })
}

impl Evaluation {
    fn to_json(&self) -> Value {
        let recall = self
            .confusion
            .classes()
            .iter()
            .zip(self.confusion.recall())
            .filter_map(|(class, recall)| Some((class.clone(), json!(recall?))));
        let mut json = json!({
            "method": self.method,
            "accuracy": self.confusion.accuracy(),
            "accuracy_interval": self.interval,
            "balanced_accuracy": self.confusion.balanced_accuracy(),
            "recall": recall.collect::<serde_json::Map<_, _>>(),
            "confusion": self.confusion,
        });
        for (name, count) in ["defects", "misses", "false_calls", "splits"]
            .into_iter()
            .zip(self.detection.into_iter().flatten())
        {
            json[name] = count.into();
        }
        json
    }

    fn for_terminal(&self) -> String {
        let (confusion, percent) = (&self.confusion, |share: f64| format!("{:.1}%", 100.0 * share));
        let mut rows = vec![
            [&["true \\ predicted".to_owned()], confusion.classes(), &["recall".to_owned()]]
                .concat(),
        ];
        for ((class, counts), recall) in
            confusion.classes().iter().zip(confusion.counts()).zip(confusion.recall())
        {
            rows.extend(recall.map(|recall| {
                [class.clone()]
                    .into_iter()
                    .chain(counts.iter().map(usize::to_string))
                    .chain([percent(recall)])
                    .collect()
            }));
        }
        let mut lines = vec![
            self.method.clone(),
            format!(
                "accuracy {} (95% interval {} to {})",
                percent(confusion.accuracy()),
                percent(self.interval.0),
                percent(self.interval.1)
            ),
            format!("balanced accuracy {}", percent(confusion.balanced_accuracy())),
        ];
        lines.extend(self.detection.map(|[defects, misses, false_calls, splits]| format!("{defects} defects: {misses} missed, {false_calls} false calls, {splits} split findings")));
        lines.push(output::aligned(&rows));
        lines.join("\n")
    }
}

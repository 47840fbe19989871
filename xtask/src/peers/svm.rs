//! The SVM against LIBSVM (in scikit-learn) and oneDAL (in scikit-learn-intelex).

use std::sync::Mutex;

use anyhow::{Context, Result};
use cordscan_core::{Classifier, Dataset, Scaling};
use cordscan_multiclass::{Kernel, Order, Params, Search, Strategy, svm};
use serde_json::json;

use super::race::{Lap, Race, Track, disagreement, relative_error, timed};
use crate::datasets::{self, USPS, shipped};

/// After a fit, the two sides' classes are compared on about this many rows.
const CHECKED_ROWS: usize = 2000;
/// The share of rows that may get another class. Ties of votes are broken differently.
const MOST_DISAGREEMENT: f64 = 0.005;
/// The candidates of a search that the peer is timed on.
const SAMPLED_CANDIDATES: usize = 40;

pub fn fit_and_predict(track: &mut Track) -> Result<()> {
    let mut sets = Vec::new();
    for name in ["satimage", "letter", "letter in two", "shuttle", "magic", "spambase"] {
        sets.push((name, shipped(name)?));
    }
    match track.data.as_ref().map(|folder| USPS.find(folder)).transpose()?.flatten() {
        Some(usps) => sets.push((USPS.name, usps)),
        None => eprintln!("{}", USPS.how_to_get()),
    }
    let mut logs = [0.0; 2];
    for (name, data) in &sets {
        let ratios = one_set(track, name, &share_standardised(track, data)?)?;
        logs.iter_mut().zip(ratios).for_each(|(log, ratio)| *log += ratio.ln());
    }
    let [fit, predict] = logs.map(|log| (log / sets.len() as f64).exp());
    let mean = format!("geometric mean of {}", sets.len());
    track.summarise(&format!("SVM fit, {mean}"), "the faster", fit)?;
    track.summarise(&format!("SVM prediction, {mean}"), "oneDAL", predict)
}

/// Standardises a set, and leaves it for the worker.
pub fn share_standardised(track: &Track, data: &Dataset) -> Result<Dataset> {
    let data = datasets::standardised(data)?;
    track.python.share("rows", data.features().values().iter().copied())?;
    track.python.share("labels", numbers(data.labels()))?;
    Ok(data)
}

fn numbers(classes: &[usize]) -> Vec<f64> {
    classes.iter().map(|&class| class as f64).collect()
}

/// The ratios for the fit and for predicting all rows.
fn one_set(track: &mut Track, name: &str, data: &Dataset) -> Result<[f64; 2]> {
    let (columns, every) = (data.features().columns(), data.rows().div_ceil(CHECKED_ROWS));
    let (c, gamma, megabytes) = (10.0, 1.0 / columns as f64, 2048);
    let kernel = Kernel::Rbf { gamma };
    let svm = svm::Params { c, kernel, cache_bytes: megabytes << 20, ..svm::Params::default() };
    let params = Params { svm, scaling: Scaling::None, ..Params::default() };
    let settings = json!({"C": c, "gamma": gamma, "tol": svm.tolerance, "cache_size": megabytes});
    let arguments = |peer| {
        (peer, json!({"peer": peer, "columns": columns, "every": every, "settings": settings}))
    };
    let race = Race {
        work: format!("SVM fit, {name}"),
        job: "svm_fit",
        peers: ["LIBSVM", "oneDAL"].map(arguments).into(),
        sampling: 1.0,
        difference: disagreement,
        tolerance: MOST_DISAGREEMENT,
    };
    let checked = data.features().select_rows(&Vec::from_iter((0..data.rows()).step_by(every)))?;
    let fit = track.run(&race, || {
        let (seconds, model) = timed(|| params.fit(data))?;
        Ok(Lap { seconds, answer: numbers(&model.predict_indices(&checked)?) })
    })?;

    let peers = vec![("oneDAL", json!({"peer": "oneDAL", "columns": columns}))];
    let race = Race { work: format!("SVM prediction, {name}"), job: "svm_predict", peers, ..race };
    let model = params.fit(data)?;
    let predict = track.run(&race, || {
        let (seconds, classes) = timed(|| model.predict_indices(data.features()))?;
        Ok(Lap { seconds, answer: numbers(&classes) })
    })?;
    Ok([fit.ratio, predict.ratio])
}

/// The belt paper's search on vowel. The peer scores an even sample of our candidates on our folds.
pub fn search(track: &mut Track) -> Result<()> {
    let vowel = shipped("vowel")?;
    let data = Dataset::from_matrix(vowel.features().clone(), vowel.label_names())?;
    let strategy = Strategy::Skewed(Order::Centres);
    let (search, params) =
        (Search::paper(), Params { strategy, scaling: Scaling::None, ..Params::default() });
    let splits: Vec<_> = search.folds.split(&data)?.iter().collect();
    for (fold, split) in splits.iter().enumerate() {
        let model = params.fit(&data.subset(&split.train)?)?;
        let order = model.order();
        let with_place = |&row: &usize| {
            let class = &data.classes()[data.labels()[row]];
            let place = order.iter().take_while(|&other| other != class).count();
            data.features().row(row).iter().copied().chain([place as f64])
        };
        track.python.share(&format!("train{fold}"), split.train.iter().flat_map(with_place))?;
        track.python.share(&format!("test{fold}"), split.test.iter().flat_map(with_place))?;
    }

    // The time, the number of candidates that could be trained, and the sample: γ, C and score.
    let ours = || -> Result<(f64, usize, Vec<[f64; 3]>)> {
        let tried = Mutex::new(Vec::new());
        let note = |candidate: &cordscan_multiclass::Candidate| {
            let scored = candidate.params.kernel.gamma().zip(candidate.score);
            let mut tried = tried.lock().expect("no thread panics");
            tried.extend(scored.map(|(gamma, score)| [gamma, candidate.params.c, score]));
        };
        let (seconds, _) = timed(|| search.fit_with_progress(&params, &data, note))?;
        let mut tried = tried.into_inner().ok().context("a thread panicked")?;
        tried.sort_by(|a, b| a.partial_cmp(b).expect("they are finite"));
        let middle = |part: usize| tried[(2 * part + 1) * tried.len() / (2 * SAMPLED_CANDIDATES)];
        Ok((seconds, tried.len(), (0..SAMPLED_CANDIDATES).map(middle).collect()))
    };
    let (_, tried, sample) = ours()?;
    let arguments = json!({
        "columns": data.features().columns() + 1,
        "folds": splits.len(),
        "candidates": Vec::from_iter(sample.iter().map(|[gamma, c, _]| [c, gamma])),
        "threads": rayon::current_num_threads(),
    });
    let race = Race {
        work: "the paper's search on vowel".into(),
        job: "search",
        peers: vec![("scikit-learn", arguments)],
        sampling: tried as f64 / sample.len() as f64,
        difference: relative_error,
        tolerance: MOST_DISAGREEMENT,
    };
    let lap = |(seconds, _, sample): (f64, usize, Vec<[f64; 3]>)| Lap {
        seconds,
        answer: sample.iter().map(|[.., score]| *score).collect(),
    };
    track.run(&race, || ours().map(lap)).map(drop)
}

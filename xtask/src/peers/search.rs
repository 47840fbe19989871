//! Searches for C and γ, against scikit-learn's.

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use cordscan_core::{Dataset, Folds, Scaling};
use cordscan_multiclass::{Order, Params, Search, Strategy, svm};
use cordscan_signal::median_of;
use serde_json::json;

use super::python::built_command;
use super::race::{
    Lap, Race, Track, disagreement, geometric_mean, relative_error, repeated, timed,
};
use super::svm::{MOST_DISAGREEMENT, numbers};
use crate::datasets::shipped;

/// The candidates of a search that the peer is timed on.
const SAMPLED_CANDIDATES: usize = 40;
const HEADING: &str = "set | `cordscan train` (s) | ratio | our accuracy | the grid's";

/// Each set, and the splits of it that are tried: each holds out a fifth of the rows.
const SETS: [(&str, usize); 10] = [
    ("zoo", 15),
    ("iris", 15),
    ("wine", 15),
    ("glass", 15),
    ("heart", 15),
    ("vowel", 10),
    ("wdbc", 10),
    ("diabetes", 5),
    ("spambase", 1),
    ("satimage", 1),
];

/// The command's default training, from its start to its saved model, against a search of a 5 × 5 grid.
pub fn train(track: &mut Track) -> Result<()> {
    let (cordscan, folder) = (built_command()?, track.python.path(""));
    let run = |line: &str| -> Result<String> {
        let output = Command::new(&cordscan).args(line.split(' ')).current_dir(&folder).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    };
    let train = || timed(|| run("train train.csv --target class --out model")).map(|it| it.0);
    let mut all = Vec::new();
    for (name, count) in SETS {
        let data = shipped(name)?;
        let data = Dataset::from_matrix(data.features().clone(), data.labels())?;
        let mut laps = Vec::new();
        for split in (Folds { repeats: 3, ..Folds::default() }).split(&data)?.iter().take(count) {
            let (known, unseen) = (data.subset(&split.train)?, data.subset(&split.test)?);
            let classes = |rows: &[usize]| {
                numbers(&Vec::from_iter(rows.iter().map(|&row| data.labels()[row])))
            };
            write_table(&known, &folder.join("train.csv"))?;
            write_table(&unseen, &folder.join("test.csv"))?;
            track.python.share("rows", known.features().values().iter().copied())?;
            track.python.share("tests", unseen.features().values().iter().copied())?;
            track.python.share("labels", classes(&split.train))?;

            let arguments = json!({"columns": data.features().columns(), "threads": rayon::current_num_threads()});
            let (seconds, theirs) = (train()?, track.python.call("grid_search", &arguments)?);
            let printed = run("predict test.csv --model model")?;
            let ours = printed
                .lines()
                .skip(1)
                .map(|line| line.split(',').next().unwrap_or_default().parse());
            let right = |named: &[f64]| 100.0 * (1.0 - disagreement(named, &classes(&split.test)));
            laps.push([
                seconds,
                theirs.seconds,
                right(&ours.collect::<Result<Vec<_>, _>>()?),
                right(&theirs.answer),
            ]);
        }
        let [seconds, peer] = [0, 1].map(|at| median_of(laps.iter().map(|lap| lap[at])));
        let [ours, theirs] =
            [2, 3].map(|at| laps.iter().map(|lap| lap[at]).sum::<f64>() / count as f64);
        track.row(
            HEADING,
            &format!("{name} | {seconds:.3} | {:.0} | {ours:.1} | {theirs:.1}", peer / seconds),
        )?;
        all.push([peer / seconds, ours, theirs]);
    }
    let [ours, theirs] =
        [1, 2].map(|at| all.iter().map(|set| set[at]).sum::<f64>() / all.len() as f64);
    let ratio = geometric_mean(all.iter().map(|set| set[0]));
    track.row(
        HEADING,
        &format!("**mean of {}** | | **{ratio:.0}** | **{ours:.1}** | **{theirs:.1}**", all.len()),
    )?;

    let (letter, svm) = (shipped("letter")?, svm::Params { c: 10.0, ..Default::default() });
    write_table(&letter, &folder.join("train.csv"))?;
    let (seconds, (plain, _)) =
        (train()?, repeated(1.0, || Params { svm, ..Params::default() }.fit(&letter))?);
    track.row(
        HEADING,
        &format!("letter, as long as {:.0} plain fits | {seconds:.3} | | |", seconds / plain),
    )
}

fn write_table(data: &Dataset, path: &Path) -> Result<()> {
    let line = |(row, class): (&[f64], &str)| {
        String::from_iter(row.iter().map(|value| format!("{value},"))) + class + "\n"
    };
    let lines = String::from_iter(data.features().iter().zip(data.label_names()).map(line));
    Ok(std::fs::write(path, format!("{},class\n{lines}", data.feature_names().join(",")))?)
}

/// The belt paper's search on vowel. The peer scores an even sample of our candidates on our folds.
pub fn paper(track: &mut Track) -> Result<()> {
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

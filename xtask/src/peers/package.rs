//! Our Python package at work that the SVM's tables don't cover. Both sides run in the worker.

use anyhow::Result;
use serde_json::{Value, json};

use super::python::built_command;
use super::race::{Race, Track, disagreement, relative_error};
use super::svm::MOST_DISAGREEMENT;

/// One row in a fold of iris or wine is this share of a mean score.
const ONE_ROW: f64 = 0.007;

pub fn run(track: &mut Track) -> Result<()> {
    let mut race = |work: String,
                    job,
                    peer,
                    mut arguments: Value,
                    difference: fn(&[f64], &[f64]) -> f64,
                    tolerance| {
        arguments["peer"] = json!(peer);
        let peers = vec![(peer, arguments)];
        track.run_in_python(&Race { work, job, peers, sampling: 1.0, difference, tolerance })
    };
    for (set, scaled) in [("iris", false), ("wine", false), ("wine", true)] {
        let work =
            format!("`GridSearchCV` on {set}{}", if scaled { ", in a pipeline" } else { "" });
        race(
            work,
            "search_small",
            "LIBSVM",
            json!({"name": set, "scaled": scaled}),
            relative_error,
            ONE_ROW,
        )?;
    }
    race(
        "linear fit on wine, unscaled".into(),
        "fit_unscaled",
        "LIBSVM",
        json!({}),
        disagreement,
        MOST_DISAGREEMENT,
    )?;
    for rows in [500, 8000] {
        let work = format!("fit on a precomputed kernel, {rows} rows");
        race(
            work,
            "fit_precomputed",
            "LIBSVM",
            json!({"rows": rows}),
            disagreement,
            MOST_DISAGREEMENT,
        )?;
    }
    for (signals, length) in [(1, 1024), (512, 16_384), (8, 1 << 20)] {
        let work = format!("wavelet packets, {signals} × {length}");
        race(
            work,
            "packets_of_arrays",
            "PyWavelets",
            json!({"signals": signals, "length": length}),
            relative_error,
            1e-10,
        )?;
    }
    let command = built_command()?;
    for metres in [20, 1000] {
        let (work, arguments) = (
            format!("`inspect` on an array, {metres} m of simulated belt"),
            json!({"command": command, "metres": metres}),
        );
        race(work, "inspect_array", "the command, on its NPY", arguments, disagreement, 0.0)?;
    }
    Ok(())
}

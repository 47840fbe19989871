//! The ELM against NumPy with OpenBLAS, and hpelm. All have the same nodes.

use anyhow::Result;
use cordscan_core::Scaling;
use cordscan_elm::{Params, Size, Solver};
use serde_json::json;

use super::race::{Lap, Race, Track, relative_error, timed};
use super::svm::share_standardised;
use crate::datasets::shipped;

pub fn fit(track: &mut Track) -> Result<()> {
    let data = share_standardised(track, &shipped("letter")?)?;
    let (ridge, every, columns) = (0.01, 100, data.features().columns());
    let (size, solver) = (Size::Fixed(1000), Solver::Ridge(ridge));
    let params = Params { size, solver, scaling: Scaling::None, ..Params::default() };
    let model = params.fit(&data)?;
    let nodes = model.network().node_parameters();
    track.python.share("nodes", nodes.flat_map(|(a, b)| a.iter().copied().chain([b])))?;

    let arguments =
        |peer| (peer, json!({"peer": peer, "columns": columns, "ridge": ridge, "every": every}));
    let race = Race {
        work: "ELM fit, letter, 1,000 nodes".into(),
        job: "elm",
        peers: ["NumPy", "hpelm"].map(arguments).into(),
        sampling: 1.0,
        difference: relative_error,
        tolerance: 1e-6,
    };
    let checked = data.features().select_rows(&Vec::from_iter((0..data.rows()).step_by(every)))?;
    track.run(&race, || {
        let (seconds, model) = timed(|| params.fit(&data))?;
        Ok(Lap { seconds, answer: model.network().predict_batch(&checked)?.values().to_vec() })
    })?;
    Ok(())
}

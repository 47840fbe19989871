//! Wavelet packets, denoising, RLS and features. Each row is a signal.

use cordscan_core::{Error, checkpoint};
use cordscan_signal::features::{self as of, Pulse, TimeFeatures};
use cordscan_signal::{self as signal, Denoiser, Rls, RlsParams, WaveletPacket};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;
use serde::Deserialize;

use crate::errors::Result;
use crate::job::Job;
use crate::rows::{Rows, Values, matrix};

/// The multiplications of an RLS filter between checkpoints.
const UNWATCHED: usize = 1 << 24;

/// A transform with its wavelet by name.
#[derive(Deserialize)]
struct Transform(String, signal::Boundary, u32);

fn transform(settings: &str) -> Result<WaveletPacket> {
    let Transform(wavelet, boundary, level) = serde_json::from_str(settings)?;
    Ok(WaveletPacket { wavelet: wavelet.parse()?, boundary, level })
}

/// Joins what `work` makes of each of one or more rows, which is as long for all.
fn joined(rows: usize, work: impl Fn(usize) -> Result<Vec<f64>> + Sync) -> Result<Vec<f64>> {
    let first = work(0)?;
    if rows == 1 {
        return Ok(first);
    }
    let mut all = vec![0.0; rows * first.len()];
    let (head, tail) = all.split_at_mut(first.len());
    head.copy_from_slice(&first);
    tail.par_chunks_mut(first.len()).enumerate().try_for_each(|(row, out)| {
        checkpoint(0);
        work(row + 1).map(|own| out.copy_from_slice(&own))
    })?;
    Ok(all)
}

fn each<'py>(
    py: Python<'py>,
    signals: Rows,
    job: &Job,
    work: impl Fn(&[f64]) -> Result<Vec<f64>> + Sync,
) -> Values<'py> {
    let signals = signals.view()?;
    let rows = signals.shape().0;
    matrix(py, rows, job.run(py, || joined(rows, |row| work(&signals.values(row..row + 1)?)))?)
}

/// Each signal's bands, one after another.
#[pyfunction]
pub fn decompose<'py>(py: Python<'py>, signals: Rows, settings: &str, job: Job) -> Values<'py> {
    let transform = transform(settings)?;
    each(py, signals, &job, |signal| {
        Ok(Vec::from_iter(transform.decompose(signal)?.iter()).concat())
    })
}

#[pyfunction]
pub fn reconstruct<'py>(
    py: Python<'py>,
    bands: Rows,
    samples: usize,
    settings: &str,
    job: Job,
) -> Values<'py> {
    let transform = transform(settings)?;
    each(py, bands, &job, |values| {
        // A signal has no more samples than coefficients.
        let mut bands = transform.silence(samples.min(values.len() + 1))?;
        let length = bands.iter().next().map_or(0, <[f64]>::len);
        Error::check_length("coefficients in a band", length, values.len() >> transform.level)?;
        bands
            .iter_mut()
            .zip(values.chunks_exact(length))
            .for_each(|(band, given)| band.copy_from_slice(given));
        Ok(bands.reconstruct())
    })
}

#[derive(Deserialize)]
enum Method {
    Drop,
    Threshold(signal::Shrinkage, f64),
    Rls(RlsParams),
}

#[pyfunction]
pub fn denoise<'py>(
    py: Python<'py>,
    signals: Rows,
    settings: &str,
    method: &str,
    job: Job,
) -> Values<'py> {
    let (transform, signals) = (transform(settings)?, signals.view()?);
    let denoiser = match serde_json::from_str(method)? {
        Method::Drop => Denoiser::DropHighBands(transform),
        Method::Threshold(shrinkage, deviations) => {
            Denoiser::Threshold { transform, shrinkage, deviations }
        }
        Method::Rls(params) => Denoiser::Rls(transform, params),
    };
    // One signal has no checkpoint. The copy is where the result goes.
    let mut values = job.run(py, || Ok(signals.values(0..signals.shape().0)?.into_owned()))?;
    let (rows, samples) = signals.shape();
    let clean = move || {
        values.par_chunks_mut(samples.max(1)).try_for_each(|signal| {
            checkpoint(0);
            denoiser.apply(signal).map(|clean| signal.copy_from_slice(&clean))
        })?;
        Ok(values)
    };
    matrix(py, rows, job.run_apart(py, clean)?)
}

type Vector<'py> = Bound<'py, PyArray1<f64>>;

/// What is left of `desired`, and the last weights.
#[pyfunction]
pub fn rls<'py>(
    py: Python<'py>,
    desired: PyReadonlyArray1<f64>,
    reference: PyReadonlyArray1<f64>,
    settings: &str,
    job: Job,
) -> Result<(Vector<'py>, Vector<'py>)> {
    let (params, desired, reference): (RlsParams, _, _) =
        (serde_json::from_str(settings)?, desired.as_slice()?, reference.as_slice()?);
    Error::check_length("reference samples", desired.len(), reference.len())?;
    let (mut filter, mut errors) = (Rls::new(params)?, Vec::with_capacity(desired.len()));
    let step = UNWATCHED / params.taps.max(16).pow(2);
    job.run(py, || {
        desired.chunks(step).zip(reference.chunks(step)).try_for_each(|(desired, reference)| {
            checkpoint(0);
            errors.extend(filter.cancel(desired, reference)?);
            Ok(())
        })
    })?;
    Ok((errors.into_pyarray(py), filter.weights().to_vec().into_pyarray(py)))
}

pub fn feature_names() -> Vec<&'static str> {
    [&TimeFeatures::NAMES[..], &["peak", "area"]].concat()
}

#[pyfunction]
pub fn features<'py>(
    py: Python<'py>,
    signals: Rows,
    spacing: f64,
    normalise: bool,
    job: Job,
) -> Values<'py> {
    let in_time = if normalise { TimeFeatures::normalised } else { TimeFeatures::of };
    each(py, signals, &job, |signal| {
        let Pulse { peak, area, .. } = Pulse::of(signal, spacing)?;
        Ok([&in_time(signal, spacing)?.values()[..], &[peak, area]].concat())
    })
}

#[pyfunction]
pub fn band_energies<'py>(py: Python<'py>, signals: Rows, level: u32, job: Job) -> Values<'py> {
    each(py, signals, &job, |signal| Ok(of::band_energies(signal, level)?))
}

#[pyfunction]
pub fn noise_level<'py>(py: Python<'py>, signals: Rows, job: Job) -> Values<'py> {
    each(py, signals, &job, |signal| {
        cordscan_core::Matrix::borrowing(signal.len(), signal)?;
        Ok(vec![signal::noise_level(signal)])
    })
}

//! Training, in two parts: what C and γ don't change is prepared once, then solved for any of them.

use std::cmp::Reverse;

use cordscan_core::{Dataset, Scaler};
use cordscan_svm::{DecisionFunctions, Gram, Kernel, Member, Problem, Samples, Solution};
use rayon::prelude::*;

use crate::scheme::{Dichotomy, Scheme};
use crate::{Error, Model, Params, Strategy, order, svm, weights};

impl Params {
    /// Trains the machines, on rayon's threads.
    pub fn fit(&self, data: &Dataset) -> Result<Model, Error> {
        self.svm.check()?;
        Training::new(self, data)?.fit(&self.svm)
    }
}

/// Training rows, scaled, weighted and dealt out to the machines.
pub(crate) struct Training {
    scaler: Scaler,
    scaled: Dataset,
    scheme: Scheme,
    order: Vec<usize>,
    machines: Vec<Vec<Member>>,
    gram: Option<Gram>,
}

/// A solution at another C or γ, and its weight in a mean of such.
pub(crate) struct Start<'a> {
    pub share: f64,
    pub c: f64,
    /// Machine after machine.
    pub coefficients: &'a [f64],
}

impl Training {
    pub fn new(params: &Params, data: &Dataset) -> Result<Self, Error> {
        data.check_trainable()?;
        let scaler = params.scaling.fit(data.features())?;
        let scaled = data.with_features(scaler.transform(data.features())?)?;
        let by_label = || (0..data.classes().len()).collect();
        let (scheme, order) = match &params.strategy {
            Strategy::OneVsOne => (Scheme::OneVsOne, by_label()),
            Strategy::OneVsRest => (Scheme::OneVsRest, by_label()),
            Strategy::Skewed(order) => (Scheme::Skewed, order.arrange(&scaled)?),
            Strategy::BalancedTree => (Scheme::BalancedTree, order::clustered(&scaled)?),
        };

        // With the classes in order, a machine's rows are neighbours in a shared matrix.
        let rows_by_class = scaled.rows_by_class();
        let sorted: Vec<usize> =
            order.iter().flat_map(|&class| &rows_by_class[class]).copied().collect();
        let scaled = scaled.subset(&sorted)?;

        let weights = weights::of(&scaled, params.class_weights, params.memberships)?;
        let rows_by_class = scaled.rows_by_class();
        let members = |dichotomy: &Dichotomy| {
            let mut members = Vec::new();
            for place in &dichotomy.among {
                let positive = dichotomy.positive.contains(place);
                let rows = rows_by_class[order[*place]].iter();
                members.extend(rows.map(|&row| Member { row, positive, weight: weights[row] }));
            }
            members
        };
        let machines = scheme.dichotomies(order.len()).iter().map(members).collect();
        Ok(Self { scaler, scaled, scheme, order, machines, gram: None })
    }

    /// Computes all distances or products once, for the many fits of a search.
    pub fn share_pairs(&mut self, kernel: Kernel) -> Result<(), Error> {
        self.gram = Some(Gram::new(kernel, self.scaled.features())?);
        Ok(())
    }

    pub fn natural_gamma(&self) -> f64 {
        Kernel::natural_gamma(self.scaled.features())
    }

    /// The coefficients of all machines together.
    pub fn coefficients(&self) -> usize {
        self.machines.iter().map(Vec::len).sum()
    }

    pub fn fit(&self, params: &svm::Params) -> Result<Model, Error> {
        self.model(&self.solve(params, &[])?, params.tolerance)
    }

    /// Solves each machine; from the weighted mean of some starts, if there are any.
    pub fn solve(&self, params: &svm::Params, from: &[Start]) -> Result<Vec<Solution>, Error> {
        let features = self.scaled.features();
        let at_once = rayon::current_num_threads().min(self.machines.len());
        let params = svm::Params {
            kernel: params.kernel.resolve(features),
            cache_bytes: params.cache_bytes / at_once,
            ..*params
        };
        let samples = self.gram.as_ref().map_or(Samples::Features(features), Samples::Precomputed);

        // The largest go first, so that no thread is left alone with one at the end. The bridge
        // gives a thread one machine at a time, which keeps the caches inside their budget.
        let firsts = self
            .machines
            .iter()
            .scan(0, |next, it| Some(std::mem::replace(next, *next + it.len())));
        let mut queue: Vec<_> = firsts.zip(&self.machines).collect();
        queue.sort_by_key(|(_, members)| Reverse(members.len()));
        let mut solved: Vec<_> = (queue.into_iter().par_bridge())
            .map(|(first, members)| {
                let start = blend(from, first, members, params.c);
                (first, params.solve(&Problem { samples, members, start: start.as_deref() }))
            })
            .collect();
        solved.sort_by_key(|(first, _)| *first);
        Ok(solved.into_iter().map(|(_, solution)| solution).collect::<Result<_, _>>()?)
    }

    pub fn model(&self, solutions: &[Solution], tolerance: f64) -> Result<Model, Error> {
        let machines = self.machines.iter().map(Vec::as_slice).zip(solutions);
        Ok(Model {
            classes: self.scaled.classes().to_vec(),
            scaler: self.scaler.clone(),
            scheme: self.scheme,
            order: self.order.clone(),
            functions: DecisionFunctions::new(self.scaled.features(), machines, tolerance)?,
            outcomes: solutions.iter().map(|solution| solution.outcome).collect(),
        })
    }
}

/// A machine's start at `c`, if there is any. Its coefficients begin at `first`.
fn blend(from: &[Start], first: usize, members: &[Member], c: f64) -> Option<Vec<f64>> {
    let mut blend: Option<(Vec<f64>, f64)> = None;
    for start in from {
        // Coefficients at their bound mostly stay there when C changes.
        let betas = start.coefficients[first..].iter().zip(members).map(|(&beta, member)| {
            if beta.abs() == start.c * member.weight {
                (c * member.weight).copysign(beta)
            } else {
                beta
            }
        });
        match &mut blend {
            None => blend = Some((betas.collect(), start.share)),
            Some((means, total)) => {
                *total += start.share;
                let share = start.share / *total;
                means
                    .iter_mut()
                    .zip(betas)
                    .for_each(|(mean, beta)| *mean += share * (beta - *mean));
            }
        }
    }
    blend.map(|(means, _)| means)
}

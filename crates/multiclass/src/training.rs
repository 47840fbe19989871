//! Training, in two parts: what C and γ don't change is prepared once, then solved for any of them.

use cordscan_core::{Dataset, OwnedFeatures, Scaler};
use cordscan_svm::{DecisionFunctions, Gram, Kernel, Member, Problem, Samples, Solution};

use crate::probability::{self, folds_of};
use crate::scaled::{Classes, Scaled};
use crate::scheme::{Dichotomy, Scheme};
use crate::{Error, Model, Params, Strategy, machines, order, svm, weights};

impl Params {
    /// Trains the machines, on rayon's threads. The rows may be sparse.
    pub fn fit(&self, data: &Dataset<impl OwnedFeatures>) -> Result<Model, Error> {
        self.svm.check()?;
        Training::new(self, data)?.fit(&self.svm, self.probabilities.then(|| folds_of(data, 0)))
    }
}

/// Training rows, scaled, weighted and dealt out to the machines.
pub(crate) struct Training<'a> {
    scaler: Scaler,
    scaled: Scaled<'a>,
    classes: Vec<String>,
    scheme: Scheme,
    order: Vec<usize>,
    machines: Vec<Vec<Member>>,
    /// The rows, class after class in that order.
    sorted: Vec<usize>,
    gram: Option<Gram<'static>>,
}

/// A solution at another C or γ, and its weight in a mean of such.
pub(crate) struct Start<'a> {
    pub share: f64,
    pub c: f64,
    /// Machine after machine.
    pub coefficients: &'a [f64],
}

impl<'a> Training<'a> {
    pub fn new(params: &Params, data: &'a Dataset<impl OwnedFeatures>) -> Result<Self, Error> {
        data.check_trainable()?;
        let scaler = params.scaling.fit(data.features())?;
        let (scaled, rows_by_class) =
            (Scaled::new(&scaler, data.features())?, data.rows_by_class());
        let classes = Classes { features: scaled.get(), rows: &rows_by_class };
        let by_label = || (0..data.classes().len()).collect();
        let (scheme, order) = match &params.strategy {
            Strategy::OneVsOne => (Scheme::OneVsOne, by_label()),
            Strategy::OneVsRest => (Scheme::OneVsRest, by_label()),
            Strategy::Skewed(order) => (Scheme::Skewed, order.arrange(classes, data.classes())?),
            Strategy::BalancedTree => (Scheme::BalancedTree, order::clustered(classes)),
        };

        let weights = weights::of(classes, params.class_weights, params.memberships)?;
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
        let sorted = order.iter().flat_map(|&class| &rows_by_class[class]).copied().collect();
        Ok(Self {
            scaler,
            scaled,
            classes: data.classes().to_vec(),
            scheme,
            order,
            machines,
            sorted,
            gram: None,
        })
    }

    /// The same with rows of its own, for the many fits of a search. Given a kernel, it computes all
    /// distances or products once. With the classes in order, a machine's rows are neighbours among those.
    pub fn for_search(self, share: Option<Kernel>) -> Result<Training<'static>, Error> {
        let Self { scaler, scaled, classes, scheme, order, mut machines, sorted, .. } = self;
        let (features, mut place_of) = (scaled.get().pick(&sorted)?, vec![0; sorted.len()]);
        sorted.iter().enumerate().for_each(|(place, &row)| place_of[row] = place);
        machines.iter_mut().flatten().for_each(|member| member.row = place_of[member.row]);
        let share = share.filter(|kernel| !matches!(kernel, Kernel::Wavelet { .. }));
        let gram = share.map(|kernel| Gram::new(kernel, &features)).transpose()?;
        let (scaled, sorted) = (Scaled::Copied(features), (0..sorted.len()).collect());
        Ok(Training { scaler, scaled, classes, scheme, order, machines, sorted, gram })
    }

    pub fn natural_gamma(&self) -> f64 {
        Kernel::natural_gamma(self.scaled.get())
    }

    /// The coefficients of all machines together.
    pub fn coefficients(&self) -> usize {
        self.machines.iter().map(Vec::len).sum()
    }

    /// Given each row's fold, it learns probabilities too.
    pub fn fit(&self, params: &svm::Params, folds: Option<Vec<usize>>) -> Result<Model, Error> {
        let solutions = self.solve(params, &[])?;
        let model = self.model(&solutions, params.tolerance)?;
        let Some(folds) = folds else { return Ok(model) };
        let sigmoids = self.each_machine(params, |params, number, problem| {
            probability::calibrate(params, &problem, &solutions[number], &folds)
        })?;
        Ok(model.with_sigmoids(sigmoids)?)
    }

    /// Solves each machine; from the weighted mean of some starts, if there are any.
    pub fn solve(&self, params: &svm::Params, from: &[Start]) -> Result<Vec<Solution>, Error> {
        let firsts = self
            .machines
            .iter()
            .scan(0, |next, it| Some(std::mem::replace(next, *next + it.len())));
        let firsts = Vec::from_iter(firsts);
        self.each_machine(params, |params, number, problem| {
            let start = blend(from, firsts[number], problem.members, params.c);
            params.solve(&Problem { start: start.as_deref(), ..problem })
        })
    }

    /// Does `work` with each machine's settings, number and problem.
    fn each_machine<R: Send>(
        &self,
        params: &svm::Params,
        work: impl Fn(&svm::Params, usize, Problem) -> Result<R, svm::Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let features = self.scaled.get();
        let params = svm::Params { kernel: params.kernel.resolve(features), ..*params };
        let samples = self.gram.as_ref().map_or(Samples::Features(features), Samples::Precomputed);
        machines::each(&self.machines, samples, &params, work)
    }

    pub fn model(&self, solutions: &[Solution], tolerance: f64) -> Result<Model, Error> {
        let machines = self.machines.iter().map(Vec::as_slice).zip(solutions);
        Ok(Model {
            classes: self.classes.clone(),
            scaler: self.scaler.clone(),
            scheme: self.scheme,
            order: self.order.clone(),
            functions: DecisionFunctions::new(self.scaled.get(), machines, tolerance)?,
            outcomes: solutions.iter().map(|solution| solution.outcome).collect(),
            sigmoids: Vec::new(),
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

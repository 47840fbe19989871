//! The hidden layer: drawing its nodes and computing their outputs.

use cordscan_core::{Error, Matrix, Row, checkpoint, squared_distance};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::Node;

/// The nodes that one task computes.
const NODES_PER_TASK: usize = 64;

/// Hidden nodes of one kind.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hidden {
    pub node: Node,
    inputs: usize,
    /// Each node's a, node after node.
    vectors: Vec<f64>,
    /// Each node's b.
    scalars: Vec<f64>,
}

impl Hidden {
    /// From each node's a and b.
    pub fn new<'a>(
        node: Node,
        inputs: usize,
        nodes: impl IntoIterator<Item = (&'a [f64], f64)>,
    ) -> Result<Self, Error> {
        let mut layer = Self { node, inputs, vectors: Vec::new(), scalars: Vec::new() };
        for (a, b) in nodes {
            Error::check_length("features", inputs, a.len())?;
            layer.vectors.extend(a);
            layer.scalars.push(b);
        }
        Ok(layer)
    }

    pub fn len(&self) -> usize {
        self.scalars.len()
    }

    pub fn is_sound_for(&self, inputs: usize) -> bool {
        self.inputs == inputs && Some(self.vectors.len()) == self.len().checked_mul(inputs)
    }

    /// Each node's a and b.
    pub fn nodes(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.vectors.chunks_exact(self.inputs.max(1)).zip(self.scalars.iter().copied())
    }

    /// A layer of some of its nodes.
    pub fn pick(&self, nodes: impl IntoIterator<Item = usize>) -> Self {
        let mut layer = Self { vectors: Vec::new(), scalars: Vec::new(), ..*self };
        for node in nodes {
            layer.vectors.extend(&self.vectors[node * self.inputs..][..self.inputs]);
            layer.scalars.push(self.scalars[node]);
        }
        layer
    }

    /// The same nodes, each parameter moved by its entry of `by`, from −1 to 1: each node's a, then each b.
    /// At 1, a parameter moves by about its own size.
    pub fn moved(&self, by: &[f64], spread: f64) -> Self {
        let (mut layer, radial) = (self.clone(), matches!(self.node, Node::Rbf(_)));
        let (for_vectors, for_scalars) = by.split_at(self.vectors.len());
        for (a, by) in layer.vectors.chunks_mut(self.inputs).zip(for_vectors.chunks(self.inputs)) {
            let size = if radial { spread } else { Row::Dense(a).squared_norm().sqrt() };
            a.iter_mut().zip(by).for_each(|(a, by)| *a += by * size / (self.inputs as f64).sqrt());
        }
        for (b, by) in layer.scalars.iter_mut().zip(for_scalars) {
            *b = if radial { *b * by.exp2() } else { *b + by };
        }
        layer
    }

    pub fn append(&mut self, other: Self) {
        self.vectors.extend(other.vectors);
        self.scalars.extend(other.scalars);
    }

    /// H for samples given row after row: a row for each sample and a column for each node.
    /// Each row is multiplied by its weight, if there are any.
    pub fn outputs(&self, samples: &[f64], weights: &[f64]) -> Mat<f64> {
        let mut outputs = Mat::zeros(samples.len() / self.inputs, self.len());
        let mut parts = Vec::new();
        let mut rest = outputs.as_mut();
        while rest.ncols() > 0 {
            let width = rest.ncols().min(NODES_PER_TASK);
            let (part, after) = rest.split_at_col_mut(width);
            parts.push(part);
            rest = after;
        }
        let tasks = parts.into_par_iter().enumerate();
        tasks.for_each(|(task, part)| self.fill(samples, weights, task * NODES_PER_TASK, part));
        outputs
    }

    fn fill(&self, samples: &[f64], weights: &[f64], first: usize, mut out: MatMut<f64>) {
        checkpoint(0);
        let vectors = &self.vectors[first * self.inputs..][..out.ncols() * self.inputs];
        let radial = matches!(self.node, Node::Rbf(_));
        if !radial {
            let x = MatRef::from_row_major_slice(samples, out.nrows(), self.inputs);
            let a = MatRef::from_column_major_slice(vectors, self.inputs, out.ncols());
            matmul(&mut out, Accum::Replace, x, a, 1.0, Par::Seq);
        }
        let nodes = vectors.chunks_exact(self.inputs).zip(&self.scalars[first..]);
        for (column, (a, b)) in out.col_iter_mut().zip(nodes) {
            let column = column.try_as_col_major_mut().expect("a Mat is column-major");
            let column = column.as_slice_mut();
            if radial {
                let arguments = column.iter_mut().zip(samples.chunks_exact(self.inputs));
                arguments.for_each(|(z, x)| *z = b * squared_distance(x, a));
            } else {
                column.iter_mut().for_each(|z| *z += b);
            }
            self.node.activate(column);
            column.iter_mut().zip(weights).for_each(|(h, weight)| *h *= weight);
        }
    }
}

/// An endless, seeded stream of nodes that suit some training rows.
pub(crate) struct NodeStream {
    node: Node,
    centre: Vec<f64>,
    /// The root mean square distance of the rows from their centre.
    radius: f64,
    pub seed: u64,
    rng: ChaCha8Rng,
}

impl NodeStream {
    pub fn new(node: Node, rows: &Matrix, seed: u64) -> Self {
        let radius = Some(rows.total_variance().sqrt()).filter(|&radius| radius > 0.0);
        let rng = ChaCha8Rng::seed_from_u64(seed);
        Self { node, centre: rows.centre(), radius: radius.unwrap_or(1.0), seed, rng }
    }

    /// The same stream, from its start.
    pub fn restarted(&self) -> Self {
        Self { centre: self.centre.clone(), rng: ChaCha8Rng::seed_from_u64(self.seed), ..*self }
    }

    pub fn draw(&mut self, count: usize) -> Hidden {
        let inputs = self.centre.len();
        let mut layer =
            Hidden { node: self.node, inputs, vectors: Vec::new(), scalars: Vec::new() };
        for _ in 0..count {
            let (a, b) = self.draw_one();
            layer.vectors.extend(a);
            layer.scalars.push(b);
        }
        layer
    }

    fn draw_one(&mut self) -> (Vec<f64>, f64) {
        let inputs = self.centre.len() as f64;
        // About how much the node's argument varies over the rows. In few dimensions, nodes lie
        // close enough together to resolve finer detail.
        let (least, most) = (0.5_f64, 2.0 + 12.0 / inputs);
        let sharpness = least * (most / least).powf(self.rng.random());
        let mut unit_variance = || self.rng.random_range(-1.0..1.0) * 3_f64.sqrt();
        if let Node::Rbf(_) = self.node {
            let spread = self.radius / inputs.sqrt();
            let centre = self.centre.iter().map(|mean| mean + spread * unit_variance());
            (centre.collect(), (sharpness / self.radius).powi(2) / 8.0)
        } else {
            let scale = sharpness / self.radius;
            let a: Vec<f64> = self.centre.iter().map(|_| scale * unit_variance()).collect();
            let at_centre: f64 = a.iter().zip(&self.centre).map(|(a, mean)| a * mean).sum();
            (a, sharpness * unit_variance() - at_centre)
        }
    }
}

//! One sample, dense or sparse.

use crate::squared_distance;

/// One sample's features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Row<'a> {
    /// A value for each column.
    Dense(&'a [f64]),
    /// Ascending columns, and their values. The others are 0.
    Sparse(&'a [u32], &'a [f64]),
}

impl<'a> Row<'a> {
    /// The values that are stored.
    pub fn values(self) -> &'a [f64] {
        let (Self::Dense(values) | Self::Sparse(_, values)) = self;
        values
    }

    /// The column and value of each that isn't 0.
    pub fn entries(self) -> impl Iterator<Item = (usize, f64)> + Clone {
        let column = move |at: usize| match self {
            Self::Dense(_) => at,
            Self::Sparse(indices, _) => indices[at] as usize,
        };
        let stored = self.values().iter().enumerate().filter(|(_, value)| **value != 0.0);
        stored.map(move |(at, &value)| (column(at), value))
    }

    /// Its product with a dense row.
    #[inline]
    pub fn dot(self, other: &[f64]) -> f64 {
        let Self::Dense(values) = self else {
            return self.entries().map(|(column, value)| value * other[column]).sum();
        };
        // Eight sums side by side, which the compiler turns into vectors.
        let ((a, a_rest), (b, b_rest)) = (values.as_chunks::<8>(), other.as_chunks::<8>());
        let mut sums = [0.0; 8];
        for (a, b) in a.iter().zip(b) {
            (0..8).for_each(|k| sums[k] += a[k] * b[k]);
        }
        let halves: [f64; 4] = std::array::from_fn(|k| sums[k] + sums[k + 4]);
        let whole = (halves[0] + halves[2]) + (halves[1] + halves[3]);
        a_rest.iter().zip(b_rest).fold(whole, |sum, (a, b)| sum + a * b)
    }

    /// Its squared length.
    pub fn squared_norm(self) -> f64 {
        Row::Dense(self.values()).dot(self.values())
    }

    /// sums += factor × self
    #[inline]
    pub fn add_to(self, sums: &mut [f64], factor: f64) {
        match self {
            Self::Dense(values) => sums.iter_mut().zip(values).for_each(|(s, x)| *s += x * factor),
            Self::Sparse(..) => self.entries().for_each(|(column, x)| sums[column] += x * factor),
        }
    }

    /// The squared Euclidean distance to another row.
    #[inline]
    pub fn squared_distance(self, other: Row) -> f64 {
        if let (Self::Dense(a), Row::Dense(b)) = (self, other) {
            return squared_distance(a, b);
        }
        let (mut others, mut sum) = (other.entries().peekable(), 0.0);
        for (column, value) in self.entries() {
            while let Some((_, alone)) = others.next_if(|entry| entry.0 < column) {
                sum += alone * alone;
            }
            let partner = others.next_if(|entry| entry.0 == column).map_or(0.0, |entry| entry.1);
            sum += (value - partner).powi(2);
        }
        others.fold(sum, |sum, (_, alone)| sum + alone * alone)
    }
}

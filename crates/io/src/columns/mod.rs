//! From a file's columns to a recording, in steps: how each column's values run → its role → the axis.

mod axis;
mod course;
mod roles;
mod sentinels;

pub(crate) use self::axis::{Axis, Clock};
pub(crate) use self::course::Course;
pub use self::roles::Selection;
pub(crate) use self::roles::{Roles, assign};
pub(crate) use self::sentinels::Sentinels;

/// The value that a share of the others are below, or 0 if there are none.
pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let rank = (share * values.len() as f64) as usize;
    if rank < values.len() { *values.select_nth_unstable_by(rank, f64::total_cmp).1 } else { 0.0 }
}

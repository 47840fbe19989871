//! One asset over many dated runs.
//!
//! Each run is lined up with one before it, and its findings take the names of those that they meet. Sizes are
//! then set against each defect's first, so that growth in small steps adds up.

mod carry;
mod entry;
mod forecast;
mod map;
mod naming;
mod sizes;
mod tracks;

pub use self::entry::Entry;
pub use self::forecast::{Forecast, Trend};
pub use self::map::{AssetMap, Site};
pub use self::tracks::{Seen, Track};

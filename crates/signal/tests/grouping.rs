//! How peaks are joined into events.

use std::ops::RangeInclusive;

use cordscan_signal::detect::{Detector, Grouper, Peak};

#[test]
fn parts_join_alike_whichever_way_a_run_goes() {
    // At this scale a peak's lobe is 24 samples long, so those that are 20 apart are one part.
    let events = |parts: &[(RangeInclusive<usize>, f64)], backwards: bool| {
        let peaks = parts.iter().flat_map(|(samples, snr)| {
            samples.clone().step_by(20).map(move |at| {
                let at = if backwards { 2000 - at } else { at };
                Peak { at, scale: 2, snr: *snr, amplitude: 1.0, channels: vec![0] }
            })
        });
        let mut grouper = Grouper::new(Detector::default(), 1).unwrap();
        grouper.push(&Vec::from_iter(peaks), 0, 0..2000).len() + grouper.finish().len()
    };
    let cases = [
        // A short part that is too far from the first alone, but not with the last.
        (vec![(500..=700, 20.0), (750..=750, 20.0), (780..=900, 20.0)], 1),
        (vec![(500..=700, 20.0), (800..=900, 20.0)], 2),
        // What falls short of the threshold fills the gap between those.
        (vec![(500..=700, 20.0), (730..=770, 7.0), (800..=900, 20.0)], 1),
    ];
    for (parts, expected) in cases {
        assert_eq!([events(&parts, false), events(&parts, true)], [expected; 2], "{parts:?}");
    }
}

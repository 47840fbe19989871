//! The simulator, against magnetostatics and its own labels.

use cordscan_sim::{Asset, Belt, Recording, Rope, Run};

fn whole(asset: Asset, run: Run) -> (Vec<Vec<f64>>, Recording) {
    let mut recording = Recording::new(asset, run, 1).unwrap();
    let frames = recording.next_block(usize::MAX).unwrap().frames;
    let channels = recording.channels();
    let column = |c: usize| frames.chunks(channels).map(|row| row[c] - frames[c]).collect();
    ((0..channels).map(column).collect(), recording)
}

fn peak(channels: &[Vec<f64>], rows: std::ops::Range<usize>) -> f64 {
    channels
        .iter()
        .flat_map(|channel| &channel[rows.clone()])
        .fold(0.0, |most, x| most.max(x.abs()))
}

#[test]
fn the_block_size_changes_nothing_and_the_seed_does() {
    let read = |seed, block| {
        let mut recording = Recording::new(
            Rope { length_m: 3.0, ..Rope::default() }.build(1).unwrap(),
            Run::rope(),
            seed,
        )
        .unwrap();
        std::iter::from_fn(|| recording.next_block(block))
            .flat_map(|block| block.frames)
            .collect::<Vec<_>>()
    };
    assert!(read(1, 7) == read(1, 100_000) && read(1, 7) != read(2, 7));
}

#[test]
fn the_field_is_where_the_labels_are_at_a_varying_speed() {
    let run = Run { speed_variation: 0.5, ..Run::belt().undisturbed() };
    let (channels, recording) =
        whole(Belt { length_m: 80.0, ..Belt::default() }.build(1).unwrap(), run);
    let labels = recording.labels();
    assert!(Belt::CLASSES.iter().all(|class| labels.iter().any(|label| label.class == *class)));
    for pair in labels.windows(2) {
        let inside = peak(&channels, pair[0].rows.clone());
        assert!(
            inside > 0.1
                && peak(&channels, pair[0].rows.end + 300..pair[1].rows.start - 300) < 0.02
        );
    }
}

#[test]
fn far_from_a_break_its_field_is_a_dipoles() {
    let belt = Belt { length_m: 60.0, sensors: 40, mix: [0.0, 1.0, 0.0], ..Belt::default() };
    let (channels, recording) = whole(belt.build(1).unwrap(), Run::belt().undisturbed());
    let rows = recording.labels()[0].rows.clone();
    let at = |distance: usize| {
        let middle = rows.start.midpoint(rows.end);
        peak(&channels, middle + distance..middle + distance + 1)
            + peak(&channels, middle - distance..middle - distance + 1)
    };
    // Near a dipole's axis, the normal component falls with the fourth power of the distance.
    let power = (at(160) / at(320)).log2();
    assert!((3.7..4.3).contains(&power), "{power}");
}

#[test]
fn more_broken_wires_give_more_field() {
    let rope = Rope { length_m: 100.0, strand_wave: 0.0, ..Rope::default() };
    let (channels, recording) = whole(rope.build(1).unwrap(), Run::rope().undisturbed());
    let mean = |class: &str| {
        let labels = recording.labels().into_iter().filter(|label| label.class == class);
        let peaks: Vec<f64> = labels.map(|label| peak(&channels, label.rows)).collect();
        peaks.iter().sum::<f64>() / peaks.len() as f64
    };
    let means = ["1_wire", "2_wires", "3_wires", "4_wires"].map(mean);
    assert!(
        means.is_sorted() && (0.6..1.4).contains(&means[0]) && means[3] > 3.0 * means[0],
        "{means:?}"
    );
}

#[test]
fn bad_settings_are_errors() {
    assert!(Belt { length_m: f64::NAN, ..Belt::default() }.build(1).is_err());
    assert!(Belt { mix: [0.0; 3], ..Belt::default() }.build(1).is_err());
    assert!(Rope { max_wires: 0, ..Rope::default() }.build(1).is_err());
    let rope = Rope::default().build(1).unwrap();
    assert!(Recording::new(rope, Run { speed_m_s: 0.0, ..Run::rope() }, 1).is_err());
}

//! What a comparison and a register's hundredth run cost, beside an inspection. The runs are simulated, and in memory.

use std::time::Instant;

use cordscan::chain::Layout;
use cordscan::sim::{self, Asset, Belt, Rope, Run};
use cordscan::{Axis, Compare, History, Inspect, Keep, Recording, Register, Samples};

const RUNS: u64 = 100;

fn samples(asset: &Asset, run: Run, seed: u64) -> Samples {
    let mut recording = sim::Recording::new(asset.clone(), run, seed).unwrap();
    let (channels, block) = (recording.channels(), recording.next_block(usize::MAX).unwrap());
    Samples {
        layout: Layout::new(channels, Axis::Positions),
        frames: block.frames,
        coordinates: block.positions_m,
    }
}

/// The median of five, each on what `prepare` gives.
fn seconds<I, T>(prepare: impl Fn() -> I, work: impl Fn(I) -> T) -> f64 {
    let mut times = [(); 5].map(|()| {
        let (input, start) = (prepare(), Instant::now());
        std::hint::black_box(work(input));
        start.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[2]
}

fn row(name: &str, asset: &Asset, run: Run) {
    let folder = tempfile::tempdir().unwrap();
    let (path, before) = (folder.path().join("register"), folder.path().join("before"));
    let (register, open) =
        (Register::new(&path).unwrap(), |it: &Samples| Recording::new("run", it.clone()));
    let add = |recording, number: u64| {
        let mut inspected =
            Inspect { keep: Keep::Signals, ..Inspect::default() }.run(recording).unwrap();
        register.add(&mut inspected, &format!("{}-01-01", 2000 + number), None).unwrap()
    };
    (1..RUNS).for_each(|number| _ = add(open(&samples(asset, run, number)), number));
    std::fs::copy(&path, &before).unwrap();

    let [base, last] = [1, RUNS].map(|seed| samples(asset, run, seed));
    let alone = seconds(
        || open(&last),
        |it| Inspect { keep: Keep::Findings, ..Inspect::default() }.run(it).unwrap(),
    );
    let compared =
        seconds(|| [&base, &last].map(open), |[a, b]| Compare::default().run(a, b).unwrap());
    let restore = || {
        std::fs::copy(&before, &path).unwrap();
        std::fs::File::open(&path).unwrap().sync_all().unwrap();
        open(&last)
    };
    let added = seconds(restore, |it| add(it, RUNS));
    let history = seconds(|| (), |()| History::of(&register, None).unwrap());
    let megabytes = path.metadata().unwrap().len() as f64 / 1e6;
    println!(
        "| {name} | {alone:.3} | {:.2} | {:.2} | {history:.2} | {megabytes:.0} |",
        compared / alone,
        added / alone
    );
}

fn main() {
    println!(
        "| simulated | inspect (s) | compare, over that | adding the 100th run, over that | history (s) | register (MB) |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    row("30 m of rope", &Rope { length_m: 30.0, ..Rope::default() }.build(1).unwrap(), Run::rope());
    row(
        "300 m of belt",
        &Belt { length_m: 300.0, ..Belt::default() }.build(1).unwrap(),
        Run::belt(),
    );
}

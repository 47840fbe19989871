//! What a person decides about findings, and what that does to a verdict. The ropes are simulated.

mod common;

use std::ops::Range;
use std::sync::LazyLock;

use cordscan_inspect::Standing::{Below, NeedsReview, Reached};
use cordscan_inspect::{
    Act, Decided, Decision, Inspection, Model, ONE_BREAK, Params, Quantity, Rule, Samples,
    Standing, breaks_named, inspect,
};
use cordscan_sim::{Damage, Rope, Run};

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let [(a, a_labels), (b, b_labels)] = [1, 2].map(|seed| common::rope(seed, 40.0));
    Params::default().fit(&[(&a, &a_labels), (&b, &b_labels)]).unwrap().model
});

/// A rope that is sound but for some wires that are broken together at each of some places.
fn rope(damage: &[(f64, usize)]) -> Samples {
    let mut asset = Rope { length_m: 10.0, ..Rope::default() }.build(3).unwrap();
    (0..asset.defects().len()).for_each(|defect| asset.grow(defect, 0.0).unwrap());
    damage.iter().for_each(|&(at_m, breaks)| {
        _ = asset.add_damage(&Damage::Together { at_m, breaks }, 1).unwrap()
    });
    common::record(asset, Run::rope(), 3).0
}

fn say(metres: Range<f64>, act: Act, class: &str, broken: Option<u32>) -> Decision {
    let plain = Decided::new(act);
    let decided = Decided { broken, margin: plain.margin.or(broken.map(|_| 1.0)), ..plain };
    Decision {
        rows: None,
        metres: Some(metres),
        class: Some(class.to_owned()).filter(|it| !it.is_empty()),
        decided,
    }
}

fn wires(limit: f64) -> Rule {
    let classes =
        MODEL.classes().iter().map(|class| (class.clone(), breaks_named(class).unwrap().into()));
    let quantity = Quantity::Weighted(classes.chain([(ONE_BREAK.to_owned(), 1.0)]).collect());
    Rule { window_m: 0.5, quantity, limit, inclusive: true }
}

fn standing(run: &Inspection, rule: &Rule, decisions: &[Decision]) -> Standing {
    let mut run = run.clone();
    run.review(decisions).unwrap();
    rule.judge(&run, &[], None).unwrap().standing
}

#[test]
fn each_kind_of_decision_moves_the_verdict_as_far_as_it_says_and_no_further() {
    let run = inspect(&rope(&[(3.0, 3), (3.3, 3), (7.0, 12)]), Some(&MODEL)).unwrap();
    let (first, both, cluster, clear) = (2.95..3.05, 2.95..3.35, 6.9..7.1, 5.0..5.05);
    let no_cluster = say(cluster.clone(), Act::Rejected, "", None);
    let cases = [
        (9.0, vec![say(both.clone(), Act::Rejected, "", None), no_cluster.clone()], Below),
        // To confirm a class leaves its range, and only a count takes that away.
        (
            9.0,
            vec![
                say(both.clone(), Act::Rejected, "", None),
                say(cluster.clone(), Act::Confirmed, "4_wires", None),
            ],
            NeedsReview,
        ),
        (
            9.0,
            vec![
                say(both.clone(), Act::Rejected, "", None),
                say(cluster.clone(), Act::Confirmed, "", Some(4)),
            ],
            Below,
        ),
        (9.0, vec![say(cluster.clone(), Act::Corrected, "12_wires", None)], Reached),
        (9.0, vec![say(cluster.clone(), Act::Corrected, "corrosion", None)], NeedsReview),
        (4.0, vec![no_cluster.clone()], Reached),
        (4.0, vec![no_cluster.clone(), say(both.clone(), Act::Corrected, "3_wires", None)], Below),
        (
            4.0,
            vec![no_cluster.clone(), say(both.clone(), Act::Merged, "3_wires", None)],
            NeedsReview,
        ),
        // A defect goes before a rejection, an addition replaces nothing, and a narrow rejection covers nothing.
        (
            4.0,
            vec![
                say(0.0..10.0, Act::Rejected, "", None),
                say(first.clone(), Act::Corrected, "", Some(4)),
            ],
            Reached,
        ),
        (4.0, vec![no_cluster.clone(), say(both, Act::Added, "", Some(0))], Reached),
        (4.0, vec![no_cluster, say(2.999..3.001, Act::Rejected, "", None)], Reached),
        (
            4.0,
            vec![
                say(0.0..10.0, Act::Rejected, "", None),
                say(clear.clone(), Act::Added, "4_wires", None),
            ],
            Reached,
        ),
        (
            4.0,
            vec![say(0.0..10.0, Act::Rejected, "", None), say(clear, Act::Added, "", None)],
            NeedsReview,
        ),
    ];
    for (limit, decisions, expected) in cases {
        assert_eq!(standing(&run, &wires(limit), &decisions), expected, "{decisions:?}");
    }

    let of_class = Rule { quantity: Quantity::Findings(Some("4_wires".into())), ..wires(1.0) };
    let renamed = |class| {
        [say(0.0..10.0, Act::Rejected, "", None), say(first.clone(), Act::Corrected, class, None)]
    };
    let outcomes =
        ["4_wires", "1_wire", "4_wries"].map(|class| standing(&run, &of_class, &renamed(class)));
    assert_eq!(outcomes, [Reached, Below, NeedsReview]);
    assert!(run.clone().review(&[say(11.0..11.1, Act::Added, "", Some(1))]).is_err());
}

#[test]
fn a_rejection_never_covers_what_wasnt_assessed() {
    let mut dead = rope(&[(3.0, 1)]);
    let width = dead.layout.channels;
    dead.frames[4000 * width..5000 * width].fill(0.25);
    let mut asset = Rope { length_m: 10.0, ..Rope::default() }.build(3).unwrap();
    asset.add_damage(&Damage::Scattered { metres: 4.0..7.0, breaks: 900 }, 1).unwrap();
    for samples in [dead, common::record(asset, Run::rope(), 3).0] {
        let run = inspect(&samples, Some(&MODEL)).unwrap();
        let reject = |it: &cordscan_inspect::Finding| Decision {
            rows: Some(it.place.rows.clone()),
            ..say(0.0..10.0, Act::Rejected, "", None)
        };
        let all = Vec::from_iter(run.all_findings().map(reject).chain([say(
            0.0..10.0,
            Act::Rejected,
            "",
            None,
        )]));
        assert_eq!(standing(&run, &wires(6.0), &all), NeedsReview);
    }
}

//! Intervals against a known truth, and tests and scores against SciPy and scikit-learn.

use statrs::distribution::{ContinuousCDF, Normal};
use trocar::hash::Dice;
use trocar::score::agreement::Agreement;
use trocar::score::classes::{Average, ClassCounts, Labelled};
use trocar::score::interval::{self, Estimate};
use trocar::score::significance::{Difference, holm, mcnemar_p};

const TRIALS: usize = 2_000;
/// On the probit scale. They put a video's accuracy anywhere from about 40% to 90%.
const VIDEO_SPREAD: f64 = 0.4;
const GAP_SPREAD: f64 = 0.2;

/// Each answer's video, and whether its two sides were right.
fn study(videos: u32, dice: &mut Dice) -> Vec<(u32, bool, bool)> {
    let normal = Normal::standard();
    let mut answers = Vec::new();
    for video in 0..videos {
        // As in SurgCheck's test set: from 24 to 350 questions, and most videos short.
        let size = 24.0 * (350.0_f64 / 24.0).powf(dice.unit().powf(1.25));
        let [ease, reliance] = [VIDEO_SPREAD, GAP_SPREAD].map(|spread| spread * normal.inverse_cdf(dice.unit()));
        let [first, second] = [0.6 + ease, 0.4 + ease + reliance].map(|level| normal.cdf(level));
        for _ in 0..size as usize {
            let difficulty = dice.unit();
            let reworded = if dice.chance(0.3) { dice.unit() } else { difficulty };
            answers.push((video, difficulty < first, reworded < second));
        }
    }
    answers
}

#[test]
fn intervals_cover_the_truth_on_clustered_data() {
    // The mean of Φ(a + sZ) is Φ(a / √(1 + s²)).
    let truth = |level: f64, spread: f64| Normal::standard().cdf(level / spread.hypot(1.0));
    let accuracy = truth(0.6, VIDEO_SPREAD);
    let gap = accuracy - truth(0.4, VIDEO_SPREAD.hypot(GAP_SPREAD));
    let covers =
        |estimate: Estimate, truth: f64| estimate.interval.is_some_and(|it| (it.low..=it.high).contains(&truth));
    for videos in [20, 40] {
        let (mut dice, mut hits) = (Dice::new(videos.into()), [0, 0]);
        for _ in 0..TRIALS {
            let answers = study(videos, &mut dice);
            let first = interval::mean(answers.iter().map(|&(video, right, _)| (video, f64::from(u8::from(right)))));
            hits[0] += usize::from(covers(first.unwrap(), accuracy));
            hits[1] += usize::from(covers(Difference::of(answers).unwrap().estimate, gap));
        }
        let coverage = hits.map(|hits| hits as f64 / TRIALS as f64);
        println!("{videos} videos: accuracy covered {}, gap covered {}", coverage[0], coverage[1]);
        // The upper bound catches an interval that covers by being uselessly wide.
        assert!(coverage.iter().all(|share| (0.93..0.98).contains(share)), "{videos} videos: {coverage:?}");
    }
}

#[test]
fn one_video_gives_no_interval_and_a_few_give_no_trusted_one() {
    let over = |videos: u32| interval::mean((0..80).map(|at| (at % videos, f64::from(at % 3)))).unwrap();
    assert_eq!(over(1).interval, None);
    assert!(over(7).interval.is_some() && over(7).trusted().is_none() && over(8).trusted().is_some());
    assert_eq!(interval::mean([]), None);
}

fn assert_close(found: f64, wanted: f64) {
    assert!((found - wanted).abs() <= 1e-9 * wanted.abs(), "{found} should be {wanted}");
}

#[test]
fn mcnemar_equals_scipys_exact_binomial_test() {
    let known = [(9, 2, 0.0654296875), (0, 7, 0.015625), (40, 61, 0.046044066929), (410, 230, 1.0627411334e-12)];
    for (only_first, only_second, p) in known.into_iter().chain([(6, 6, 1.0), (0, 0, 1.0)]) {
        assert_close(mcnemar_p(only_first, only_second), p);
    }
}

#[test]
fn holm_steps_down_never_falls_and_stops_at_one() {
    // Sorted, the products are 0.03, 0.05, 0.12, 0.105, 1.2 and 0.7.
    let adjusted = holm(&[0.035, 0.6, 0.005, 0.03, 0.7, 0.01]);
    adjusted
        .into_iter()
        .zip([0.12, 1.0, 0.03, 0.12, 1.0, 0.05])
        .for_each(|(found, wanted)| assert_close(found, wanted));
}

#[test]
fn kappa_equals_scikit_learns_with_and_without_weights() {
    let cells = [(true, true, 11), (true, false, 3), (false, true, 2), (false, false, 7)];
    let agreement = |weights: [f64; 4]| {
        let grades = cells.into_iter().zip(weights).flat_map(|((a, b, count), weight)| vec![(a, b, weight); count]);
        Agreement::of(grades).unwrap()
    };
    let plain = agreement([1.0; 4]);
    assert_eq!((plain.n, plain.only_first, plain.only_second), (23, 3, 2));
    assert_close(plain.kappa.unwrap(), 0.5525291828793775);
    assert_close(agreement([4.0, 1.0, 0.5, 2.0]).kappa.unwrap(), 0.8317503392130258);
    assert_eq!(Agreement::of([(true, true, 1.0); 5]).unwrap().kappa, None);
}

#[test]
fn f1_equals_scikit_learns_over_the_true_classes() {
    let (truths, predictions) = ([0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3], [0, 0, 0, 1, 9, 1, 1, 0, 2, 7, 1, 0]);
    // Class 9 stands for no answer, and class 7 is never true.
    let answer = |at: usize| Labelled {
        cluster: at as u32 % 3,
        truth: truths[at],
        predicted: Some(predictions[at]).filter(|&class| class != 9),
    };
    let counts = ClassCounts::new(&(0..12).map(answer).collect::<Vec<_>>());
    assert_close(counts.f1(Average::Macro).unwrap(), 0.4178571428571428);
    assert_close(counts.f1(Average::Weighted).unwrap(), 0.5178571428571429);
    assert_eq!(ClassCounts::new(&[]).f1(Average::Macro), None);
}

#[test]
fn a_mean_is_resampled_as_any_other_statistic_is() {
    let sizes = [3, 1, 7, 2, 9, 4, 4, 6, 1, 5, 8];
    let value = |video: usize, at: usize| ((video * 7 + at * 3) % 5) as f64;
    let observations =
        (0..).zip(sizes).flat_map(|(video, size)| (0..size).map(move |at| (video as u32, value(video, at))));
    let one_by_one = interval::estimate(&sizes, |draws| {
        let drawn = observations.clone().flat_map(|(video, value)| vec![value; draws[video as usize] as usize]);
        Some(drawn.clone().sum::<f64>() / drawn.count() as f64)
    });
    assert!(one_by_one.unwrap().interval.is_some());
    assert_eq!(interval::mean(observations), one_by_one);
}

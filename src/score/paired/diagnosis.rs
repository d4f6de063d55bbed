//! The plain verdict on a task. `docs/metrics.md` states the rule; every step rests on a video-clustered interval.

use std::collections::HashSet;

use super::compare::Comparison;
use super::{Contrast, Group, Sheet};
use crate::protocol::paired::Condition;
use crate::score::interval::FEW_CLUSTERS;
use crate::score::significance::{Difference, holm};
use crate::score::{Interval, percent};
use crate::text::counted;

pub const MIN_PAIRS: usize = 20;
const ALPHA: f64 = 0.05;
/// An image that is worth less than this, at the top of its interval, makes no difference.
pub const NEGLIGIBLE_GAIN: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    ReadsWording,
    UsesImage,
    NotEnoughEvidence,
}

impl Diagnosis {
    pub fn title(self) -> &'static str {
        ["Reads the wording", "Uses the image", "Not enough evidence"][self as usize]
    }

    pub fn slug(self) -> &'static str {
        ["wording", "image", "unknown"][self as usize]
    }
}

/// The verdict on a group, and its reason. `wording` is the wording baseline on the same pairs.
pub fn diagnose(sheet: &Sheet, wording: Option<&Sheet>, group: &Group) -> (Diagnosis, String) {
    let slice = sheet.slice(group);
    let (pairs, clusters) = (slice.lines.len(), slice.clusters());
    if pairs < MIN_PAIRS || clusters < FEW_CLUSTERS {
        let (pairs, videos) =
            (counted(pairs, "pair"), counted(clusters, if sheet.by_video { "video" } else { "frame" }));
        return (
            Diagnosis::NotEnoughEvidence,
            format!("{pairs} from {videos}; a verdict needs {MIN_PAIRS} from {FEW_CLUSTERS}."),
        );
    }
    let firm = |difference: Option<Difference>| -> Option<(String, Interval)> {
        let estimate = difference?.estimate;
        Some((percent(estimate.value, 1), estimate.trusted().filter(|_| estimate.n >= MIN_PAIRS)?))
    };
    // Eight tasks are eight chances of a stray interval, so a gap must also pass the adjusted test.
    let gap =
        firm(slice.difference(Contrast::Gap)).filter(|found| found.1.low > 0.0 && passes_among_tasks(sheet, group));
    let gain = firm(slice.difference(Contrast::ImageGain)).or_else(|| firm(slice.difference(Contrast::FrameGain)));
    let lead =
        firm(wording.and_then(|wording| Comparison::new(sheet, wording).difference(group, Condition::LessBiased)));
    let is_positive = |found: &(String, Interval)| found.1.low > 0.0;

    if let Some((points, _)) = gap {
        let also = if lead.as_ref().is_some_and(is_positive) {
            " It still beats the wording baseline, so it also looks."
        } else {
            ""
        };
        return (Diagnosis::ReadsWording, format!("Removing the names costs {points} points.{also}"));
    }
    // With no discordant pair the interval has no width; the rule of three bounds what it could hide.
    let could_show_gain = 3.0 / pairs as f64 <= NEGLIGIBLE_GAIN;
    if could_show_gain && gain.as_ref().is_some_and(|(_, interval)| interval.high < NEGLIGIBLE_GAIN) {
        // A model that is wrong either way has not been shown to read anything.
        let classes = slice.lines.iter().map(|line| &line.truth).collect::<HashSet<_>>().len();
        let blind = slice.accuracy(Condition::TextOnly).or_else(|| slice.accuracy(Condition::OtherFrame));
        if let Some(blind) =
            blind.filter(|blind| blind.trusted().is_some_and(|interval| interval.low > 1.0 / classes as f64))
        {
            return (
                Diagnosis::ReadsWording,
                format!("It scores {}% without the right image, and the image adds nothing.", percent(blind.value, 1)),
            );
        }
    }
    match (lead, gain) {
        (Some(lead), gain) if is_positive(&lead) && gain.as_ref().is_none_or(is_positive) => {
            let added = gain.map(|(points, _)| format!(", and the image adds {points}")).unwrap_or_default();
            (
                Diagnosis::UsesImage,
                format!("Without the names it beats the wording baseline by {} points{added}.", lead.0),
            )
        }
        (Some(lead), _) if is_positive(&lead) => (
            Diagnosis::NotEnoughEvidence,
            "It beats the wording baseline, but the image gain could be zero.".to_owned(),
        ),
        (Some(_), _) => {
            (Diagnosis::NotEnoughEvidence, "No clear gap, and no clear lead over the wording baseline.".to_owned())
        }
        (None, _) => (
            Diagnosis::NotEnoughEvidence,
            "No clear gap, and too little to compare with the wording baseline.".to_owned(),
        ),
    }
}

/// `Sheet::tests` for one group, without the intervals that it would resample for all the others.
fn passes_among_tasks(sheet: &Sheet, group: &Group) -> bool {
    let p_of = |member: Group| Some((member == *group, sheet.slice(&member).mcnemar_p(Contrast::Gap)?));
    let (is_own, p_values): (Vec<bool>, Vec<f64>) =
        sheet.groups(&Group::default()).into_iter().filter_map(p_of).unzip();
    is_own.into_iter().zip(holm(&p_values)).any(|(is_own, p)| is_own && p < ALPHA)
}

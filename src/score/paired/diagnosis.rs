//! The plain verdict on a task. `docs/metrics.md` states the rule; every step rests on a video-clustered interval.

use std::collections::HashSet;

use super::compare::Comparison;
use super::{Contrast, Group, Sheet};
use crate::pace::{at_once, no_pause};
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

/// A difference with enough pairs and videos behind it.
struct Usable {
    points: String,
    interval: Interval,
    n: usize,
}

impl Usable {
    fn of(difference: Option<Difference>) -> Option<Self> {
        let estimate = difference?.estimate;
        let interval = estimate.trusted().filter(|_| estimate.n >= MIN_PAIRS)?;
        Some(Self { points: percent(estimate.value, 1), interval, n: estimate.n })
    }

    fn is_clear(&self) -> bool {
        self.interval.low > 0.0
    }
}

/// The verdict on one group. For several groups of a sheet, use a [`Diagnoser`].
pub fn diagnose(sheet: &Sheet, wording: Option<&Sheet>, group: &Group) -> (Diagnosis, String) {
    Diagnoser::new(sheet, wording).diagnose(group)
}

/// What the verdicts on one sheet share.
pub struct Diagnoser<'a> {
    sheet: &'a Sheet,
    wording: Option<Comparison<'a>>,
    /// The groups whose gap passes the adjusted test.
    passing: Vec<Group>,
}

impl<'a> Diagnoser<'a> {
    /// `wording` is the wording baseline on the same pairs.
    pub fn new(sheet: &'a Sheet, wording: Option<&'a Sheet>) -> Self {
        at_once(Self::paced(sheet, wording, &no_pause))
    }

    pub async fn paced(sheet: &'a Sheet, wording: Option<&'a Sheet>, pause: &impl AsyncFn()) -> Self {
        let passing = passing_gaps(sheet, pause).await;
        pause().await;
        Self { sheet, wording: wording.map(|wording| Comparison::new(sheet, wording)), passing }
    }

    /// The verdict on a group, and its reason.
    pub fn diagnose(&self, group: &Group) -> (Diagnosis, String) {
        let (sheet, slice) = (self.sheet, self.sheet.slice(group));
        let (pairs, clusters) = (slice.lines.len(), slice.clusters());
        if pairs < MIN_PAIRS || clusters < FEW_CLUSTERS {
            let (pairs, videos) =
                (counted(pairs, "pair"), counted(clusters, if sheet.by_video { "video" } else { "frame" }));
            return (
                Diagnosis::NotEnoughEvidence,
                format!("{pairs} from {videos}; a verdict needs {MIN_PAIRS} from {FEW_CLUSTERS}."),
            );
        }
        // Eight tasks are eight chances of a stray interval, so a gap must also pass the adjusted test.
        let gap =
            Usable::of(slice.difference(Contrast::Gap)).filter(|gap| gap.is_clear() && self.passing.contains(group));
        let (gain, control) = [Contrast::ImageGain, Contrast::FrameGain]
            .into_iter()
            .find_map(|contrast| Some((Usable::of(slice.difference(contrast))?, contrast.sides()[1])))
            .unzip();
        let lead =
            Usable::of(self.wording.as_ref().and_then(|wording| wording.difference(group, Condition::LessBiased)));

        if let Some(Usable { points, .. }) = gap {
            let also = if lead.as_ref().is_some_and(Usable::is_clear) {
                " It still beats the wording baseline, so it also looks."
            } else {
                ""
            };
            return (Diagnosis::ReadsWording, format!("Removing the names costs {points} points.{also}"));
        }
        // With no discordant pair the interval has no width; the rule of three bounds what it could hide.
        if gain
            .as_ref()
            .is_some_and(|gain| 3.0 / gain.n as f64 <= NEGLIGIBLE_GAIN && gain.interval.high < NEGLIGIBLE_GAIN)
        {
            // A model that is wrong either way has not been shown to read anything.
            let classes = slice.lines.iter().map(|line| &line.truth).collect::<HashSet<_>>().len();
            let blind = control.and_then(|control| slice.accuracy(control));
            if let Some(blind) =
                blind.filter(|blind| blind.trusted().is_some_and(|interval| interval.low > 1.0 / classes as f64))
            {
                return (
                    Diagnosis::ReadsWording,
                    format!(
                        "It scores {}% without the right image, and the image adds nothing.",
                        percent(blind.value, 1)
                    ),
                );
            }
        }
        match (lead, gain) {
            (Some(lead), gain) if lead.is_clear() && gain.as_ref().is_none_or(Usable::is_clear) => {
                let added = gain.map(|gain| format!(", and the image adds {}", gain.points)).unwrap_or_default();
                (
                    Diagnosis::UsesImage,
                    format!("Without the names it beats the wording baseline by {} points{added}.", lead.points),
                )
            }
            (Some(lead), _) if lead.is_clear() => (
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
}

/// `Sheet::tests` without the intervals, which it would resample for every group.
async fn passing_gaps(sheet: &Sheet, pause: &impl AsyncFn()) -> Vec<Group> {
    let (mut groups, mut p_values) = (Vec::new(), Vec::new());
    for group in sheet.groups(&Group::default()) {
        pause().await;
        if let Some(p) = sheet.slice(&group).mcnemar_p(Contrast::Gap) {
            groups.push(group);
            p_values.push(p);
        }
    }
    groups.into_iter().zip(holm(&p_values)).filter_map(|(group, p)| (p < ALPHA).then_some(group)).collect()
}

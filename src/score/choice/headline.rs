//! A choice run in plain sentences. A claim is made only where its interval supports it.

use super::Sheet;
use crate::protocol::choice::Mode;
use crate::score::{Estimate, percent, signed_points};
use crate::text::counted;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Headline {
    pub mode: Mode,
    pub claim: String,
    pub evidence: String,
}

/// The leading mode against guessing, and then each other mode against zero-shot.
pub fn headlines(sheet: &Sheet) -> Vec<Headline> {
    let lead = sheet.modes.iter().find_map(|&mode| against_chance(sheet, mode));
    lead.into_iter().chain(sheet.modes.iter().filter_map(|&mode| against_zero_shot(sheet, mode))).collect()
}

fn support(sheet: &Sheet, estimate: Estimate) -> String {
    let sources = counted(estimate.clusters, if sheet.by_video { "video" } else { "frame" });
    let basis = format!("{} from {sources}", counted(estimate.n, "question"));
    match estimate.trusted() {
        Some(range) => format!("95% interval {} to {}, on {basis}.", percent(range.low, 1), percent(range.high, 1)),
        None => format!("It rests on {basis}, too few to trust an interval."),
    }
}

fn against_chance(sheet: &Sheet, mode: Mode) -> Option<Headline> {
    let (accuracy, chance) = (sheet.accuracy(mode)?, sheet.chance(mode)?);
    let setting = ["", " with reasoning", " without the image", " in every rotation"][mode as usize];
    let standing = match accuracy.trusted() {
        Some(range) if range.low > chance => "above",
        Some(range) if range.high < chance => "below",
        Some(_) => "not clearly different from",
        None => "beside",
    };
    let (score, chance) = (percent(accuracy.value, 1), percent(chance, 1));
    let claim = format!("{score}% of answers are right{setting}, {standing} the {chance}% of guessing");
    Some(Headline { mode, claim, evidence: support(sheet, accuracy) })
}

fn against_zero_shot(sheet: &Sheet, mode: Mode) -> Option<Headline> {
    let loss = sheet.zero_shot_minus(mode)?.estimate;
    let change = match mode {
        Mode::Reasoned => "Asking for reasoning",
        Mode::TextOnly => "Removing the image",
        _ => "Requiring the right answer in every rotation",
    };
    let points = percent(loss.value.abs(), 1);
    let claim = match loss.trusted() {
        Some(range) if range.low > 0.0 => format!("{change} costs {points} points"),
        Some(range) if range.high < 0.0 => format!("{change} gains {points} points"),
        Some(_) => format!("{change} makes no clear difference"),
        None => format!("{change} moves accuracy by {} points", signed_points(-loss.value, 1)),
    };
    let evidence = format!("Zero-shot minus this mode is {} points. {}", percent(loss.value, 1), support(sheet, loss));
    Some(Headline { mode, claim, evidence })
}

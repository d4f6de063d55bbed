//! The answer that a frame's raters give to a CVS question.

use crate::bundle::{Frame, PairedItem, Votes};

pub const CRITERIA: [&str; 3] = ["C1", "C2", "C3"];

/// The votes behind one criterion, or behind `all` three. `None` unless each of them was rated.
pub fn votes_for<'a>(frame: &'a Frame, criterion: &str) -> Option<Vec<&'a Votes>> {
    let names = if criterion == PairedItem::ALL_CRITERIA { &CRITERIA[..] } else { &[criterion] };
    let rated = |votes: &&Votes| !matches!(votes, Votes::Raters(raters) if raters.is_empty());
    names.iter().map(|name| frame.votes.get(*name).filter(rated)).collect()
}

/// Yes when every criterion asked about has a majority for it. `None` when it is unrated or rests on a tie.
pub fn majority_verdict(frame: &Frame, criterion: &str) -> Option<bool> {
    let weakest = votes_for(frame, criterion)?.iter().map(|votes| votes.share()).fold(1.0, f64::min);
    ((weakest - 0.5).abs() > 1e-9).then_some(weakest > 0.5)
}

//! Passes paired runs from one thread to another in small pieces, so that one side reads while the other writes.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::format::to_json;
use crate::protocol::paired::{AskedPair, PairedPlan};
use crate::run::{Entry, Log, Plan, Run};

/// A piece of so many pairs or entries takes a few milliseconds to read.
const IN_A_PIECE: usize = 250;

#[derive(Serialize, Deserialize)]
enum Piece<'a> {
    /// The run without its pairs and its log, and the length of that log.
    Head(Box<Run>, usize),
    Pairs(Cow<'a, [AskedPair]>),
    Entries(Cow<'a, [Entry]>),
    /// How many pairs and entries were sent.
    End(usize, usize),
}

/// What a `Receiver` makes the run of again. A run of another kind has none.
pub fn pieces(run: &Run) -> impl Iterator<Item = String> {
    run.paired().into_iter().flat_map(move |plan| {
        let pairs = plan.pairs.chunks(IN_A_PIECE).map(|some| Piece::Pairs(some.into()));
        let entries = run.log.entries().chunks(IN_A_PIECE).map(|some| Piece::Entries(some.into()));
        let end = Piece::End(plan.pairs.len(), run.log.entries().len());
        [head(run, plan)].into_iter().chain(pairs).chain(entries).chain([end]).map(|piece| to_json(&piece))
    })
}

fn head(run: &Run, plan: &PairedPlan) -> Piece<'static> {
    let empty = PairedPlan { set: plan.set.clone(), pairs: Vec::new(), unaskable: plan.unaskable.clone() };
    Piece::Head(
        Run { plan: Arc::new(Plan::Paired(empty)), ..run.with_log(Log::default()) }.into(),
        run.log.entries().len(),
    )
}

#[derive(Debug, Default)]
pub struct Receiver(Option<Run>);

impl Receiver {
    /// Gives the run that this piece completes. A run with a piece that is lost or cannot be read is never given.
    pub fn take(&mut self, piece: &str) -> Option<Run> {
        let mut run = self.0.take();
        match serde_json::from_str(piece).ok()? {
            Piece::Head(head, entries) => run = Some(head.with_log(Log::with_capacity(entries))),
            Piece::Pairs(pairs) => {
                let Plan::Paired(plan) = Arc::get_mut(&mut run.as_mut()?.plan)? else { return None };
                plan.pairs.extend(pairs.into_owned());
            }
            Piece::Entries(entries) => run.as_mut()?.log.extend(entries.into_owned()),
            Piece::End(pairs, entries) => {
                let is_whole = |run: &Run| {
                    run.paired().is_some_and(|plan| plan.pairs.len() == pairs) && run.log.entries().len() == entries
                };
                return run.filter(is_whole);
            }
        }
        self.0 = run;
        None
    }
}

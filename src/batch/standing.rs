//! Where a run's calls are: answered, out in a batch file, or still to be exported.

use std::collections::{HashMap, HashSet};

use crate::model::{Call, CallKey};
use crate::run::{Entry, Run, Work};

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Calls with a reply, usable or not.
    pub answered: usize,
    /// Those of them that gave nothing to score.
    pub failed: Vec<CallKey>,
    /// Calls that were exported and have no result yet, each with the name of its file.
    pub awaited: Vec<(String, Call)>,
    /// Calls that no file holds yet. Results may bring up more, in a method of several steps.
    pub fresh: Vec<Call>,
    /// The last round that was exported, or 0.
    pub round: u32,
}

impl Standing {
    pub fn of(run: &Run, work: Work) -> Self {
        let calls = run.calls(work);
        let own: HashSet<&CallKey> = calls.iter().map(|call| &call.key).collect();
        let (mut out, mut standing) = (HashMap::new(), Self::default());
        for entry in run.log.entries() {
            match entry {
                Entry::Exported { round, file, calls } if calls.iter().any(|call| own.contains(call)) => {
                    standing.round = standing.round.max(*round);
                    out.extend(calls.iter().map(|call| (call, file)));
                }
                Entry::Reply { call, .. } => _ = out.remove(call),
                _ => {}
            }
        }
        let total = calls.len();
        standing.failed = calls.iter().map(|call| &call.key).filter(|key| run.is_missing(work, key)).cloned().collect();
        for call in run.unanswered(calls) {
            match out.get(&call.key) {
                Some(&file) => standing.awaited.push((file.clone(), call)),
                None => standing.fresh.push(call),
            }
        }
        standing.answered = total - standing.awaited.len() - standing.fresh.len();
        standing
    }

    pub fn is_complete(&self) -> bool {
        self.awaited.is_empty() && self.fresh.is_empty()
    }
}

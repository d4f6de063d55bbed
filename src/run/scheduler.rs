//! Decides which call to send and when. It does no I/O: the caller brings the time and the results.

use std::collections::VecDeque;

use crate::hash::Dice;
use crate::model::{Fault, FaultKind, Reply};

const MAX_ATTEMPTS: u32 = 6;
/// A server that has never answered is more likely misaddressed than busy.
const MAX_ATTEMPTS_BEFORE_CONTACT: u32 = 2;
const FIRST_DELAY_MS: u64 = 1_000;
const LONGEST_DELAY_MS: u64 = 60_000;
/// This many calls failing in a row point to the set-up and not to the questions.
const MAX_FAILURES_IN_A_ROW: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Send the call with this index, then ask again.
    Send(usize),
    /// Ask again when a call ends, or at this time.
    Wait(Option<u64>),
    Done,
    /// Nothing is in flight and nothing more will be sent. A pause by the user has no reason.
    Stopped(Option<String>),
}

#[derive(Debug)]
pub struct Scheduler {
    fresh: VecDeque<usize>,
    /// Calls to try again, each with the time from which it may go.
    waiting: Vec<(u64, usize)>,
    attempts: Vec<u32>,
    in_flight: usize,
    most_at_once: usize,
    at_once: usize,
    successes_since_slowdown: usize,
    quiet_until: u64,
    contacted: bool,
    failures_in_a_row: u32,
    stop: Option<Option<String>>,
    dice: Dice,
}

impl Scheduler {
    pub fn new(calls: usize, at_once: usize, seed: u64) -> Self {
        Self {
            fresh: (0..calls).collect(),
            waiting: Vec::new(),
            attempts: vec![0; calls],
            in_flight: 0,
            most_at_once: at_once.max(1),
            at_once: at_once.max(1),
            successes_since_slowdown: 0,
            quiet_until: 0,
            contacted: false,
            failures_in_a_row: 0,
            stop: None,
            dice: Dice::new(seed),
        }
    }

    /// Sends nothing more. Calls in flight still end, since they are paid for.
    pub fn pause(&mut self) {
        self.stop.get_or_insert(None);
    }

    pub fn step(&mut self, now: u64) -> Step {
        if self.in_flight == 0 && self.fresh.is_empty() && self.waiting.is_empty() {
            return Step::Done;
        }
        if let Some(reason) = &self.stop {
            return if self.in_flight == 0 { Step::Stopped(reason.clone()) } else { Step::Wait(None) };
        }
        if now < self.quiet_until {
            return Step::Wait(Some(self.quiet_until));
        }
        if self.in_flight >= self.at_once {
            return Step::Wait(None);
        }
        let due = self.waiting.iter().position(|&(from, _)| from <= now).map(|at| self.waiting.remove(at).1);
        // With many retries waiting the server is in trouble, and fresh calls would only join them.
        let has_room = self.waiting.len() < 4 * self.most_at_once;
        match due.or_else(|| if has_room { self.fresh.pop_front() } else { None }) {
            Some(call) => {
                self.in_flight += 1;
                self.attempts[call] += 1;
                Step::Send(call)
            }
            None => Step::Wait(self.waiting.iter().map(|&(from, _)| from).min()),
        }
    }

    /// Takes the result of a call that was sent. Returns the reply to log, unless the call is to be tried again.
    pub fn ended(&mut self, call: usize, now: u64, result: Result<Reply, Fault>) -> Option<Reply> {
        self.in_flight -= 1;
        let fault = match result {
            Ok(reply) => {
                self.succeeded();
                return Some(reply);
            }
            Err(fault) => fault,
        };
        self.contacted |= fault.kind != FaultKind::Unreachable;
        let exhausted = self.attempts[call] >= if self.contacted { MAX_ATTEMPTS } else { MAX_ATTEMPTS_BEFORE_CONTACT };
        let mut retry_from = now + self.delay(self.attempts[call]);
        match fault.kind {
            FaultKind::Rejected => return Some(self.give_up(fault)),
            FaultKind::Passing if exhausted => return Some(self.give_up(fault)),
            // These say nothing about the question, so the run stops and the call stays to be made.
            FaultKind::Fatal => self.stop = Some(Some(fault.message)),
            FaultKind::Unreachable | FaultKind::RateLimited(_) if exhausted => self.stop = Some(Some(fault.message)),
            FaultKind::RateLimited(hint) => {
                retry_from = hint.map_or(retry_from, |wait| now + wait.min(2 * LONGEST_DELAY_MS));
                self.quiet_until = self.quiet_until.max(retry_from);
                (self.at_once, self.successes_since_slowdown) = (self.at_once.div_ceil(2), 0);
            }
            FaultKind::Passing | FaultKind::Unreachable => {}
        }
        self.waiting.push((retry_from, call));
        None
    }

    fn succeeded(&mut self) {
        (self.contacted, self.failures_in_a_row) = (true, 0);
        self.successes_since_slowdown += 1;
        if self.successes_since_slowdown >= 2 * self.at_once {
            (self.at_once, self.successes_since_slowdown) = ((self.at_once + 1).min(self.most_at_once), 0);
        }
    }

    fn give_up(&mut self, fault: Fault) -> Reply {
        self.failures_in_a_row += 1;
        if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW {
            self.stop = Some(Some(format!("{MAX_FAILURES_IN_A_ROW} calls in a row failed. {}", fault.message)));
        }
        Reply::failed(fault.message)
    }

    /// Doubles with each attempt. The jitter keeps calls that failed together from returning together.
    fn delay(&mut self, attempt: u32) -> u64 {
        let full = (FIRST_DELAY_MS << attempt.saturating_sub(1).min(16)).min(LONGEST_DELAY_MS);
        (full as f64 * (0.5 + self.dice.unit() / 2.0)) as u64
    }
}

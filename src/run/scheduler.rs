//! Decides which call to send and when. It does no I/O: the caller brings the time and the results.

mod purse;
mod streak;

use std::collections::{HashMap, VecDeque};

use purse::Purse;
use streak::Streaks;

use crate::hash::Dice;
use crate::model::{Ending, Fault, FaultKind, Reply};

/// A server that has never answered is more likely misaddressed than busy.
const MAX_ATTEMPTS_BEFORE_CONTACT: u32 = 2;
const FIRST_DELAY_MS: u64 = 1_000;
const LONGEST_DELAY_MS: u64 = 60_000;
/// How often calls are tried while the browser is offline, in case it never says that it is back.
const OFFLINE_DELAY_MS: u64 = 15_000;
/// A connection that broke after this long may have carried the request, which is then billed.
const BILLABLE_AFTER_MS: u64 = 2_000;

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

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    pub at_once: usize,
    /// How often one call is sent before it is given up.
    pub attempts: u32,
    pub per_minute: Option<u32>,
    pub timeout_ms: Option<u64>,
    /// What is left under the spending cap, in US$.
    pub allowance: Option<f64>,
}

impl Limits {
    pub fn new(at_once: usize) -> Self {
        Self { at_once: at_once.max(1), attempts: 6, per_minute: None, timeout_ms: None, allowance: None }
    }
}

/// What the scheduler knows of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ticket {
    /// The most that it can cost, in US$.
    pub worst: f64,
    /// Equal for calls that ask about one frame.
    pub frame: Option<u64>,
    /// Equal for calls with one cached prefix. The first goes alone, so that the rest find the cache filled.
    pub prefix: Option<u64>,
}

/// What became of a call that ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landing {
    /// The reply to log, unless the call is to be tried again.
    pub reply: Option<Reply>,
    /// What was counted against the cap for want of a known cost.
    pub unbilled: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Open {
    ticket: Ticket,
    attempts: u32,
}

#[derive(Debug)]
pub struct Scheduler {
    limits: Limits,
    added: usize,
    open: HashMap<usize, Open>,
    fresh: VecDeque<usize>,
    /// Calls to try again, each with the time from which it may go.
    waiting: Vec<(u64, usize)>,
    /// When each was sent.
    in_flight: HashMap<usize, u64>,
    /// For each prefix, the call that is filling the cache, or `None` once it is filled.
    prefixes: HashMap<u64, Option<usize>>,
    at_once: usize,
    slowed_at: Option<u64>,
    successes_since_slowdown: usize,
    quiet_until: u64,
    offline_until: u64,
    contacted: bool,
    streaks: Streaks,
    purse: Purse,
    stop: Option<Option<String>>,
    dice: Dice,
}

impl Scheduler {
    pub fn new(calls: usize, at_once: usize, seed: u64) -> Self {
        let mut scheduler = Self::within(Limits::new(at_once), seed);
        (0..calls).for_each(|_| _ = scheduler.add(Ticket::default()));
        scheduler
    }

    /// A scheduler with no calls yet.
    pub fn within(limits: Limits, seed: u64) -> Self {
        Self {
            limits,
            added: 0,
            open: HashMap::new(),
            fresh: VecDeque::new(),
            waiting: Vec::new(),
            in_flight: HashMap::new(),
            prefixes: HashMap::new(),
            at_once: limits.at_once,
            slowed_at: None,
            successes_since_slowdown: 0,
            quiet_until: 0,
            offline_until: 0,
            contacted: false,
            streaks: Streaks::default(),
            purse: Purse::new(limits.allowance),
            stop: None,
            dice: Dice::new(seed),
        }
    }

    /// Takes one more call, and returns its index.
    pub fn add(&mut self, ticket: Ticket) -> usize {
        self.open.insert(self.added, Open { ticket, attempts: 0 });
        self.fresh.push_back(self.added);
        self.added += 1;
        self.added - 1
    }

    /// How many calls have not been sent at all.
    pub fn unsent(&self) -> usize {
        self.fresh.len()
    }

    /// Sends nothing more. Calls in flight still end, since they are paid for.
    pub fn pause(&mut self) {
        self.stop.get_or_insert(None);
    }

    /// What the calls in flight may cost, when there is a cap.
    pub fn at_stake(&self) -> f64 {
        self.purse.held()
    }

    pub fn step(&mut self, now: u64) -> Step {
        if self.open.is_empty() {
            return Step::Done;
        }
        if let Some(reason) = &self.stop {
            return if self.in_flight.is_empty() { Step::Stopped(reason.clone()) } else { self.wait(None) };
        }
        if let Some(until) = Some(self.quiet_until.max(self.offline_until)).filter(|&until| now < until) {
            return self.wait(Some(until));
        }
        if self.in_flight.len() >= self.at_once {
            return self.wait(None);
        }
        let Some(call) = self.next(now) else { return self.wait(self.waiting.iter().map(|&(from, _)| from).min()) };
        let open = self.open.entry(call).or_default();
        if !self.purse.hold(call, open.ticket.worst) {
            // A call in flight will mostly cost less than is held for it.
            return if self.in_flight.is_empty() {
                Step::Stopped(Some(purse::REACHED.into()))
            } else {
                self.wait(None)
            };
        }
        open.attempts += 1;
        open.ticket.prefix.map(|prefix| self.prefixes.entry(prefix).or_insert(Some(call)));
        self.waiting.retain(|&(_, other)| other != call);
        self.fresh.iter().position(|&other| other == call).map(|at| self.fresh.remove(at));
        self.in_flight.insert(call, now);
        // Even spacing keeps every minute within the limit, wherever the server starts counting.
        self.limits.per_minute.inspect(|&most| self.quiet_until = now + 60_000u64.div_ceil(most.max(1).into()));
        Step::Send(call)
    }

    fn next(&self, now: u64) -> Option<usize> {
        let due = self.waiting.iter().filter(|&&(from, _)| from <= now).map(|&(_, call)| call);
        // With many retries waiting the server is in trouble, and fresh calls would only join them.
        let has_room = self.waiting.len() < 4 * self.limits.at_once;
        let filler = |call: &usize| *self.prefixes.get(&self.open.get(call)?.ticket.prefix?)?;
        due.chain(self.fresh.iter().copied().take_while(|_| has_room)).find(|call| filler(call).is_none())
    }

    fn wait(&self, until: Option<u64>) -> Step {
        let first_sent = self.in_flight.values().min();
        let deadline = first_sent.zip(self.limits.timeout_ms).map(|(sent, timeout)| sent + timeout);
        Step::Wait(until.into_iter().chain(deadline).min())
    }

    /// The calls that have run out of time. The caller drops each, and ends it with a passing fault.
    pub fn overdue(&self, now: u64) -> Vec<usize> {
        self.in_flight.iter().filter(|&(_, &sent)| self.is_late(sent, now)).map(|(&call, _)| call).collect()
    }

    fn is_late(&self, sent: u64, now: u64) -> bool {
        self.limits.timeout_ms.is_some_and(|timeout| now >= sent + timeout)
    }

    /// Takes the result of a call that was sent. Returns the reply to log, unless the call is to be tried again.
    pub fn ended(&mut self, call: usize, now: u64, result: Result<Reply, Fault>) -> Option<Reply> {
        self.landed(call, now, result, None).reply
    }

    /// As `ended`, with what the call cost if that is known.
    pub fn landed(&mut self, call: usize, now: u64, result: Result<Reply, Fault>, cost: Option<f64>) -> Landing {
        let (sent, Open { ticket, attempts }) = self.take_down(call, result.is_ok());
        let may_be_billed = match &result {
            Ok(reply) => reply.ending != Ending::Refused,
            Err(fault) if fault.kind == FaultKind::Unreachable => now >= sent + BILLABLE_AFTER_MS,
            Err(_) => self.is_late(sent, now),
        };
        let unbilled = self.purse.settle(call, cost, may_be_billed);
        let reply = match result {
            Ok(reply) => {
                self.succeeded();
                Some(reply)
            }
            Err(fault) => self.failed(call, attempts, (sent, now), fault),
        };
        if let Some(reply) = &reply {
            self.open.remove(&call);
            self.streaks.add(reply, ticket.frame).map(|reason| self.stop.insert(Some(reason)));
        }
        Landing { reply, unbilled }
    }

    /// Takes a call that could not be made because the browser is offline. It waits, and loses no attempt.
    pub fn went_offline(&mut self, call: usize, now: u64) -> Landing {
        let (sent, _) = self.take_down(call, false);
        self.open.entry(call).and_modify(|open| open.attempts = open.attempts.saturating_sub(1));
        self.waiting.push((now, call));
        self.offline_until = now + OFFLINE_DELAY_MS;
        Landing { reply: None, unbilled: self.purse.settle(call, None, now >= sent + BILLABLE_AFTER_MS) }
    }

    pub fn is_offline(&self, now: u64) -> bool {
        now < self.offline_until
    }

    /// True once the server has answered anything.
    pub fn has_contact(&self) -> bool {
        self.contacted
    }

    pub fn came_online(&mut self) {
        self.offline_until = 0;
    }

    /// Removes a call from those in flight, and returns when it was sent.
    fn take_down(&mut self, call: usize, was_answered: bool) -> (u64, Open) {
        let open = self.open.get(&call).copied().unwrap_or_default();
        match open.ticket.prefix {
            Some(prefix) if was_answered => _ = self.prefixes.insert(prefix, None),
            _ => self.prefixes.retain(|_, filler| *filler != Some(call)),
        }
        (self.in_flight.remove(&call).unwrap_or_default(), open)
    }

    fn succeeded(&mut self) {
        self.contacted = true;
        self.successes_since_slowdown += 1;
        if self.successes_since_slowdown >= 2 * self.at_once {
            (self.at_once, self.successes_since_slowdown) = ((self.at_once + 1).min(self.limits.at_once), 0);
        }
    }

    fn failed(&mut self, call: usize, attempts: u32, (sent, now): (u64, u64), fault: Fault) -> Option<Reply> {
        self.contacted |= fault.kind != FaultKind::Unreachable;
        let exhausted = attempts >= if self.contacted { self.limits.attempts } else { MAX_ATTEMPTS_BEFORE_CONTACT };
        let mut retry_from = now + self.delay(attempts);
        match fault.kind {
            FaultKind::Rejected => return Some(Reply::failed(fault.message)),
            FaultKind::Passing if exhausted => return Some(Reply::failed(fault.message)),
            // These say nothing about the question, so the run stops and the call stays to be made.
            FaultKind::Fatal => self.stop = Some(Some(fault.message)),
            FaultKind::Unreachable | FaultKind::RateLimited(_) if exhausted => self.stop = Some(Some(fault.message)),
            FaultKind::RateLimited(hint) => {
                retry_from = hint.map_or(retry_from, |wait| now + wait.min(2 * LONGEST_DELAY_MS));
                self.quiet_until = self.quiet_until.max(retry_from);
                // Calls that were turned away together are one complaint.
                if self.slowed_at.is_none_or(|slowed| sent >= slowed) {
                    (self.at_once, self.slowed_at) = (self.at_once.div_ceil(2), Some(now));
                }
                self.successes_since_slowdown = 0;
            }
            FaultKind::Passing | FaultKind::Unreachable => {}
        }
        self.waiting.push((retry_from, call));
        None
    }

    /// Doubles with each attempt. The jitter keeps calls that failed together from returning together.
    fn delay(&mut self, attempt: u32) -> u64 {
        let full = (FIRST_DELAY_MS << attempt.saturating_sub(1).min(16)).min(LONGEST_DELAY_MS);
        (full as f64 * (0.5 + self.dice.unit() / 2.0)) as u64
    }
}

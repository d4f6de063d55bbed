//! The one loop that calls a model: it does what the scheduler says, and stores each reply before going on.

use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Fuse, FutureExt};
use futures::stream::{FuturesUnordered, StreamExt};
use gloo::timers::future::TimeoutFuture;

use super::pictures::Easel;
use super::store::Store;
use super::{http, now};
use crate::model::{Call, Fault, FaultKind, chat};
use crate::run::Entry;
use crate::run::scheduler::{Scheduler, Step};
use crate::settings::Connection;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Send nothing more, and wait for the calls in flight.
    Pause,
    /// Stop now, and abandon the calls in flight.
    Cancel,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Done,
    /// By the user.
    Stopped,
    /// For a reason that the user must deal with.
    Halted(String),
}

/// The run as the driver sees it.
#[expect(async_fn_in_trait, reason = "the page has one thread")]
pub trait Ledger {
    fn pending(&self) -> Vec<Call>;
    async fn record(&self, entry: Entry) -> Result<(), String>;
    /// Tells why a call is being tried again.
    fn retrying(&self, cause: &str);
}

/// Makes the ledger's pending calls, round after round, until there are none.
pub async fn drive(
    store: &Store,
    connection: &Connection,
    key: &str,
    ledger: &impl Ledger,
    mut commands: UnboundedReceiver<Command>,
) -> End {
    let mut easel = Easel::data_urls(store);
    let mut is_paused = false;
    loop {
        let calls = ledger.pending();
        if calls.is_empty() || is_paused {
            return if calls.is_empty() { End::Done } else { End::Stopped };
        }
        let mut scheduler = Scheduler::new(calls.len(), connection.at_once, now());
        let mut in_flight = FuturesUnordered::new();
        loop {
            let mut timer = match scheduler.step(now()) {
                Step::Send(index) => {
                    let body = easel
                        .request(&calls[index].prompt)
                        .await
                        .map(|request| chat::body(&connection.endpoint, &request));
                    in_flight.push(async move {
                        match body {
                            Ok(body) => (index, http::complete(&connection.endpoint, key, body).await),
                            Err(cause) => (index, Err(Fault::new(FaultKind::Fatal, cause))),
                        }
                    });
                    continue;
                }
                Step::Wait(Some(until)) => TimeoutFuture::new(until.saturating_sub(now()) as u32).fuse(),
                Step::Wait(None) => Fuse::terminated(),
                Step::Done => break,
                Step::Stopped(reason) => return reason.map_or(End::Stopped, End::Halted),
            };
            futures::select_biased! {
                command = commands.select_next_some() => match command {
                    Command::Cancel => return End::Stopped,
                    Command::Pause => {
                        is_paused = true;
                        scheduler.pause();
                    }
                },
                (index, result) = in_flight.select_next_some() => {
                    let cause = result.as_ref().err().map(|fault| fault.message.clone());
                    match scheduler.ended(index, now(), result) {
                        // With no place to keep replies, more calls would be money thrown away.
                        Some(reply) => if let Err(cause) = ledger.record(Entry::Reply { call: calls[index].key.clone(), reply }).await {
                            return End::Halted(cause);
                        },
                        None => ledger.retrying(&cause.unwrap_or_default()),
                    }
                },
                () = timer => {},
            }
        }
    }
}

//! Runs that are calling a model. They go on while the user moves about the page.

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::future::{Either, select};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::app::App;
use super::route::Route;
use crate::browser::driver::{self, Command, End, Ledger};
use crate::browser::{fresh_id, now, tab};
use crate::bundle::Bundle;
use crate::model::{Call, Responder};
use crate::run::{Entry, Plan, Progress, Run, Work};
use crate::settings::{Connection, Settings};

#[derive(Clone, Debug)]
pub struct Job {
    pub state: JobState,
    pub progress: Progress,
    /// Why a call is being tried again, until one succeeds.
    pub trouble: Option<String>,
    /// When it started, and how many calls were done by then.
    pub since: (u64, usize),
    commands: UnboundedSender<Command>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JobState {
    /// Waiting for another job on the same server, so that the server's limit holds across runs.
    Queued,
    Running,
    Pausing,
    Ended(End),
}

impl Job {
    pub fn is_live(&self) -> bool {
        !matches!(self.state, JobState::Ended(_))
    }
}

/// Why work cannot be started as things are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The user has never called this address: the run came from someone else.
    UnknownAddress,
    NeedsKey,
}

struct RunLedger {
    app: App,
    job: (String, Work),
}

impl RunLedger {
    fn update(&self, edit: impl FnOnce(&mut Job)) {
        self.app.jobs.update(|jobs| _ = jobs.get_mut(&self.job).map(edit));
    }

    fn with_run<T: Default>(&self, read: impl FnOnce(&Run) -> T) -> T {
        self.app.library.with_untracked(|library| library.run(&self.job.0).map(|run| read(run)).unwrap_or_default())
    }
}

impl Ledger for RunLedger {
    fn pending(&self) -> Vec<Call> {
        let (progress, pending) = self.with_run(|run| (run.progress(self.job.1), run.pending(self.job.1)));
        self.update(|job| job.progress = progress);
        pending
    }

    async fn record(&self, entry: Entry) -> Result<(), String> {
        let is_missing = matches!(&entry, Entry::Reply { reply, .. } if reply.ending.is_missing());
        self.app.append_quietly(&self.job.0, vec![entry]).await?;
        self.update(|job| {
            job.progress.done += 1;
            job.progress.missing += usize::from(is_missing);
            job.trouble = None;
        });
        Ok(())
    }

    fn retrying(&self, cause: &str) {
        self.update(|job| job.trouble = Some(cause.to_owned()));
    }
}

impl App {
    /// A run of this plan, with a fresh id and an unused name. It is not stored yet.
    pub fn new_run(self, name: &str, bundle: &Bundle, responder: Responder, plan: Plan) -> Run {
        let name = self.library.with_untracked(|library| library.unused_run_name(name));
        Run { started: Some(now()), ..Run::new(fresh_id(), name, bundle, responder, plan) }
    }

    /// Stores new runs, starts them and shows their progress.
    pub fn launch(self, runs: Vec<Run>) {
        self.work("Starting", async move |_| {
            let ids: Vec<String> = runs.iter().map(|run| run.id.clone()).collect();
            self.save(|library| {
                runs.into_iter()
                    .for_each(|run| library.put_run(Run { name: library.unused_run_name(&run.name), ..run }))
            })
            .await?;
            ids.iter().for_each(|id| self.start(id, Work::Answers));
            self.go(Route::to("run").with_list("runs", &ids));
            Ok(())
        });
    }

    pub fn is_working_on(self, run: &str) -> bool {
        self.jobs.with_untracked(|jobs| jobs.iter().any(|((id, _), job)| id == run && job.is_live()))
    }

    /// The connection and key for a run's work. Tracks the library and the keys.
    pub fn access(self, run: &Run, work: Work) -> Result<(Connection, String), Obstacle> {
        let endpoint = run.endpoint(work).ok_or(Obstacle::UnknownAddress)?;
        let known =
            self.library.with(Settings::of).connection(&endpoint.url).cloned().ok_or(Obstacle::UnknownAddress)?;
        let key = self.keys.with(|keys| keys.get(&endpoint.url).cloned());
        let key = key.or_else(|| (!known.uses_key).then(String::new)).ok_or(Obstacle::NeedsKey)?;
        Ok((Connection { endpoint: endpoint.clone(), ..known }, key))
    }

    /// Makes a run's pending calls, unless something is in the way; the progress panel says what.
    pub fn start(self, id: &str, work: Work) {
        let Some(run) = self.library.with_untracked(|library| library.run(id).cloned()) else { return };
        let Ok((connection, key)) = untrack(|| self.access(&run, work)) else { return };
        let ledger = RunLedger { app: self, job: (id.to_owned(), work) };
        if self.jobs.with_untracked(|jobs| jobs.get(&ledger.job).is_some_and(Job::is_live)) {
            return;
        }
        let (commands, receiver) = unbounded();
        let job =
            Job { state: JobState::Queued, progress: run.progress(work), trouble: None, since: (now(), 0), commands };
        self.jobs.update(|jobs| _ = jobs.insert(ledger.job.clone(), job));
        tab::set_running(id, work, true);
        spawn_local(async move {
            let end = self.see_through(&ledger, &connection, &key, receiver).await;
            tab::set_running(&ledger.job.0, work, false);
            ledger.update(|job| job.state = JobState::Ended(end));
            self.announce();
        });
    }

    async fn see_through(
        self,
        ledger: &RunLedger,
        connection: &Connection,
        key: &str,
        mut commands: UnboundedReceiver<Command>,
    ) -> End {
        let (id, work) = &ledger.job;
        let server = tab::turn_at(connection.endpoint.url.as_str());
        let Either::Left((_turn, _)) = select(server.lock_owned(), commands.next()).await else { return End::Stopped };
        let Some(_lock) = tab::lock(&format!("{id}-{work:?}")).await else {
            return End::Halted("Another tab is working on this run.".to_owned());
        };
        // That other tab may have got further than this one knows.
        match self.store().log(id).await {
            Ok(log) => _ = self.library.update_untracked(|library| library.run_mut(id).map(|run| run.log = log)),
            Err(error) => return End::Halted(error.to_string()),
        }
        let done = ledger.with_run(|run| run.progress(*work).done);
        ledger.update(|job| (job.state, job.since) = (JobState::Running, (now(), done)));
        driver::drive(&self.store(), connection, key, ledger, commands).await
    }

    pub fn command(self, id: &str, work: Work, command: Command) {
        tab::set_running(id, work, false);
        self.jobs.update(|jobs| {
            if let Some(job) = jobs.get_mut(&(id.to_owned(), work)).filter(|job| job.is_live()) {
                let _ = job.commands.unbounded_send(command);
                job.state = JobState::Pausing;
            }
        });
    }

    /// Logs entries that bring up new calls, and then makes those calls.
    pub fn start_after(self, id: String, work: Work, entries: Vec<Entry>) {
        spawn_local(async move {
            match self.append_quietly(&id, entries).await {
                Ok(()) => self.start(&id, work),
                Err(cause) => self.alert.set(Some(cause)),
            }
            self.announce();
        });
    }
}

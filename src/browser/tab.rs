//! What one tab must know about itself and about the others.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use futures::channel::oneshot;
use futures::lock::Mutex;
use js_sys::{Function, Promise, Reflect};
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Storage;

use crate::run::Work;

const RUNNING: &str = "trocar-running-1";

/// Held while a tab works on a run, so that no other tab pays for the same calls. A dead tab's lock frees itself.
pub struct Lock(Option<Function>);

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.iter().for_each(|release| _ = release.call0(&JsValue::NULL));
    }
}

/// `None` when another tab holds the lock. Pages served without HTTPS have no locks, and always get one.
pub async fn lock(name: &str) -> Option<Lock> {
    // web-sys keeps the Web Locks API behind an unstable flag.
    let locks = Reflect::get(&gloo::utils::window().navigator(), &"locks".into()).unwrap_or_default();
    let Some(request) =
        Reflect::get(&locks, &"request".into()).ok().and_then(|request| request.dyn_into::<Function>().ok())
    else {
        return Some(Lock(None));
    };
    let (sender, receiver) = oneshot::channel();
    let granted = Closure::once_into_js(move |lock: JsValue| {
        let mut release = None;
        let held = Promise::new(&mut |resolve, _| release = Some(resolve));
        let _ = sender.send(Some(Lock(release)).filter(|_| !lock.is_null()));
        held
    });
    let options = js_sys::JSON::parse(r#"{"ifAvailable": true}"#).ok()?;
    request.call3(&locks, &format!("trocar-{name}").into(), &options, &granted).ok()?;
    receiver.await.ok()?
}

/// The queue of this tab's jobs for one server.
pub fn turn_at(server: &str) -> Arc<Mutex<()>> {
    thread_local! {
        static QUEUES: RefCell<HashMap<String, Arc<Mutex<()>>>> = RefCell::default();
    }
    QUEUES.with_borrow_mut(|queues| queues.entry(server.to_owned()).or_default().clone())
}

fn session() -> Option<Storage> {
    gloo::utils::window().session_storage().ok()?
}

/// The work that this tab was doing. It outlives a reload but not the tab, so a run goes on after
/// a reload and never starts by itself on another day.
pub fn running() -> Vec<(String, Work)> {
    let stored = session().and_then(|storage| storage.get_item(RUNNING).ok()?);
    stored.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

pub fn set_running(run: &str, work: Work, is_running: bool) {
    let mut jobs = running();
    jobs.retain(|job| *job != (run.to_owned(), work));
    jobs.extend(is_running.then(|| (run.to_owned(), work)));
    if let Some(storage) = session() {
        let _ = storage.set_item(RUNNING, &crate::format::to_json(&jobs));
    }
}

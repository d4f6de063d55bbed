//! The library in IndexedDB. Records are the same versioned JSON as the exported files.
//!
//! A run's log is kept apart from its plan, a batch of entries per record, so that storing a reply is one small write.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use idb::builder::{IndexBuilder, ObjectStoreBuilder};
use idb::{Database, KeyPath, ObjectStore, Query, Transaction, TransactionMode};
use js_sys::{Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};

use crate::format;
use crate::hash::Sha256Hex;
use crate::library::Library;
use crate::run::{Entry, Log, Run};

const NAME: &str = "trocar";
const VERSION: u32 = 1;
const FILES: &str = "files";
const BUNDLES: &str = "bundles";
const RUNS: &str = "runs";
const LOG: &str = "log";
const DOCUMENTS: &str = "documents";
const WAITING: &str = "waiting/files";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("The browser's storage failed ({0}). It may be full, or blocked for this site.")]
    Database(String),
    #[error("The browser refused to store more. Delete a benchmark or a run, or free some disk space.")]
    Aborted,
    #[error("A stored record cannot be read: {0}")]
    Record(#[from] serde_json::Error),
}

impl From<idb::Error> for StoreError {
    fn from(error: idb::Error) -> Self {
        Self::Database(error.to_string())
    }
}

impl From<StoreError> for String {
    fn from(error: StoreError) -> Self {
        error.to_string()
    }
}

#[derive(Clone, Debug)]
pub struct Store(Rc<Database>);

impl Store {
    pub async fn open() -> Result<Self, StoreError> {
        let by_run = IndexBuilder::new("run".to_owned(), KeyPath::new_single("run"));
        let mut builder = Database::builder(NAME)
            .version(VERSION)
            .add_object_store(ObjectStoreBuilder::new(LOG).auto_increment(true).add_index(by_run));
        for name in [FILES, BUNDLES, RUNS, DOCUMENTS] {
            builder = builder.add_object_store(ObjectStoreBuilder::new(name));
        }
        Ok(Self(Rc::new(builder.build().await?)))
    }

    fn reader(&self, name: &str) -> Result<ObjectStore, StoreError> {
        Ok(self.0.transaction(&[name], TransactionMode::ReadOnly)?.object_store(name)?)
    }

    fn writer(&self, names: &[&str]) -> Result<Transaction, StoreError> {
        Ok(self.0.transaction(names, TransactionMode::ReadWrite)?)
    }

    pub async fn put_file(&self, hash: &Sha256Hex, bytes: &[u8]) -> Result<(), StoreError> {
        let transaction = self.writer(&[FILES])?;
        transaction.object_store(FILES)?.put(&Uint8Array::from(bytes), Some(&hash.as_str().into()))?;
        committed(transaction).await
    }

    /// The file as the browser holds it, outside wasm memory.
    pub async fn file_array(&self, hash: &Sha256Hex) -> Option<Uint8Array> {
        self.reader(FILES).ok()?.get(JsValue::from(hash.as_str())).ok()?.await.ok()??.dyn_into().ok()
    }

    pub async fn file(&self, hash: &Sha256Hex) -> Option<Vec<u8>> {
        self.file_array(hash).await.map(|array| array.to_vec())
    }

    pub async fn file_hashes(&self) -> Result<HashSet<String>, StoreError> {
        Ok(self.reader(FILES)?.get_all_keys(None, None)?.await?.iter().filter_map(JsValue::as_string).collect())
    }

    async fn texts(&self, name: &str) -> Result<Vec<(String, String)>, StoreError> {
        let store = self.reader(name)?;
        let (keys, values) = (store.get_all_keys(None, None)?.into_future(), store.get_all(None, None)?.into_future());
        let (keys, values) = futures::try_join!(keys, values)?;
        Ok(keys.iter().zip(&values).filter_map(|(key, value)| key.as_string().zip(value.as_string())).collect())
    }

    /// Everything stored, and a message for each record that cannot be read. Such a record is left as it is.
    pub async fn load(&self) -> Result<(Library, Vec<String>), StoreError> {
        let (mut library, mut problems) = (Library::default(), Vec::new());
        for (id, text) in self.texts(BUNDLES).await? {
            match format::read_bundle(&text) {
                Ok(bundle) => library.put_bundle(bundle),
                Err(error) => problems.push(format!("The stored benchmark “{id}” cannot be opened: {error}.")),
            }
        }
        for (id, text) in self.texts(RUNS).await? {
            match (format::read_run(&text), self.log(&id).await) {
                (Ok(run), Ok(log)) => library.put_run(Run { log, ..run }),
                (Err(error), _) => problems.push(format!("The stored run “{id}” cannot be opened: {error}.")),
                (_, Err(error)) => problems.push(format!("The stored run “{id}” cannot be opened. {error}")),
            }
        }
        library.runs.sort_by(|a, b| (a.started, &a.name).cmp(&(b.started, &b.name)));
        library.documents = self.texts(DOCUMENTS).await?.into_iter().map(|(key, text)| (key, text.into())).collect();
        if let Some(text) = library.documents.remove(WAITING) {
            match format::read_waiting(&text) {
                Ok(waiting) => library.waiting = Arc::new(waiting),
                Err(error) => problems.push(format!("The list of waiting files cannot be opened: {error}.")),
            }
        }
        Ok((library, problems))
    }

    pub async fn log(&self, run: &str) -> Result<Log, StoreError> {
        let mut log = Log::default();
        for record in self.reader(LOG)?.index("run")?.get_all(Some(Query::Key(run.into())), None)?.await? {
            let text = Reflect::get(&record, &"entries".into()).ok().and_then(|entries| entries.as_string());
            log.extend(serde_json::from_str::<Vec<Entry>>(&text.unwrap_or_default())?);
        }
        Ok(log)
    }

    pub async fn append(&self, run: &str, entries: &[Entry]) -> Result<(), StoreError> {
        let transaction = self.writer(&[LOG])?;
        add_entries(&transaction, run, entries)?;
        committed(transaction).await
    }

    /// Writes what differs between the two libraries: all of it, or none.
    pub async fn save(&self, before: &Library, after: &Library) -> Result<(), StoreError> {
        let changed: Vec<&Arc<Run>> =
            after.runs.iter().filter(|run| !before.run(&run.id).is_some_and(|old| Arc::ptr_eq(old, run))).collect();
        // How much of each changed run's stored log still holds.
        let kept: HashMap<&str, usize> = changed
            .iter()
            .filter_map(|run| before.run(&run.id).filter(|old| run.log.entries().starts_with(old.log.entries())))
            .map(|old| (&*old.id, old.log.entries().len()))
            .collect();
        let is_stale = |old: &&Arc<Run>| {
            after.run(&old.id).is_none_or(|run| !Arc::ptr_eq(old, run) && !kept.contains_key(&*old.id))
        };
        let mut stale_records = Vec::new();
        for old in before.runs.iter().filter(is_stale) {
            stale_records.extend(
                self.reader(LOG)?.index("run")?.get_all_keys(Some(Query::Key(old.id.as_str().into())), None)?.await?,
            );
        }

        let transaction = self.writer(&[FILES, BUNDLES, RUNS, LOG, DOCUMENTS])?;
        let put = |store: &str, key: &str, text: &str| {
            transaction.object_store(store)?.put(&text.into(), Some(&key.into())).map(drop)
        };
        let delete = |store: &str, key: JsValue| transaction.object_store(store)?.delete(key).map(drop);
        stale_records.into_iter().try_for_each(|key| delete(LOG, key))?;
        for bundle in
            after.bundles.iter().filter(|bundle| !before.bundle(&bundle.id).is_some_and(|old| Arc::ptr_eq(old, bundle)))
        {
            put(BUNDLES, &bundle.id, &format::write_bundle(bundle))?;
        }
        for run in changed {
            put(RUNS, &run.id, &format::write_run(&Run { log: Log::default(), ..Run::clone(run) }))?;
            add_entries(&transaction, &run.id, &run.log.entries()[kept.get(&*run.id).copied().unwrap_or(0)..])?;
        }
        for (key, text) in after.documents.iter().filter(|(key, text)| before.documents.get(*key) != Some(text)) {
            put(DOCUMENTS, key, text)?;
        }
        if before.waiting != after.waiting {
            put(DOCUMENTS, WAITING, &format::write_waiting(&after.waiting))?;
        }

        let bundles = before.bundles.iter().filter(|old| after.bundle(&old.id).is_none()).map(|old| (BUNDLES, &old.id));
        let runs = before.runs.iter().filter(|old| after.run(&old.id).is_none()).map(|old| (RUNS, &old.id));
        let removed: Vec<(&str, &String)> = bundles.chain(runs).collect();
        let documents =
            before.documents.keys().filter(|key| !after.documents.contains_key(*key)).map(|key| (DOCUMENTS, key));
        removed.iter().copied().chain(documents).try_for_each(|(store, key)| delete(store, key.into()))?;
        if !removed.is_empty() || after.waiting.images.len() < before.waiting.images.len() {
            let unused = before.files_in_use();
            unused.difference(&after.files_in_use()).try_for_each(|hash| delete(FILES, hash.as_str().into()))?;
        }
        committed(transaction).await
    }
}

fn add_entries(transaction: &Transaction, run: &str, entries: &[Entry]) -> Result<(), StoreError> {
    if !entries.is_empty() {
        let record = Object::new();
        for (field, text) in [("run", run), ("entries", &format::to_json(&entries))] {
            Reflect::set(&record, &field.into(), &text.into())
                .map_err(|error| StoreError::Database(super::describe(error)))?;
        }
        transaction.object_store(LOG)?.add(&record, None)?;
    }
    Ok(())
}

async fn committed(transaction: Transaction) -> Result<(), StoreError> {
    if transaction.await?.is_committed() { Ok(()) } else { Err(StoreError::Aborted) }
}

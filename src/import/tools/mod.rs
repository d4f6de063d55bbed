//! Files that other tools write, each read into a plain table.

pub mod embedded;
pub mod inspect;
pub mod long_tsv;
pub mod parquet;
pub mod python;
mod zstd;

use super::Problem;

/// Runs another crate's decoder, which may panic on a damaged file. In the page a panic ends the worker, and the
/// import with it, before anything is saved.
pub fn guarded<T>(what: &str, decode: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Problem::new(format!("the {what} is damaged"))))
}

//! Importers.

use serde_json::Value;

use super::table::Table;
use super::{Problem, Report};
use crate::library::Library;
use crate::model::RecordedFile;

#[derive(Debug)]
pub struct Found;

/// Reads a file that is one JSON object; `None` when it is of another kind.
pub fn read_document(_path: &str, _document: &Value) -> Option<Result<Found, Problem>> {
    None
}

/// Reads a table; `None` when it is of another kind.
pub fn read_table(_path: &str, _table: &Table) -> Option<Result<Found, Problem>> {
    None
}

/// Adds what the files held, and returns the ids of their runs.
pub fn add(_library: &mut Library, _found: Vec<(RecordedFile, Found)>, _report: &mut Report) -> Vec<String> {
    Vec::new()
}

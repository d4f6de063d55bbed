//! Tells what a text file is from what it holds, and reads it.

use serde_json::Value;

use super::datasets::{self, Parsed};
use super::labels::Labels;
use super::predictions::{self, Prediction};
use super::question::Question;
use super::table::{self, Table};
use super::{Addition, Input, Intake, Problem, box_table, choice, cvs, own, surgcheck, votes};
use crate::bundle::Bundle;
use crate::format;
use crate::inspect::{NOTES, Notes};
use crate::run::Run;
use crate::text::clipped;

/// Extensions of the files that are read. Within them, content decides.
pub const EXTENSIONS: [&str; 10] = ["json", "jsonl", "ndjson", "csv", "tsv", "tab", "txt", "xlsx", "xlsm", "xls"];

#[derive(Debug)]
pub enum Found {
    Bundle(Box<Bundle>),
    Run(Box<Run>),
    Notes(Notes),
    /// One side of SurgCheck's pairs.
    Questions(Vec<Question>),
    Predictions(Vec<Prediction>),
    /// Labels on Endoscapes frames, and what to call them.
    Labels(Vec<Labels>, &'static str),
    Cvs(Box<cvs::Found>),
    Choice(Box<choice::Found>),
    Dataset(Box<datasets::Found>),
    Addition(Box<dyn Addition>),
    /// A well-formed file of no known kind, and why.
    Unknown(String),
}

pub fn open(path: &str, input: &Input, _intake: &mut Intake) -> Result<Found, Problem> {
    read(path, &input.bytes()?)
}

pub fn read(path: &str, bytes: &[u8]) -> Result<Found, Problem> {
    if bytes.starts_with(b"PK\x03\x04") {
        return match table::workbook::read(bytes)? {
            Some(table) => read_table(path, &table),
            None => Ok(Found::Unknown("no sheet holds a table".to_owned())),
        };
    }
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Ok(Found::Unknown("it is an old or password-protected Office file; save it as plain xlsx".to_owned()));
    }
    let text = table::decode(bytes)?;
    let extension = super::files::extension(path);
    if text.trim().is_empty() {
        return Ok(Found::Unknown("the file is empty".to_owned()));
    }
    if extension.contains("json") || text.trim_start().starts_with('{') {
        return read_json(path, &text);
    }
    match Table::from_delimited(&text) {
        // Plain text is usually a note or a list, and no broken table.
        Err(_) if extension == "txt" => Ok(Found::Unknown("it is not a table".to_owned())),
        table => read_table(path, &table?),
    }
}

fn read_json(path: &str, text: &str) -> Result<Found, Problem> {
    #[derive(serde::Deserialize)]
    struct Labelled {
        format: String,
    }
    match serde_json::from_str::<Labelled>(text) {
        Ok(file) if file.format == format::BUNDLE.name => return Ok(Found::Bundle(own::read_bundle(text)?.into())),
        Ok(file) if file.format == format::RUN.name => return Ok(Found::Run(own::read_run(text)?.into())),
        Ok(file) if file.format == NOTES.name => return Notes::read(text).map(Found::Notes).map_err(Problem::new),
        _ => {}
    }
    let values = table::json_values(text)?;
    let parsed = if let [(_, document)] = &values[..] { Parsed::Document(document) } else { Parsed::Lines(&values) };
    if let Some(found) = super::batch::read(&values).or_else(|| datasets::read(path, parsed)) {
        return found;
    }
    if let [(_, document @ Value::Object(_))] = &values[..]
        && let Some(found) = either(cvs::read_document(path, document), || choice::read_document(path, document))
    {
        return found;
    }
    match &values[..] {
        [(_, Value::Array(rows))] if !rows.first().is_some_and(Value::is_object) => {
            Ok(Found::Unknown("it is not a list of rows".to_owned()))
        }
        _ => read_table(path, &Table::from_json(values)?),
    }
}

fn either(
    cvs: Option<Result<cvs::Found, Problem>>,
    choice: impl FnOnce() -> Option<Result<choice::Found, Problem>>,
) -> Option<Result<Found, Problem>> {
    let cvs = cvs.map(|found| Ok(Found::Cvs(found?.into())));
    cvs.or_else(|| choice().map(|found| Ok(Found::Choice(found?.into()))))
}

fn read_table(path: &str, table: &Table) -> Result<Found, Problem> {
    if let Some(found) = datasets::read(path, Parsed::Table(table)) {
        return found;
    }
    if let Some(found) = either(cvs::read_table(path, table), || choice::read_table(path, table)) {
        return found;
    }
    let missing = predictions::missing_columns(table);
    Ok(if missing.is_empty() {
        Found::Predictions(predictions::read(table)?)
    } else if surgcheck::recognises(table) {
        Found::Questions(surgcheck::read(table)?)
    } else if votes::recognises(table) {
        Found::Labels(votes::read(table)?, "CVS votes")
    } else if box_table::recognises(table) {
        Found::Labels(box_table::read(table)?, "boxes")
    } else if let Some(row) = table.rows.first() {
        let columns = clipped(&row.columns().collect::<Vec<_>>().join(", "), 120);
        let hint = if missing.len() > 2 {
            String::new()
        } else {
            format!("; a prediction file would also need “{}”", missing.join("” and “"))
        };
        Found::Unknown(format!("its columns ({columns}) fit no known format{hint}"))
    } else {
        Found::Unknown("it has a header and no rows".to_owned())
    })
}

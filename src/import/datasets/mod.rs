//! Public datasets, told by what their files hold.

use serde_json::Value;

use super::files::File;
use super::table::Table;
use super::{Input, Problem, Report, coco, detect};
use crate::library::Library;

/// A file as far as `detect` has parsed it.
#[derive(Clone, Copy)]
pub enum Parsed<'a> {
    Document(&'a Value),
    /// Several JSON values, each with its line.
    #[expect(dead_code, reason = "batch results will come this way")]
    Lines(&'a [(usize, Value)]),
    #[expect(dead_code, reason = "Cholec80-CVS will come this way")]
    Table(&'a Table),
}

#[derive(Debug)]
pub struct Found;

/// `None` for a file of another kind.
pub fn read(_path: &str, parsed: Parsed) -> Option<Result<detect::Found, Problem>> {
    match parsed {
        Parsed::Document(document) if coco::is_coco(document) && coco::is_endoscapes(document) => {
            Some(coco::read(document).map(|labels| detect::Found::Labels(labels, "boxes or CVS votes")))
        }
        Parsed::Document(document) if coco::is_coco(document) => Some(Ok(detect::Found::Dataset(Box::new(Found)))),
        _ => None,
    }
}

pub fn read_text(_path: &str, _input: &Input) -> Option<Result<detect::Found, Problem>> {
    None
}

pub fn add(_library: &mut Library, found: Vec<(String, Found)>, report: &mut Report) {
    for (path, _) in found {
        report.add(super::Level::Unused, &path, "it is COCO, but not of Endoscapes' frames");
    }
}

pub fn drop_copies(_files: &mut [File], _report: &mut Report) {}

pub fn fit_boxes(_library: &mut Library) {}

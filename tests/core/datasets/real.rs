//! The reference data's own files.

use std::path::{Path, PathBuf};

use trocar::import::{Level, open_paths};

use super::{notes, only_bundle};
use crate::support::reference;

/// The files that hold no benchmark, labels or answers, with words that their explanation must have.
const EXPLAINED: [(&str, &str); 9] = [
    ("README.md", "note"),
    ("LICENSE", "licence"),
    ("VideoAnnoated.json", "Build"),
    ("SOURCES.csv", "column"),
    ("expected.csv", "column"),
    ("cvs-check-weights.csv", "column"),
    ("endoscapes_triplet.txt", ""),
    ("matches.json", ""),
    ("replies.jsonl", ""),
];

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn every_real_file_opens_or_is_explained() {
    let Some(root) = reference("") else { return };
    let (files, mut faults) = (files_under(&root), Vec::new());
    assert!(files.len() > 400);
    for path in files {
        let opened = open_paths(std::slice::from_ref(&path)).unwrap();
        let library = &opened.library;
        let is_open = !(library.bundles.is_empty() && library.runs.is_empty() && library.waiting.images.is_empty());
        let is_right = match EXPLAINED.iter().find(|(name, _)| path.ends_with(name)) {
            Some((_, words)) => !is_open && opened.report.notes.iter().any(|note| note.text.contains(words)),
            None => is_open,
        };
        if !is_right || opened.report.at(Level::Error).next().is_some() {
            faults.push(format!("{}: {:?}", path.display(), opened.report.notes));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The figures were counted from the workbook with openpyxl, a second at a time.
#[test]
fn the_real_cholec80_cvs_workbook_gives_the_counted_frames() {
    let Some(path) = reference("cholec80-cvs/cholec80-CVS.xlsx") else { return };
    let opened = open_paths(&[path]).unwrap();
    let bundle = only_bundle(&opened);
    let achieved = |criterion: &str| bundle.frames.values().filter(|frame| frame.votes[criterion].majority()).count();
    assert_eq!((bundle.cvs.len(), ["C1", "C2", "C3"].map(achieved)), (17_198, [2_643, 1_304, 533]));
    let rows: Vec<_> = opened.report.at(Level::Warning).filter_map(|note| note.row).collect();
    assert_eq!(rows, [27, 79, 351]);
    assert!(notes(&opened, Level::Warning).iter().any(|note| note.contains("8 rows of under five seconds")));
}

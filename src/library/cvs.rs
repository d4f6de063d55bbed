//! Rubrics and exemplar sets as versioned files, and their place in the library.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Library;
use crate::format::Format;
use crate::hash::Sha256Hex;
use crate::protocol::cvs::exemplars::ExemplarSet;
use crate::protocol::cvs::{CheckKind, Rubric};

pub const RUBRIC: Format = Format { name: "trocar-rubric", version: 1 };
pub const EXEMPLARS: Format = Format { name: "trocar-exemplars", version: 1 };

pub fn write_rubric(rubric: &Rubric) -> String {
    format!("{:#}\n", json!({"format": RUBRIC.name, "version": RUBRIC.version, "rubric": rubric}))
}

pub fn read_rubric(text: &str) -> Result<Rubric, String> {
    #[derive(Deserialize)]
    struct File {
        rubric: Rubric,
    }
    let File { rubric } = RUBRIC.read(text).map_err(|error| error.to_string())?;
    rubric.check().map(|()| rubric)
}

/// The rubric in the layout that the Sum-of-Checks authors' code reads.
pub fn write_authors_rubric(rubric: &Rubric) -> String {
    let criteria = rubric.criteria.iter().map(|criterion| {
        let items = criterion
            .checks
            .iter()
            .map(|check| json!({"id": check.id, "text": check.text, "weight": check.weight, "label_type": check.kind}));
        let items: Vec<Value> = items.collect();
        (criterion.id.clone(), json!({"title": criterion.title, "description": criterion.definition, "items": items}))
    });
    let kinds = CheckKind::ALL.map(|kind| (kind.slug().to_owned(), Value::from(kind.description())));
    let file = json!({
        "rubric_version": rubric.title,
        "task": format!("Judge one frame from a {}", rubric.procedure),
        "procedure": rubric.procedure,
        "tuned_on": rubric.tuned_on,
        "label_space": ["yes", "no", "uncertain"],
        "criteria": Map::from_iter(criteria),
        "label_type_definitions": Map::from_iter(kinds),
    });
    format!("{file:#}\n")
}

pub fn write_exemplars(set: &ExemplarSet) -> String {
    format!("{:#}\n", json!({"format": EXEMPLARS.name, "version": EXEMPLARS.version, "exemplars": set}))
}

pub fn read_exemplars(text: &str) -> Result<ExemplarSet, String> {
    #[derive(Deserialize)]
    struct File {
        exemplars: ExemplarSet,
    }
    let File { exemplars } = EXEMPLARS.read(text).map_err(|error| error.to_string())?;
    exemplars.check().map(|()| exemplars)
}

fn rubric_key(id: &str) -> String {
    format!("rubric/{id}")
}

fn exemplars_key(bundle: &str, rubric: &str) -> String {
    format!("exemplars/{bundle}.{rubric}")
}

/// The built-in rubric, then the user's.
pub fn rubrics(library: &Library) -> Vec<Rubric> {
    let kept = library.documents.iter().filter(|(key, _)| key.starts_with(&rubric_key("")));
    std::iter::once(Rubric::standard()).chain(kept.filter_map(|(_, text)| read_rubric(text).ok())).collect()
}

/// Stores a rubric over the one with its id.
pub fn put_rubric(library: &mut Library, rubric: &Rubric) {
    library.documents.insert(rubric_key(&rubric.id), write_rubric(rubric).into());
}

/// Stores a rubric without replacing any other, under a new id and title if it must. Returns it as stored.
pub fn add_rubric(library: &mut Library, mut rubric: Rubric) -> Rubric {
    let known = rubrics(library);
    if known.iter().any(|other| other.id == rubric.id && *other != rubric) {
        let title = rubric.title.clone();
        let mut hash = Sha256Hex::of(write_rubric(&rubric));
        let is_same = |other: &Rubric| (&other.criteria, &other.procedure) == (&rubric.criteria, &rubric.procedure);
        while let Some(other) = known.iter().find(|other| other.id == hash.short()) {
            if is_same(other) {
                return other.clone();
            }
            hash = Sha256Hex::of(hash.as_str());
        }
        rubric.id = hash.short().to_owned();
        let mut titles = std::iter::once(title.clone()).chain((2..).map(|number| format!("{title} ({number})")));
        rubric.title = titles.find(|title| known.iter().all(|other| other.title != *title)).unwrap_or_default();
    }
    if rubric.id != Rubric::STANDARD_ID {
        put_rubric(library, &rubric);
    }
    rubric
}

/// Removes a rubric and the exemplar sets that answer it. Runs keep their own copy.
pub fn remove_rubric(library: &mut Library, id: &str) {
    let is_its_set = |key: &str| key.starts_with("exemplars/") && key.ends_with(&format!(".{id}"));
    library.documents.retain(|key, _| *key != rubric_key(id) && !is_its_set(key));
}

pub fn exemplars(library: &Library, bundle: &str, rubric: &str) -> Option<ExemplarSet> {
    read_exemplars(library.documents.get(&exemplars_key(bundle, rubric))?).ok()
}

/// The set for this rubric or, until there is one, the built-in rubric's frames with the answers that still apply.
pub fn exemplars_for(library: &Library, bundle: &str, rubric: &Rubric) -> Option<ExemplarSet> {
    exemplars(library, bundle, &rubric.id).or_else(|| {
        let (standard, mut set) = (Rubric::standard(), exemplars(library, bundle, Rubric::STANDARD_ID)?);
        let text = |rubric: &Rubric, id: &str| Some(rubric.checks().find(|check| check.id == id)?.text.clone());
        for chosen in &mut set.frames {
            chosen.checks.retain(|id, _| text(rubric, id) == text(&standard, id));
        }
        Some(ExemplarSet { rubric: rubric.id.clone(), ..set })
    })
}

pub fn put_exemplars(library: &mut Library, set: &ExemplarSet) {
    library.documents.insert(exemplars_key(&set.bundle, &set.rubric), write_exemplars(set).into());
}

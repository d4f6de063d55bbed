//! What a mapping makes of a whole table. The import and the preview both rest on this.

use std::collections::{BTreeMap, BTreeSet};

use super::join::{self, Naming};
use super::options::{self, Numbering};
use super::record::{self, NO_IMAGE, Reader, Record};
use super::source::{Layout, Source};
use super::{repeats, scores};
use crate::hash::Sha256Hex;
use crate::import::mapping::{Mapping, Role, Unused};
use crate::import::question::condition_of;
use crate::library::Library;
use crate::protocol::choice::letter;
use crate::protocol::paired::Condition;
use crate::text::{counted, grouped};

/// More runs than this from one table means that the wrong column was taken for the model.
const MAX_PARTS: usize = 200;
pub const NO_BENCHMARK: &str = "it has no right answers and fits no open benchmark; open its questions too";
const NO_QUESTION: &str = "(The file does not give the question.)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Questions,
    Replies,
    /// Frames, each with the structure that it shows.
    Labels,
    /// Frames with CVS labels, a model's scores, or both.
    Criteria,
}

impl Kind {
    pub fn of(mapping: &Mapping) -> Option<Self> {
        let has_criteria = Role::CRITERIA.iter().any(|&(_, label, score)| mapping.has(label) || mapping.has(score));
        let can_score = [Role::Id, Role::Image, Role::Question, Role::Answer].iter().any(|&role| mapping.has(role));
        match () {
            () if has_criteria => mapping.has(Role::Image).then_some(Self::Criteria),
            () if mapping.has(Role::Reply) => can_score.then_some(Self::Replies),
            () if mapping.has(Role::Question) => mapping.has(Role::Answer).then_some(Self::Questions),
            () => (mapping.has(Role::Image) && mapping.has(Role::Structure)).then_some(Self::Labels),
        }
    }
}

/// What there is to say about a table, beside its rows.
#[derive(Debug, Default)]
pub struct Remarks {
    pub notes: Vec<String>,
    pub unused: BTreeSet<Unused>,
}

impl Remarks {
    pub fn note(&mut self, text: String) {
        if !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    pub fn leave_out(&mut self, row: usize, cause: &str) {
        self.unused.insert(Unused { row, cause: cause.to_owned(), is_bad: false });
    }

    /// `leave_out`, for `retain`.
    pub fn drop(&mut self, row: usize, cause: &str) -> bool {
        self.leave_out(row, cause);
        false
    }

    /// The value, or `None` with the row marked as bad.
    pub fn check<T>(&mut self, row: usize, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.unused.insert(Unused { row, cause, is_bad: true })).ok()
    }
}

/// The rows of one model under one condition, or a table's questions.
#[derive(Debug, Default)]
pub struct Part {
    /// Tells it from the table's other runs.
    pub label: Option<String>,
    /// `None` when the file's name must say.
    pub condition: Option<Condition>,
    pub records: Vec<Record>,
    /// The id of the open benchmark that it answers.
    pub benchmark: Option<String>,
}

#[derive(Debug, Default)]
pub struct Understanding {
    pub parts: Vec<Part>,
    pub remarks: Remarks,
    /// Why nothing can be used, bad rows aside.
    pub obstacle: Option<String>,
    pub has_numbered_answers: bool,
}

/// True for SurgCheck's and NeuroABench's own columns, whose rows stand alone and are taken as they are written.
pub fn is_plain(source: &Source, mapping: &Mapping) -> bool {
    let is_named = |role, names: &[&str]| mapping.first(role).is_some_and(|name| names.contains(&name));
    !source.table.is_extract
        && is_named(Role::Image, &["image", "image_path", "frame"])
        && is_named(Role::Question, &["question"])
        && is_named(Role::Answer, &["gt", "answer", "reference"])
        && (mapping.of(Role::Options).len() == 1 || is_named(Role::Reply, &["pred", "prediction"]))
}

pub fn understand(source: &Source, mapping: &Mapping, library: &Library, fresh: &[String]) -> Understanding {
    let mut understanding = Understanding::default();
    understanding.remarks.notes.clone_from(&source.table.notes);
    understanding.obstacle = understanding.read(source, mapping, library, fresh).err();
    understanding
}

impl Understanding {
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.parts.iter().flat_map(|part| &part.records)
    }

    pub fn bad_rows(&self) -> impl Iterator<Item = &Unused> {
        self.remarks.unused.iter().filter(|unused| unused.is_bad)
    }

    fn read(&mut self, source: &Source, mapping: &Mapping, library: &Library, fresh: &[String]) -> Result<(), String> {
        let kind = Kind::of(mapping).ok_or(
            "it needs a question and its right answer, a model's reply, or an image with its structure or CVS labels",
        )?;
        if let Some(column) = mapping.named().find(|column| !source.table.has(&[column])) {
            return Err(format!("it has no column “{column}”"));
        }
        let reader = Reader { source, mapping, reads_prompts: !is_plain(source, mapping) };
        self.split(&reader, kind)?;
        let mut parts = std::mem::take(&mut self.parts);
        let outcome = parts.iter_mut().try_for_each(|part| {
            repeats::drop_repeated_ids(&mut part.records, &mut self.remarks);
            if source.layout == Layout::VlmEvalKit {
                repeats::fold_rotations(source, &mut part.records, &mut self.remarks);
            }
            if kind == Kind::Replies && source.table.images.is_empty() {
                let is_less_biased = part.condition.unwrap_or(condition_of(source.path())) == Condition::LessBiased;
                let naming = Naming {
                    by_position: mapping.first(Role::Id) == Some("doc_id"),
                    is_less_biased,
                    is_one_side: part.condition.is_some(),
                    fresh,
                };
                part.benchmark = join::join(&mut part.records, library, naming, &mut self.remarks)?;
                if part.benchmark.is_none() && !mapping.has(Role::Answer) {
                    return Err(NO_BENCHMARK.to_owned());
                }
            }
            match kind {
                Kind::Questions | Kind::Replies => self.complete(&reader, part)?,
                Kind::Criteria => scores::complete(&reader, part, library, &mut self.remarks),
                Kind::Labels => {}
            }
            repeats::number_shared_ids(&mut part.records, &mut self.remarks);
            repeats::unify(part.records.iter_mut().map(|record| &mut record.task));
            repeats::unify(part.records.iter_mut().filter_map(|record| record.video.as_mut()));
            Ok(())
        });
        self.parts = parts.into_iter().filter(|part| !part.records.is_empty()).collect();
        outcome?;
        self.note_marks(source);
        if self.parts.is_empty() && self.bad_rows().next().is_none() {
            return Err("none of its rows can be used".to_owned());
        }
        Ok(())
    }

    /// Reads the rows, once for each column of replies, and sorts them by model and condition.
    fn split(&mut self, reader: &Reader, kind: Kind) -> Result<(), String> {
        let (table, mapping) = (&reader.source.table, reader.mapping);
        let replies = mapping.of(Role::Reply).iter().filter(|_| kind == Kind::Replies);
        let reworded = mapping.first(Role::LessBiasedReply).filter(|_| kind == Kind::Replies);
        if reworded.is_some() && (!mapping.has(Role::LessBiased) || replies.clone().count() > 1) {
            return Err(
                "a reply to the less-biased question needs that question, and one other column of replies".to_owned()
            );
        }
        let mut sides: Vec<_> =
            replies.map(|column| (Role::Question, Some(&**column), reworded.map(|_| Condition::Original))).collect();
        sides.extend(reworded.map(|column| (Role::LessBiased, Some(column), Some(Condition::LessBiased))));
        sides.extend((kind != Kind::Replies).then_some((Role::Question, None, None)));
        let varies =
            |column: &&String| table.rows.iter().any(|row| row.label(&[column]) != table.rows[0].label(&[column]));
        let runs: Vec<&String> = mapping
            .of(Role::Run)
            .iter()
            .filter(varies)
            .filter(|_| kind != Kind::Questions && kind != Kind::Labels)
            .collect();

        let mut parts: BTreeMap<(Vec<String>, Option<Condition>), Vec<Record>> = BTreeMap::new();
        for (wording, reply, side) in sides {
            for (index, row) in table.rows.iter().enumerate() {
                let read = || {
                    let named = reader.text(row, Role::Condition).filter(|_| reply.is_some());
                    let named = named.map(|text| {
                        record::condition(&text)
                            .ok_or("its condition is none of original, less_biased, text_only, other_frame and no_cue")
                    });
                    let condition = side.or(named.transpose()?);
                    let is_reworded = mapping.has(Role::LessBiased)
                        && matches!(condition, Some(Condition::LessBiased | Condition::NoCue));
                    let record = match kind {
                        Kind::Questions | Kind::Replies => {
                            reader.read(row, index, if is_reworded { Role::LessBiased } else { wording }, reply)?
                        }
                        _ => reader.place(row, index)?,
                    };
                    match kind {
                        Kind::Labels | Kind::Criteria if record.frame.is_empty() => Err("it names no image".to_owned()),
                        Kind::Labels if record.structure.is_none() => Err("it names no structure".to_owned()),
                        _ => Ok((condition, record)),
                    }
                };
                let Some((condition, record)) = self.remarks.check(row.number, read()) else { continue };
                let named = |column: &&String| {
                    let value = row.label(&[column]).unwrap_or_default();
                    if options::number(&value).is_some() { format!("{column} {value}") } else { value }
                };
                let column = reply.filter(|_| mapping.of(Role::Reply).len() > 1).map(str::to_owned);
                parts.entry((runs.iter().map(named).chain(column).collect(), condition)).or_default().push(record);
                if parts.len() > MAX_PARTS {
                    return Err(format!(
                        "it would make more than {MAX_PARTS} runs; is the right column taken for the model?"
                    ));
                }
            }
        }
        let part = |((label, condition), records): ((Vec<String>, _), _)| Part {
            label: (!label.is_empty()).then(|| label.join(", ")),
            condition,
            records,
            benchmark: None,
        };
        self.parts = parts.into_iter().map(part).collect();
        Ok(())
    }

    /// Settles each row's right answer, and stands in for what it lacks.
    fn complete(&mut self, reader: &Reader, part: &mut Part) -> Result<(), String> {
        let (source, mapping) = (reader.source, reader.mapping);
        let is_unlisted = |it: &Record| it.options.is_empty() && it.reply.is_some() && !it.is_in_benchmark;
        let letters: Option<Vec<usize>> =
            part.records.iter().map(|it| options::lone_letter(&it.answer).filter(|_| is_unlisted(it))).collect();
        if let Some(last) =
            letters.and_then(|letters| letters.into_iter().max()).filter(|&last| reader.reads_prompts && last < 10)
        {
            part.records.iter_mut().for_each(|record| record.options = (0..=last.max(3)).map(options::blank).collect());
            let last = letter(last.max(3));
            self.remarks.note(format!(
                "its answers are letters with no options, so A to {last} are assumed; open its questions to see them"
            ));
        }
        let numbering = Numbering::of(part.records.iter().filter(|record| record.key.is_none()), mapping.answers_from);
        let shown = if numbering == Numbering::Named {
            Numbering::of(part.records.iter(), mapping.answers_from)
        } else {
            numbering
        };
        self.has_numbered_answers |= shown != Numbering::Named;
        match numbering {
            Numbering::Unclear => {
                return Err("its answers are numbers, and nothing shows whether 0 or 1 is the first option".to_owned());
            }
            Numbering::From(first) if mapping.answers_from.is_none() => {
                self.remarks.note(format!("its answers are numbers, and {first} is taken as the first option"));
            }
            _ => {}
        }
        let (mut blanks, has_choices) = (0, part.records.iter().any(|record| !record.options.is_empty()));
        part.records.retain_mut(|record| {
            if record.images.is_some() && record.reply.is_none() {
                return self.remarks.drop(record.row, "it has several images, and Trocar asks about one");
            }
            blanks += usize::from(record.options.iter().any(String::is_empty));
            self.remarks.check(record.row, settle(record, reader, numbering, has_choices)).is_some()
        });
        let count = |test: fn(&Record) -> bool| part.records.iter().filter(|record| test(record)).count();
        let empty = count(|it| it.reply.as_ref().is_some_and(|reply| reply.text.trim().is_empty()));
        let remarks = [
            (if 10 * empty > part.records.len() { empty } else { 0 }, "with an empty reply, which counts as not right"),
            (blanks, "with a blank option before the last, perhaps a “None” that was lost in saving"),
            (count(|it| it.images.is_some()), "with several images, of which the first is shown"),
            (
                count(|it| !it.has_image()),
                if source.layout == Layout::Inspect {
                    "whose image is not in the log"
                } else {
                    "with no image; for replies, open their questions to see them"
                },
            ),
        ];
        for (count, what) in remarks.into_iter().filter(|(count, _)| *count > 0) {
            self.remarks.note(format!("{} {what}", counted(count, "row")));
        }
        let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
        if part
            .records
            .iter()
            .all(|it| it.reply.as_ref().is_some_and(|reply| is_number(&reply.text)) && !is_number(&it.answer))
            && !part.records.is_empty()
        {
            self.remarks.note("every reply is a number and no right answer is, so they cannot be compared".to_owned());
        }
        Ok(())
    }

    /// The tool's own marks are reported, and never used.
    fn note_marks(&mut self, source: &Source) {
        let tool = match source.layout {
            Layout::Inspect => "Inspect",
            Layout::VlmEvalKit => "VLMEvalKit",
            _ => return,
        };
        let rows = &source.table.rows;
        let marks: Vec<f64> = rows.iter().filter_map(|row| row.number(&["hit"]).ok()?).collect();
        if !marks.is_empty() {
            let (right, all) = (grouped(marks.iter().filter(|&&mark| mark == 1.0).count()), grouped(marks.len()));
            self.remarks.note(format!(
                "{tool} marked {right} of {all} right; Trocar reads each reply itself, so its figure may differ"
            ));
        }
        for (sign, what) in
            [("randomly generate", "a random guess"), ("Failed in Prefetch, no GPT-based", "no readable option")]
        {
            if let count @ 1.. =
                rows.iter().filter(|row| row.raw(&["log"]).is_some_and(|log| log.contains(sign))).count()
            {
                self.remarks.note(format!("{tool}'s mark rests on {what} in {}", counted(count, "row")));
            }
        }
    }
}

fn settle(record: &mut Record, reader: &Reader, numbering: Numbering, has_choices: bool) -> Result<(), String> {
    let mapping = reader.mapping;
    let may_lack_image = reader.source.layout != Layout::Other;
    let needed = [(Role::Question, &record.question), (Role::Answer, &record.answer), (Role::Image, &record.frame)];
    for (role, _) in
        needed.into_iter().filter(|(role, text)| text.is_empty() && !(*role == Role::Image && may_lack_image))
    {
        if let Some(column) = mapping.first(role) {
            return Err(format!("“{column}” is empty or missing"));
        }
    }
    if record.question.is_empty() {
        NO_QUESTION.clone_into(&mut record.question);
    }
    if record.frame.is_empty() {
        // Trocar's own export says which two rows are one pair.
        let pair = reader.source.table.rows[record.index].label(&["pair"]);
        let own = pair.or(record.id.clone()).unwrap_or_else(|| record.index.to_string());
        record.frame = format!("{NO_IMAGE}{}", Sha256Hex::of_fields([&own, &record.answer]).short());
    }
    if record.options.is_empty() {
        // A letter for an answer means that options were expected.
        let is_lost = has_choices && options::lone_letter(&record.answer).is_some() && !record.is_in_benchmark;
        return if is_lost { Err("its answer is a letter, and it has no options".to_owned()) } else { Ok(()) };
    }
    let lost = options::lone_letter(&record.answer)
        .filter(|&at| at == record.options.len() && at < mapping.of(Role::Options).len());
    record.options.extend(lost.filter(|_| record.reply.is_some() && record.rotations.is_empty()).map(options::blank));
    record.options.iter_mut().enumerate().filter(|(_, it)| it.is_empty()).for_each(|(at, it)| *it = options::blank(at));
    if record.options.len() < 2 {
        return Err("it needs 2 to 26 options".to_owned());
    }
    let key = record.key.map_or_else(|| numbering.option(&record.answer, &record.options), Ok)?;
    // Where the answer is an option's number, a reply that is only a number is one too.
    let first = options::number(&record.answer)
        .filter(|_| options::named(&record.answer, &record.options) != Some(key) || numbering != Numbering::Named);
    if let Some((first, reply)) = first.and_then(|number| number.checked_sub(key)).zip(record.reply.as_mut())
        && let Ok(chosen) = Numbering::From(first).option(&reply.text, &record.options)
    {
        reply.text = letter(chosen).to_string();
    }
    (record.key, record.answer) = (Some(key), record.options[key].clone());
    Ok(())
}

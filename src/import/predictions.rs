//! Files of a model's answers to paired questions. They are paired by content, never by line.

use std::cell::LazyCell;
use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::mapped::{Record, repeats, row_list};
use super::question::{condition_of, family_of};
use super::rewording::{self, Evidence, Wording};
use crate::bundle::{Cue, CueKind};
use crate::hash::Sha256Hex;
use crate::model::{CallKey, RecordedFile};
use crate::protocol::paired::{Asked, AskedPair, Condition, PairedPlan};
use crate::run::{Entry, Log};
use crate::text::{clipped, counted, fold, word_key, words};

/// Rows that share an image, task and answer are compared with one another, up to this many.
const MAX_RIVALS: usize = 64;

#[derive(Clone, Debug)]
pub struct PredictionFile {
    /// Its path gives its condition and its run. For a part of a table, it is not that of any file.
    pub file: RecordedFile,
    pub rows: Vec<Record>,
    /// The path that the user knows it by.
    pub shown: String,
    /// The run's name, where the table gives one.
    pub name: Option<String>,
    /// The id of the bundle whose questions it answers.
    pub benchmark: Option<String>,
    pub has_own_images: bool,
    /// False for another tool's answers, whose questions have one wording.
    pub expects_partner: bool,
}

/// A file's path, and something to tell the user about it.
pub type Remark = (String, String);

impl PredictionFile {
    pub fn condition(&self) -> Condition {
        condition_of(&self.file.path)
    }

    /// The kind of cue, when the file has only one.
    pub fn only_cue(&self) -> Option<CueKind> {
        let first = self.rows.first()?.cue.kind;
        self.rows.iter().all(|row| row.cue.kind == first).then_some(first)
    }

    pub fn frames(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|row| &*row.frame)
    }

    pub fn call(&self, row: &Record) -> CallKey {
        Sha256Hex::of_fields([self.file.sha256.as_str(), &row.index.to_string()])
    }
}

/// What the names of one run's files have in common. The four cues' files are one run.
pub fn run_family(path: &str) -> Vec<String> {
    let mut family = family_of(path);
    family.retain(|word| !["box", "arrow", "position", "periphrasis"].contains(&word.as_str()));
    family
}

/// The pairs and replies of one run's files.
pub fn assemble(files: &mut [PredictionFile]) -> (PairedPlan, Log, Vec<Remark>) {
    let mut ordered: Vec<&mut PredictionFile> = files.iter_mut().collect();
    ordered.sort_by_key(|file| (file.condition(), file.only_cue()));
    repeats::unify(ordered.iter_mut().flat_map(|file| &mut file.rows).map(|row| &mut row.task));
    let several_per_side = ordered.windows(2).any(|two| two[0].condition() == two[1].condition());

    // Each pair's first row, and the pair that each row of each file went into.
    let (mut pairs, mut firsts, mut homes) = (Vec::<AskedPair>::new(), Vec::<&Record>::new(), Vec::new());
    let mut remarks = Vec::new();
    for file in &ordered {
        let condition = file.condition();
        let partners = find_partners(&pairs, &firsts, file, &mut remarks);
        let mut home = Vec::new();
        for (index, (row, partner)) in file.rows.iter().zip(partners).enumerate() {
            let at = partner.unwrap_or_else(|| {
                let own = row.id.clone().unwrap_or_else(|| (row.index + 1).to_string());
                // Numbers repeat between files, so all but the first file's are qualified.
                let id = match (several_per_side, pairs.len() > index) {
                    (true, _) => format!("{}-{}-{own}", condition.slug(), row.cue.kind.tag()),
                    (false, true) => format!("{}-{own}", condition.slug()),
                    (false, false) => own,
                };
                pairs.push(AskedPair {
                    id,
                    frame: row.frame.clone(),
                    video: row.video.clone(),
                    task: row.task.clone(),
                    cue: row.cue.clone(),
                    reference: row.answer.clone(),
                    slot: None,
                    reworded: false,
                    sides: BTreeMap::new(),
                });
                firsts.push(row);
                pairs.len() - 1
            });
            let (instruction, question, verdict) = (row.instruction.clone(), row.question.clone(), row.verdict.clone());
            let asked = Asked { instruction, question, picture: None, call: file.call(row), verdict };
            pairs[at].sides.insert(condition, asked);
            home.push(at);
        }
        homes.push(home);
    }

    let (mut log, mut spare) = (Log::default(), HashSet::new());
    for (file, home) in ordered.iter().zip(&homes) {
        let rows = || file.rows.iter().zip(home.iter().copied());
        let partnered = LazyCell::new(|| -> HashSet<_> {
            rows().filter(|(_, at)| pairs[*at].sides.len() > 1).map(|(row, _)| row.content()).collect()
        });
        let is_copy = |(row, at): &(&Record, usize)| {
            pairs[*at].sides.len() == 1 && !row.is_in_benchmark && partnered.contains(&row.content())
        };
        let (copies, kept): (Vec<_>, Vec<_>) = rows().partition(is_copy);
        let condition = file.condition();
        log.extend(kept.iter().filter_map(|&(row, at)| {
            Some(Entry::Reply { call: pairs[at].sides[&condition].call.clone(), reply: row.reply.clone()? })
        }));
        spare.extend(copies.iter().map(|(_, at)| *at));
        if !copies.is_empty() {
            let (count, list) =
                (counted(copies.len(), "row"), row_list(&copies.iter().map(|(it, _)| it.row).collect::<Vec<_>>()));
            let text =
                format!("{count} left out ({list}): it is a copy beyond what the partner file has of its question");
            remarks.push((file.shown.clone(), text));
        }
        // Repeats that a partner has too need saying only once.
        let own = kept.iter().filter(|(row, at)| std::ptr::eq(firsts[*at], *row));
        remarks.extend(repeats::note(own.map(|(row, _)| *row)).map(|note| (file.shown.clone(), note)));
    }
    let mut pairs: Vec<AskedPair> =
        pairs.into_iter().zip(0..).filter(|(_, at)| !spare.contains(at)).map(|(pair, _)| pair).collect();
    for pair in &mut pairs {
        let question = |side: Condition| pair.sides.get(&side).map(|asked| &asked.question);
        let both = question(Condition::Original).zip(question(Condition::LessBiased));
        pair.reworded = both.is_some_and(|(a, b)| a != b && word_key(a) != word_key(b));
    }
    (PairedPlan { pairs, ..PairedPlan::default() }, log, remarks)
}

/// The pairs that lack this file's side, by wording, and the file's rows that are still alone, for one subject.
type Rivals<'a> = (HashMap<&'a Wording, VecDeque<usize>>, Vec<(usize, &'a Wording)>);

/// For each row, the pair that it completes. Partners share an image, task, cue and answer. Among several
/// such, equal wording decides first, then the closest rewording, then the order of appearance.
fn find_partners(
    pairs: &[AskedPair],
    firsts: &[&Record],
    file: &PredictionFile,
    remarks: &mut Vec<Remark>,
) -> Vec<Option<usize>> {
    type Subject<'a> = (&'a str, &'a str, &'a Cue, String);
    if pairs.is_empty() {
        return vec![None; file.rows.len()];
    }
    // A benchmark repeats few wordings, so each is split once.
    let mut wordings: HashMap<&str, Wording> = HashMap::new();
    for question in pairs.iter().map(AskedPair::question).chain(file.rows.iter().map(|row| &*row.question)) {
        wordings.entry(question).or_insert_with(|| words(question));
    }
    let (condition, mut subjects) = (file.condition(), HashMap::<Subject<'_>, Rivals<'_>>::new());
    // Of two copies, the one with a reply gets the partner.
    let mut open: Vec<usize> = (0..pairs.len()).filter(|&at| !pairs[at].sides.contains_key(&condition)).collect();
    open.sort_by_key(|&at| firsts[at].has_failed());
    for (at, pair) in open.into_iter().map(|at| (at, &pairs[at])) {
        let (by_wording, _) = subjects.entry((&pair.frame, &pair.task, &pair.cue, fold(&pair.reference))).or_default();
        by_wording.entry(&wordings[pair.question()]).or_default().push_back(at);
    }
    let mut rows: Vec<(usize, &Record)> = file.rows.iter().enumerate().collect();
    rows.sort_by_key(|(_, row)| row.has_failed());
    let mut partners = vec![None; file.rows.len()];
    for (at, row) in rows {
        let Some((by_wording, left)) = subjects.get_mut(&(&*row.frame, &*row.task, &row.cue, fold(&row.answer))) else {
            continue;
        };
        let wording = &wordings[&*row.question];
        partners[at] = by_wording.get_mut(wording).and_then(VecDeque::pop_front);
        left.extend(partners[at].is_none().then_some((at, wording)));
    }
    // A text-only file asks the original wording, so a differing one is another question.
    if !matches!(condition, Condition::LessBiased | Condition::NoCue) {
        return partners;
    }

    let mut subjects: Vec<Rivals<'_>> = subjects.into_values().collect();
    pair_closest(&mut subjects, &mut partners, rewording::words_dropped);
    if !partners.contains(&None) {
        return partners;
    }
    let known =
        file.rows.iter().zip(&partners).filter_map(|(row, pair)| Some((pairs[(*pair)?].question(), &*row.question)));
    let evidence = Evidence::new(pairs, known);
    let sure = partners.clone();
    pair_closest(&mut subjects, &mut partners, |original, reworded| evidence.distance(original, reworded));
    let free: Vec<(usize, usize)> =
        (0..sure.len()).filter(|&at| sure[at].is_none()).filter_map(|at| Some((at, partners[at]?))).collect();
    if let Some(&(row, pair)) = free.first() {
        let [original, reworded] = [pairs[pair].question(), &file.rows[row].question].map(|text| clipped(text, 100));
        let (rows, first) = (counted(free.len(), "row"), file.rows[row].row);
        let text =
            format!("{rows} paired with a rewording that adds words; check row {first}: “{original}” and “{reworded}”");
        remarks.push((file.shown.clone(), text));
    }
    partners
}

fn pair_closest(
    subjects: &mut [Rivals<'_>],
    partners: &mut [Option<usize>],
    distance: impl Fn(&[String], &[String]) -> Option<usize>,
) {
    for (by_wording, left) in subjects {
        by_wording.retain(|_, pairs| !pairs.is_empty());
        left.retain(|(row, _)| partners[*row].is_none());
        if by_wording.len() > MAX_RIVALS {
            continue;
        }
        let originals: Vec<(&Wording, usize)> =
            by_wording.iter().map(|(&wording, pairs)| (wording, pairs[0])).collect();
        let mut candidates = Vec::new();
        for (rank, (row, wording)) in left.iter().enumerate() {
            candidates.extend(
                originals
                    .iter()
                    .filter_map(|(original, first)| Some((distance(original, wording)?, rank, *first, *row, original))),
            );
        }
        candidates.sort();
        for (.., row, original) in candidates {
            partners[row] = partners[row].or_else(|| by_wording.get_mut(original)?.pop_front());
        }
    }
}

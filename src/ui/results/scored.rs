//! The runs that a URL names, marked under its rule and exclusions. The report and the list of answers
//! both read this, so a figure and the answers behind it cannot differ.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use leptos::prelude::*;

use crate::audit::Check;
use crate::bundle::Bundle;
use crate::model::Responder;
use crate::model::baseline::BaselineKind;
use crate::protocol::paired::{Condition, PairKey};
use crate::run::baselines::{BESIDE_SUFFIX, Fitted, wording_beside};
use crate::run::{Plan, Run};
use crate::score::paired::compare::uncommon;
use crate::score::paired::findings::flagged;
use crate::score::paired::headline::Headline;
use crate::score::paired::{Contrast, Group, Rule, Scope, Sheet};
use crate::score::significance::Pattern;
use crate::text::counted;
use crate::ui::app::{App, Shared};
use crate::ui::inspect::address;
use crate::ui::results::link::Filter;
use crate::ui::route::Route;

/// The parameters that decide what is scored, and how.
pub const SCOPE_PARAMS: [&str; 5] = ["runs", "rule", "without", "common", "unruled"];

pub struct Board {
    pub rule: Rule,
    pub runs: Vec<Scored>,
    /// True when the runs do not all hold the same pairs.
    pub is_uneven: bool,
}

pub struct Scored {
    pub sheet: Sheet,
    pub scope: Scope,
    /// The wording baseline on the same pairs.
    pub wording: Option<Box<Scored>>,
    /// Set when this is itself such a baseline.
    pub fitted: Option<Fitted>,
    answers: Route,
}

pub fn use_board(app: App) -> Memo<Shared<Board>> {
    let runs = app.runs_in("runs");
    let bundles = Memo::new(move |_| {
        app.library.with(|library| {
            runs.get().iter().map(|run| library.bundle_of(run).cloned().map(Shared)).collect::<Vec<_>>()
        })
    });
    let route = Memo::new(move |_| app.route.with(|route| route.carry(address::PAGE, &SCOPE_PARAMS)));
    let leading = Memo::new(move |_| {
        Sheet::shared_rule(&runs.get().iter().map(|run| Sheet::leading_rule(&run.0)).collect::<Vec<_>>())
    });
    Memo::new(move |_| {
        let route = route.get();
        let rule = route.get("rule").and_then(Rule::from_slug).unwrap_or_else(|| leading.get());
        Shared::new(Board::new(&runs.get(), &bundles.get(), rule, route))
    })
}

impl Board {
    fn new(runs: &[Shared<Run>], bundles: &[Option<Shared<Bundle>>], rule: Rule, route: Route) -> Self {
        let checks: Vec<Check> = route.list("without").iter().filter_map(|slug| Check::from_slug(slug)).collect();
        let uncommon = if runs.len() > 1 { uncommon(runs.iter().map(|run| &**run)) } else { HashSet::new() };
        let board_rule = rule;
        let score = |(run, bundle): (&Shared<Run>, &Option<Shared<Bundle>>)| {
            let plan = run.paired()?;
            let mut left_out: HashSet<_> =
                bundle.iter().flat_map(|bundle| flagged(bundle, plan, &checks).into_values().flatten()).collect();
            left_out.extend(uncommon.iter().filter(|_| route.has("common")));
            let scope = Scope { left_out, ignores_overrides: route.has("unruled") };
            let scored = |run: &Arc<Run>, rule: Rule| Scored {
                sheet: Sheet::new(run, rule, &scope),
                scope: scope.clone(),
                wording: None,
                fitted: None,
                answers: route.clone().with("run", &run.id).with("rule", board_rule.slug()),
            };
            // A baseline answers with the labels themselves, so it needs no matcher or judge.
            let wording = beside(run, bundle.as_ref())
                .map(|(beside, fitted)| Box::new(Scored { fitted: Some(fitted), ..scored(&beside, Rule::Exact) }));
            Some(Scored { wording, ..scored(&run.0, rule) })
        };
        Self { rule, runs: runs.iter().zip(bundles).filter_map(score).collect(), is_uneven: !uncommon.is_empty() }
    }

    /// The runs, each followed by its wording baseline unless a later run shares it or it is listed itself.
    pub fn with_baselines(&self) -> Vec<&Scored> {
        let mut listed = Vec::new();
        for (index, scored) in self.runs.iter().enumerate() {
            listed.push(scored);
            let stands_for =
                |other: &Scored| other.sheet.conditions == scored.sheet.conditions && other.keys() == scored.keys();
            let is_covered = self
                .runs
                .iter()
                .enumerate()
                .any(|(at, other)| (at > index || other.is_wording_baseline()) && stands_for(other));
            listed.extend(scored.wording.as_deref().filter(|_| !is_covered));
        }
        listed
    }

    /// A name that tells the baselines beside runs of different pairs apart.
    pub fn label(&self, scored: &Scored) -> String {
        let owner = self.runs.iter().find(|run| run.wording.as_deref().is_some_and(|own| std::ptr::eq(own, scored)));
        match owner.filter(|_| self.is_uneven) {
            Some(owner) => format!("{} for {}", scored.name(), owner.name()),
            None => scored.name().to_owned(),
        }
    }

    /// A run, or the baseline beside one.
    pub fn find(&self, id: &str) -> Option<&Scored> {
        let own = id.strip_suffix(BESIDE_SUFFIX).unwrap_or(id);
        let scored = self.runs.iter().find(|scored| scored.sheet.run.id == own)?;
        if own == id { Some(scored) } else { scored.wording.as_deref() }
    }

    /// `Scored::provenance` for a figure of every run.
    pub fn provenance(&self) -> String {
        if let [only] = &self.runs[..] {
            return only.provenance();
        }
        let any = |test: fn(&Scored) -> bool, text: &'static str| if self.runs.iter().any(test) { text } else { "" };
        let synthetic = any(|scored| scored.sheet.run.synthetic, ", synthetic scenes");
        format!("{}{synthetic}{}.", self.rule.title(), any(|scored| scored.sheet.left_out > 0, ", some pairs left out"))
    }

    pub fn conditions(&self) -> Vec<Condition> {
        Condition::ALL.into_iter().filter(|&side| self.runs.iter().any(|scored| scored.sheet.has(side))).collect()
    }

    pub fn tasks(&self) -> Vec<&str> {
        let mut tasks: Vec<&str> = self.runs.iter().flat_map(|scored| scored.sheet.tasks()).collect();
        tasks.sort_by_key(|name| crate::bundle::task::order(name));
        tasks.dedup();
        tasks
    }
}

impl Scored {
    pub fn name(&self) -> &str {
        &self.sheet.run.name
    }

    pub fn is_wording_baseline(&self) -> bool {
        self.sheet.run.responder == Responder::Baseline(BaselineKind::Wording)
    }

    fn keys(&self) -> HashSet<PairKey> {
        self.sheet.lines.iter().map(|line| line.key).collect()
    }

    /// What a saved figure must say about where its numbers come from.
    pub fn provenance(&self) -> String {
        let (sheet, run) = (&self.sheet, &self.sheet.run);
        let all = sheet.slice(&Group::default());
        let missing: usize = sheet.conditions.iter().map(|&side| all.tally(side).missing()).sum();
        let counts = [
            (sheet.left_out, "pair", "left out"),
            (missing, "answer", "missing"),
            (sheet.overrides(), "answer", "overridden"),
        ];
        let counts = counts
            .into_iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, noun, what)| format!(", {} {what}", counted(count, noun)));
        let synthetic = if run.synthetic { ", synthetic scenes" } else { "" };
        format!(
            "{} ({}{synthetic}{}). {}.",
            run.name,
            run.responder.kind(),
            counts.collect::<String>(),
            sheet.rule.title()
        )
    }

    /// The address of the answers that a filter picks.
    pub fn link(&self, filter: &Filter) -> String {
        filter.write(self.answers.clone()).href()
    }

    pub fn side_link(&self, group: &Group, condition: Condition) -> String {
        self.link(&Filter { group: group.clone(), condition: Some(condition), ..Filter::default() })
    }

    pub fn contrast_link(&self, group: &Group, contrast: Contrast, pattern: Option<Pattern>) -> String {
        self.link(&Filter { group: group.clone(), contrast: Some(contrast), pattern, ..Filter::default() })
    }

    /// The address of the pairs behind a headline, and what to call the link.
    pub fn headline_link(&self, headline: &Headline) -> (String, &'static str) {
        match &headline.about {
            Some((group, contrast))
                if self
                    .sheet
                    .slice(group)
                    .difference(*contrast)
                    .is_some_and(|found| found.count(Pattern::OnlyFirst) > 0) =>
            {
                (self.contrast_link(group, *contrast, Some(Pattern::OnlyFirst)), "See the answers that flip")
            }
            _ => (self.link(&Filter::default()), "See the answers"),
        }
    }
}

/// Fitting takes a moment, and the answer changes only with the plan or the bundle.
pub fn beside(run: &Run, bundle: Option<&Shared<Bundle>>) -> Option<(Arc<Run>, Fitted)> {
    type Kept = (Weak<Plan>, Weak<Bundle>, Option<(Arc<Run>, Fitted)>);
    const MOST_KEPT: usize = 8;
    thread_local! {
        static KEPT: RefCell<HashMap<String, Kept>> = RefCell::default();
    }
    let (plan, fitted_on) =
        (Arc::downgrade(&run.plan), bundle.map(|bundle| Arc::downgrade(&bundle.0)).unwrap_or_default());
    KEPT.with_borrow_mut(|kept| {
        if !kept.get(&run.id).is_some_and(|known| known.0.ptr_eq(&plan) && known.1.ptr_eq(&fitted_on)) {
            if kept.len() >= MOST_KEPT {
                kept.clear();
            }
            let found =
                wording_beside(run, bundle.map(|bundle| &**bundle)).map(|(beside, fitted)| (Arc::new(beside), fitted));
            kept.insert(run.id.clone(), (plan, fitted_on, found));
        }
        kept[&run.id].2.clone()
    })
}

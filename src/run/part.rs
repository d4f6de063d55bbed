//! A run cut down to some of its items: for a pilot, or to score it a slice at a time.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Entry, Log, Plan, Run, Work};
use crate::bundle::ImageRef;
use crate::hash::Dice;
use crate::model::Reply;
use crate::protocol::choice::ChoicePlan;
use crate::protocol::cvs::CvsPlan;
use crate::protocol::paired::PairedPlan;
use crate::protocol::subset::stratified;

impl Run {
    pub const PILOT_ITEMS: usize = 10;

    /// This run with another log. The plan is shared.
    pub fn with_log(&self, log: Log) -> Self {
        Self {
            id: self.id.clone(),
            name: self.name.clone(),
            started: self.started,
            bundle: self.bundle.clone(),
            synthetic: self.synthetic,
            synonyms: self.synonyms.clone(),
            responder: self.responder.clone(),
            plan: self.plan.clone(),
            log,
        }
    }

    /// The stored images that its requests show, some more than once.
    pub fn images(&self) -> Vec<&ImageRef> {
        match &*self.plan {
            Plan::Paired(plan) => (plan.pairs.iter().flat_map(|pair| pair.sides.values()))
                .filter_map(|asked| Some(&asked.picture.as_ref()?.image))
                .collect(),
            Plan::Choice(plan) => plan.turns().filter_map(|turn| Some(&turn.picture.as_ref()?.image)).collect(),
            Plan::Cvs(plan) => (plan.frames.iter().filter_map(|frame| frame.image.as_ref()))
                .chain(plan.exemplars.iter().map(|exemplar| &exemplar.image))
                .collect(),
        }
    }

    /// These items, with their answers, the rulings on those and the judge. What the answers cost stays with this run.
    pub fn part(&self, items: &[usize]) -> Self {
        fn pick<T: Clone>(all: &[T], items: &[usize]) -> Vec<T> {
            items.iter().filter_map(|&item| all.get(item).cloned()).collect()
        }
        let plan = match &*self.plan {
            Plan::Paired(plan) => Plan::Paired(PairedPlan {
                set: plan.set.clone(),
                pairs: pick(&plan.pairs, items),
                ..Default::default()
            }),
            Plan::Choice(plan) => Plan::Choice(ChoicePlan {
                set: plan.set.clone(),
                questions: pick(&plan.questions, items),
                ..Default::default()
            }),
            Plan::Cvs(plan) => Plan::Cvs(CvsPlan {
                rubric: plan.rubric.clone(),
                methods: plan.methods.clone(),
                frames: pick(&plan.frames, items),
                exemplars: plan.exemplars.clone(),
                script: plan.script.clone(),
            }),
        };
        let (mut log, mut seen) = (Log::default(), HashSet::new());
        self.visit(Work::Answers, items, &mut |planned| {
            if let Some(reply) = planned.reply.filter(|_| seen.insert(planned.key.clone())) {
                log.push(Entry::Reply { call: planned.key.clone(), reply: Reply { usage: None, ..reply.clone() } });
            }
        });
        if self.log.has_overrides() {
            let is_own =
                |entry: &&Entry| matches!(entry, Entry::Override { answer, .. } if seen.contains(&answer.call));
            log.extend(self.log.entries().iter().filter(is_own).cloned());
        }
        log.extend(self.log.judge().map(|judge| Entry::Judge { judge: Some(judge.clone()) }));
        Self { plan: Arc::new(plan), ..self.with_log(log) }
    }

    /// Ten items, shared among the tasks, structures or videos and asked once. Its calls are among this run's.
    /// A judge's pilot takes items that have something to grade.
    pub fn pilot(&self, work: Work) -> Self {
        let mut strata: Vec<(usize, Option<&str>)> = match &*self.plan {
            Plan::Paired(plan) => (plan.pairs.iter().enumerate())
                .filter(|(_, pair)| work == Work::Answers || pair.sides.values().any(|it| self.gradable(it).is_some()))
                .map(|(at, pair)| (at, Some(&*pair.task)))
                .collect(),
            Plan::Choice(plan) => {
                plan.questions.iter().map(|asked| asked.item.structure.as_deref()).enumerate().collect()
            }
            Plan::Cvs(plan) => plan.frames.iter().map(|frame| frame.video.as_deref()).enumerate().collect(),
        };
        strata = stratified(strata, |(_, stratum)| *stratum, &mut Dice::for_purpose(0, "pilot"));
        let mut items: Vec<usize> = strata.into_iter().take(Self::PILOT_ITEMS).map(|(at, _)| at).collect();
        items.sort_unstable();
        let mut pilot = self.part(&items);
        if let Plan::Cvs(plan) = Arc::make_mut(&mut pilot.plan) {
            plan.methods.values_mut().for_each(|repeats| *repeats = 1);
        }
        pilot
    }
}

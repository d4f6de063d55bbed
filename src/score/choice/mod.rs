//! Scores.

use std::sync::Arc;

use super::{AnswerRecord, Measurement};
use crate::run::Run;

pub fn measurements(_run: &Arc<Run>) -> Vec<Measurement> {
    Vec::new()
}

pub fn answer_records(_run: &Arc<Run>) -> Vec<AnswerRecord> {
    Vec::new()
}

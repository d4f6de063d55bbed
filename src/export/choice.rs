//! Reports as plain text.

use std::sync::Arc;

use crate::bundle::Bundle;
use crate::run::Run;

pub fn run_report(_run: &Arc<Run>) -> String {
    String::new()
}

pub fn bundle_report(_bundle: &Bundle) -> String {
    String::new()
}

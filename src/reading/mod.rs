//! Reading what a reply says, without guessing.
//!
//! A wrong reading is worse than none, so every reader gives up when a reply can be taken two ways.

pub mod choice;
pub mod json;
pub mod lenient;
mod prose;
mod refusal;
mod stance;
mod syntax;
pub mod verdict;
pub mod yes_no;

use std::ops::Range;

pub use refusal::is_refusal;

const THINK_END: &str = "</think>";

/// What a reply was read as, and from which words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Read<T> {
    pub value: T,
    /// The bytes of the whole reply that were matched.
    pub span: Range<usize>,
}

/// The part of a reply that is the answer: what follows an echoed chat and any reasoning block, trimmed.
///
/// It is empty when a reasoning block never closes, since the reply was then cut short.
pub fn answer_text(reply: &str) -> &str {
    &reply[answer_span(reply)]
}

fn answer_span(reply: &str) -> Range<usize> {
    let mut start = echo_end(reply);
    if let Some(at) = reply[start..].rfind(THINK_END) {
        start += at + THINK_END.len();
    }
    if reply[start..].contains("<think>") {
        return reply.len()..reply.len();
    }
    let rest = reply[start..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let start = reply.len() - rest.len();
    start..start + rest.trim_end().len()
}

/// Where an echoed chat ends. A last line of `assistant` that follows no other words of its turn is the answer itself.
fn echo_end(reply: &str) -> usize {
    let (mut end, mut line_start, text_end) = (0, 0, reply.trim_end().len());
    for line in reply.split_inclusive('\n') {
        let (before, line_end) = (&reply[end..line_start], line_start + line.len());
        let is_answer = || line_end >= text_end && (before.trim().is_empty() || before.trim_end().ends_with(THINK_END));
        if line.trim() == "assistant" && !is_answer() {
            end = line_end;
        }
        line_start = line_end;
    }
    end
}

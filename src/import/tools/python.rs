//! Lists and dictionaries that Python printed into a cell. They are parsed, never evaluated.

use serde_json::Value;

/// The parser recurses once for each bracket.
const MAX_BRACKETS: usize = 100;

/// `['a', "b"]`, NumPy's `['a' 'b']` or `{'A': 'a'}`. `None` for any other text.
pub fn literal(text: &str) -> Option<Value> {
    let text = text.trim();
    if !text.starts_with(['[', '{']) || text.matches(['[', '{']).count() > MAX_BRACKETS {
        return None;
    }
    let with_commas = || {
        let ends = ["' '", "' \"", "\" '", "\" \""].into_iter();
        ends.fold(text.replace("\n ", " "), |text, gap| text.replace(gap, &gap.replace(' ', ",")))
    };
    json5::from_str(text).or_else(|_| json5::from_str(&with_commas())).ok()
}

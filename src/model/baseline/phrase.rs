//! Reads how a question points at its subject. No name of a tool, an action or a structure is read.

use crate::bundle::Hand;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    Box,
    Arrow,
    /// A cell of the three by three grid.
    Cell {
        column: u8,
        row: u8,
    },
    Hand(Hand),
    Nothing,
}

const IMAGE_NOUNS: [&str; 4] = ["image", "frame", "picture", "scene"];

/// `wording` is lower-case words joined by single spaces.
///
/// An original wording may name the hand as well as its cue, so the hand is the last resort.
pub fn pointer(wording: &str) -> Pointer {
    let words: Vec<&str> = wording.split(' ').collect();
    let says = |phrase: [&str; 2]| words.windows(2).any(|pair| pair == phrase);
    if says(["red", "box"]) {
        Pointer::Box
    } else if says(["red", "arrow"]) {
        Pointer::Arrow
    } else if let Some(cell) = cell(&words) {
        cell
    } else if says(["left", "hand"]) {
        Pointer::Hand(Hand::Left)
    } else if says(["right", "hand"]) {
        Pointer::Hand(Hand::Right)
    } else if words.contains(&"assistant") {
        Pointer::Hand(Hand::Assistant)
    } else {
        Pointer::Nothing
    }
}

fn starts_with_of_the_image(words: &[&str]) -> bool {
    matches!(words, ["of", "the" | "this", noun, ..] if IMAGE_NOUNS.contains(noun))
}

fn cell(words: &[&str]) -> Option<Pointer> {
    (0..words.len()).filter(|&at| starts_with_of_the_image(&words[at..])).find_map(|at| {
        let (column, row) = match words[..at] {
            [.., "top", "left"] => (0, 0),
            [.., "top", "right"] => (2, 0),
            [.., "bottom", "left"] => (0, 2),
            [.., "bottom", "right"] => (2, 2),
            [.., "top"] => (1, 0),
            [.., "bottom"] => (1, 2),
            [.., "left"] => (0, 1),
            [.., "right"] => (2, 1),
            [.., "centre" | "center"] => (1, 1),
            _ => return None,
        };
        Some(Pointer::Cell { column, row })
    })
}

/// The step `[x, y]` that a hop question takes from one structure to the next; zero for any other question.
pub fn step(wording: &str) -> [i8; 2] {
    let words: Vec<&str> = wording.split(' ').collect();
    let step_at = |at: usize| match &words[at..] {
        [_, rest @ ..] if starts_with_of_the_image(rest) => None,
        ["above", ..] => Some([0, -1]),
        ["below", ..] => Some([0, 1]),
        ["left", "of", ..] => Some([-1, 0]),
        ["right", "of", ..] => Some([1, 0]),
        _ => None,
    };
    (0..words.len()).find_map(step_at).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_is_not_mistaken_for_a_step_or_a_hand() {
        let hop = "what lies left of the organ that the tool at the top right of the image holds";
        assert_eq!((pointer(hop), step(hop)), (Pointer::Cell { column: 2, row: 0 }, [-1, 0]));
        let both = "which tool in the left hand is at the right of the frame";
        assert_eq!((pointer(both), step(both)), (Pointer::Cell { column: 2, row: 1 }, [0, 0]));
        assert_eq!(pointer("what does the surgeon s left hand hold"), Pointer::Hand(Hand::Left));
        assert_eq!(pointer(""), Pointer::Nothing);
    }
}

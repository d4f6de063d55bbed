//! An overlay as geometry, which every painter draws alike.

use super::Overlay;
use crate::bundle::{Mask, Point, Rect};

type Span = (u32, u32, u32);

pub struct Shape {
    pub colour: [u8; 3],
    pub bounds: Rect,
    /// Strips one pixel high that do not overlap, top to bottom. A box has none.
    pub fill: Vec<Rect>,
    /// Line segments in no particular order.
    pub outline: Vec<[Point; 2]>,
    pub label: Option<String>,
    /// The deepest point of a labelled mask.
    pub heart: Option<Point>,
}

impl Shape {
    pub const FILL_OPACITY: f32 = 0.28;
    /// In CSS pixels at any zoom, like `CASING_WIDTH`.
    pub const OUTLINE_WIDTH: f32 = 2.0;
    /// A darker, wider line under the outline keeps it visible on any colour.
    pub const CASING_WIDTH: f32 = 3.0;
    pub const CASING_COLOUR: [u8; 3] = [20, 22, 26];

    /// `None` for an overlay that has nothing to draw.
    pub fn of(overlay: &Overlay, image_size: (u32, u32)) -> Option<Self> {
        let mask = overlay.mask.as_ref().filter(|mask| (mask.width, mask.height) == image_size);
        let spans = mask.map(joined_spans).unwrap_or_default();
        let bounds = mask.and_then(Mask::bounds).unwrap_or(overlay.bounds);
        let strip = |&(y, start, end): &Span| Rect::new(start as f32, y as f32, (end - start) as f32, 1.0);
        bounds.is_proper().then(|| Self {
            colour: overlay.colour,
            bounds,
            fill: spans.iter().map(strip).collect(),
            outline: if spans.is_empty() { box_outline(bounds) } else { mask_outline(&spans) },
            label: overlay.label.clone(),
            heart: mask.filter(|_| overlay.label.is_some()).and_then(Mask::deepest_point),
        })
    }
}

/// A mask may hold empty runs, which would put an edge inside a row.
fn joined_spans(mask: &Mask) -> Vec<Span> {
    let mut spans = mask.spans();
    spans.dedup_by(|next, kept| {
        let touches = (next.0, next.1) == (kept.0, kept.2);
        if touches {
            kept.2 = next.2;
        }
        touches
    });
    spans
}

fn box_outline(rect: Rect) -> Vec<[Point; 2]> {
    let corners = [(rect.x, rect.y), (rect.right(), rect.y), (rect.right(), rect.bottom()), (rect.x, rect.bottom())]
        .map(|(x, y)| Point { x, y });
    (0..4).map(|side| [corners[side], corners[(side + 1) % 4]]).collect()
}

/// Every pixel edge with the inside on exactly one side.
fn mask_outline(spans: &[Span]) -> Vec<[Point; 2]> {
    let point = |(y, x): (u32, u32)| Point { x: x as f32, y: y as f32 };
    let sides = || spans.iter().flat_map(|&(y, start, end)| [start, end].map(|x| [(y, x), (y + 1, x)]));
    // Along the line between two rows, each end of a span in either row switches the edge on or off.
    let mut switches: Vec<(u32, u32)> = sides().flatten().collect();
    switches.sort_unstable();
    let levels = switches.as_chunks::<2>().0.iter().copied().filter(|[from, to]| from != to);
    sides().chain(levels).map(|ends| ends.map(point)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlay(mask: Mask) -> Overlay {
        Overlay { bounds: Rect::new(1.0, 1.0, 2.0, 5.0), mask: Some(mask), colour: [0; 3], label: None }
    }

    fn perimeter(shape: &Shape) -> f32 {
        shape.outline.iter().map(|[a, b]| (a.x - b.x).hypot(a.y - b.y)).sum()
    }

    #[test]
    fn an_outline_goes_round_holes_and_islands() {
        let rows = ["###..", "#.#..", "####.", ".....", "....#"];
        let mask = Mask::from_flags(5, 5, rows.concat().chars().map(|c| c == '#'));
        let shape = Shape::of(&overlay(mask), (5, 5)).unwrap();
        assert_eq!(perimeter(&shape), 14.0 + 4.0 + 4.0);
        assert_eq!(shape.fill.iter().map(Rect::area).sum::<f32>(), 10.0);
    }

    #[test]
    fn an_empty_run_leaves_no_edge() {
        let mask = Mask { width: 4, height: 1, runs: vec![0, 2, 0, 2] };
        assert_eq!(perimeter(&Shape::of(&overlay(mask), (4, 1)).unwrap()), 10.0);
    }

    #[test]
    fn an_empty_mask_or_one_of_another_size_leaves_the_box() {
        for mask in [Mask::from_flags(9, 9, [false; 81]), Mask::from_flags(2, 2, [true; 4])] {
            let shape = Shape::of(&overlay(mask), (9, 9)).unwrap();
            assert_eq!((perimeter(&shape), shape.fill.len()), (14.0, 0));
        }
    }
}

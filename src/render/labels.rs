//! Finds each label a place beside its shape that no other label has. All lengths are in image pixels.

use super::Shape;
use crate::bundle::{Point, Rect};

/// A label sits on a mask only when the mask is this many times its area; a smaller mask would be hidden.
const ROOMY: f32 = 5.0;
/// The places that are tried in turn, in label widths and heights from the best one.
const SHIFTS: [(f32, f32); 13] = [
    (0.0, 0.0),
    (0.0, -1.0),
    (0.0, 1.0),
    (-0.5, 0.0),
    (0.5, 0.0),
    (0.0, -2.0),
    (0.0, 2.0),
    (-1.0, 0.0),
    (1.0, 0.0),
    (-1.0, 1.0),
    (1.0, 1.0),
    (0.0, -3.0),
    (0.0, 3.0),
];

/// Places a `width` by `height` label within `view` and clear of `taken`.
/// `None` when the shape is out of view or there is no room near it.
pub fn place(shape: &Shape, (width, height): (f32, f32), view: Rect, taken: &[Rect]) -> Option<Rect> {
    let best = best_centre(shape, width, height, view)?;
    SHIFTS
        .iter()
        .map(|(across, down)| {
            let x = (best.x + (across - 0.5) * width).min(view.right() - width).max(view.x);
            let y = (best.y + (down - 0.5) * height).min(view.bottom() - height).max(view.y);
            Rect::new(x, y, width, height)
        })
        // Labels that only touch can overlap by a rounding error.
        .find(|place| taken.iter().all(|other| other.overlap(place) <= place.area() * 1e-3))
}

fn best_centre(shape: &Shape, width: f32, height: f32, view: Rect) -> Option<Point> {
    if shape.fill.is_empty() {
        let seen = clipped(&shape.bounds, &view)?;
        return Some(Point { x: seen.x + width / 2.0, y: seen.y - height / 2.0 });
    }
    let seen: Vec<Rect> = shape.fill.iter().filter_map(|strip| clipped(strip, &view)).collect();
    // With the heart out of view, the label moves to a part that shows, so that it never names a neighbour.
    let spot =
        shape.heart.filter(|&heart| view.contains(heart)).or_else(|| Some(seen.get(seen.len() / 2)?.centre()))?;
    if seen.iter().map(Rect::area).sum::<f32>() >= ROOMY * width * height {
        return Some(spot);
    }
    let mut top = spot.y;
    for strip in seen.iter().rev().filter(|strip| (strip.x..strip.right()).contains(&spot.x)) {
        if strip.y <= top && strip.bottom() >= top {
            top = strip.y;
        }
    }
    Some(Point { x: spot.x, y: top - height / 2.0 })
}

fn clipped(rect: &Rect, view: &Rect) -> Option<Rect> {
    let (x, y) = (rect.x.max(view.x), rect.y.max(view.y));
    Some(Rect::new(x, y, rect.right().min(view.right()) - x, rect.bottom().min(view.bottom()) - y))
        .filter(Rect::is_proper)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bundle::Mask;
    use crate::render::Overlay;

    const VIEW: Rect = Rect::new(0.0, 0.0, 200.0, 200.0);

    fn shape(bounds: Rect, inside: Option<fn(u32, u32) -> bool>) -> Shape {
        let mask = inside.map(|inside| Mask::from_flags(200, 200, (0..40_000).map(|at| inside(at % 200, at / 200))));
        Shape::of(&Overlay { bounds, mask, colour: [0; 3], label: Some("label".into()) }, (200, 200)).unwrap()
    }

    #[test]
    fn labels_of_one_box_stay_in_view_and_apart() {
        let shape = shape(Rect::new(180.0, 0.0, 20.0, 20.0), None);
        let mut taken: Vec<Rect> = Vec::new();
        while let Some(place) = place(&shape, (40.0, 10.0), VIEW, &taken) {
            assert_eq!(VIEW.overlap(&place), 400.0);
            assert!(taken.iter().all(|other| other.overlap(&place) == 0.0));
            taken.push(place);
        }
        assert!(taken.len() >= 3);
    }

    #[test]
    fn a_label_sits_above_a_small_mask() {
        let shape = shape(VIEW, Some(|x, y| (100..111).contains(&x) && (50..61).contains(&y)));
        assert_eq!(place(&shape, (40.0, 10.0), VIEW, &[]), Some(Rect::new(85.5, 40.0, 40.0, 10.0)));
    }

    #[test]
    fn a_label_follows_the_part_of_its_mask_that_shows() {
        let corner = shape(VIEW, Some(|x, y| x < 60 || y < 30));
        let on_arm = place(&corner, (20.0, 10.0), Rect::new(100.0, 0.0, 100.0, 100.0), &[]).unwrap();
        assert_eq!(on_arm.centre(), Point { x: 150.0, y: 15.5 });
        assert_eq!(place(&corner, (20.0, 10.0), Rect::new(100.0, 100.0, 100.0, 100.0), &[]), None);
    }
}

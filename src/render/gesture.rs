//! Turns pointer events into drags, pinches and taps. The caller supplies the time.

use super::ScreenPoint;

/// A press that moves less than this many CSS pixels is still a tap.
const TAP_SLOP: f32 = 6.0;
/// The taps of a double tap are within this many CSS pixels of each other.
const DOUBLE_TAP_SLOP: f32 = 28.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Drag {
        from: ScreenPoint,
        to: ScreenPoint,
    },
    Pinch {
        from: [ScreenPoint; 2],
        to: [ScreenPoint; 2],
    },
    /// May yet turn out to be the first half of a double tap.
    Tap(ScreenPoint),
    DoubleTap(ScreenPoint),
}

#[derive(Debug, Default)]
pub struct Gestures {
    /// At most two, by pointer id.
    pointers: Vec<(i32, ScreenPoint)>,
    may_tap: bool,
    last_tap: Option<(ScreenPoint, f64)>,
}

impl Gestures {
    /// The longest time between the two releases of a double tap.
    pub const DOUBLE_TAP_MS: u32 = 300;

    pub fn is_pinching(&self) -> bool {
        self.pointers.len() == 2
    }

    pub fn press(&mut self, id: i32, at: ScreenPoint) {
        self.cancel(id);
        self.may_tap = self.pointers.is_empty();
        if !self.is_pinching() {
            self.pointers.push((id, at));
        }
    }

    pub fn moved(&mut self, id: i32, to: ScreenPoint, pixel_ratio: f32) -> Option<Gesture> {
        let index = self.pointers.iter().position(|pointer| pointer.0 == id)?;
        let from = self.pointers[index].1;
        if self.may_tap && from.distance(to) < TAP_SLOP * pixel_ratio {
            return None;
        }
        (self.may_tap, self.last_tap, self.pointers[index].1) = (false, None, to);
        Some(match self.pointers.get(1 - index) {
            Some(&(_, other)) => Gesture::Pinch { from: [from, other], to: [to, other] },
            None => Gesture::Drag { from, to },
        })
    }

    pub fn release(&mut self, id: i32, now_ms: f64, pixel_ratio: f32) -> Option<Gesture> {
        let index = self.pointers.iter().position(|pointer| pointer.0 == id)?;
        let (_, at) = self.pointers.remove(index);
        if !std::mem::take(&mut self.may_tap) {
            return None;
        }
        let is_second = self.last_tap.take().is_some_and(|(first, then_ms)| {
            now_ms - then_ms < f64::from(Self::DOUBLE_TAP_MS) && first.distance(at) < DOUBLE_TAP_SLOP * pixel_ratio
        });
        if is_second {
            return Some(Gesture::DoubleTap(at));
        }
        self.last_tap = Some((at, now_ms));
        Some(Gesture::Tap(at))
    }

    /// Forgets a pointer that the browser took for itself, such as one that scrolls the page.
    pub fn cancel(&mut self, id: i32) {
        self.pointers.retain(|pointer| pointer.0 != id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f32) -> ScreenPoint {
        ScreenPoint { x, y: 0.0 }
    }

    #[test]
    fn a_shaky_press_is_a_tap_and_a_drag_that_returns_is_not() {
        let mut gestures = Gestures::default();
        gestures.press(1, at(10.0));
        assert_eq!(gestures.moved(1, at(20.0), 2.0), None);
        assert_eq!(gestures.release(1, 0.0, 2.0), Some(Gesture::Tap(at(10.0))));
        gestures.press(1, at(10.0));
        assert_eq!(gestures.moved(1, at(20.0), 1.0), Some(Gesture::Drag { from: at(10.0), to: at(20.0) }));
        gestures.moved(1, at(10.0), 1.0);
        assert_eq!(gestures.release(1, 1000.0, 1.0), None);
    }

    #[test]
    fn a_double_tap_is_close_in_time_and_place() {
        let mut gestures = Gestures::default();
        let doubles = [(0.0, 0.0), (0.0, 500.0), (90.0, 600.0), (95.0, 700.0), (95.0, 800.0)].map(|(x, now_ms)| {
            gestures.press(1, at(x));
            gestures.release(1, now_ms, 1.0) == Some(Gesture::DoubleTap(at(x)))
        });
        assert_eq!(doubles, [false, false, false, true, false]);
    }

    #[test]
    fn two_fingers_pinch_and_never_tap() {
        let mut gestures = Gestures::default();
        for id in 1..=3 {
            gestures.press(id, at(id as f32 * 10.0));
        }
        assert_eq!(gestures.moved(3, at(90.0), 1.0), None);
        let pinch = Gesture::Pinch { from: [at(20.0), at(10.0)], to: [at(21.0), at(10.0)] };
        assert_eq!(gestures.moved(2, at(21.0), 1.0), Some(pinch));
        assert_eq!([1, 2, 3].map(|id| gestures.release(id, 0.0, 1.0)), [None; 3]);
    }

    #[test]
    fn a_press_that_scrolled_the_page_is_no_tap() {
        let mut gestures = Gestures::default();
        gestures.press(1, at(0.0));
        gestures.cancel(1);
        assert_eq!(gestures.release(1, 0.0, 1.0), None);
    }
}

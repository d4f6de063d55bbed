//! Which structure lies next to the one that a tool acts on.

use super::{Scene, Skip};
use crate::bundle::{Point, Region, RegionKind};

/// Structures this close, as a share of the frame's height, are next to each other.
const TOUCHING: f32 = 0.04;
/// A neighbour is an answer within 40 degrees of a direction. These are tangents.
const CLEARLY: f32 = 0.84;
/// Another neighbour within 60 degrees of it would be a fair answer too.
const ARGUABLY: f32 = 1.73;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Above,
    Below,
    Left,
    Right,
}

impl Direction {
    const ALL: [Self; 4] = [Self::Above, Self::Below, Self::Left, Self::Right];

    pub fn phrase(self) -> &'static str {
        match self {
            Self::Above => "above",
            Self::Below => "below",
            Self::Left => "to the left of",
            Self::Right => "to the right of",
        }
    }

    fn leads_to(self, offset: Point, tangent: f32) -> bool {
        let (along, aside) = match self {
            Self::Above => (-offset.y, offset.x),
            Self::Below => (offset.y, offset.x),
            Self::Left => (-offset.x, offset.y),
            Self::Right => (offset.x, offset.y),
        };
        aside.abs() < along * tangent
    }
}

/// Each direction in which the structure of class `target` has exactly one neighbour, with that neighbour.
pub fn lone_neighbours<'a>(scene: &Scene<'a>, target: &str) -> Result<Vec<(Direction, &'a Region)>, Skip> {
    scene.require_complete()?;
    let reach = scene.size()?[1] as f32 * TOUCHING;
    let mut placed = scene.of_kind(RegionKind::Anatomy).filter(|(_, region)| region.class == target);
    let (Some((at, start)), None) = (placed.next(), placed.next()) else { return Err(Skip::TargetUnplaced) };

    let from = middle(start);
    let offset = |to: Point| Point { x: to.x - from.x, y: to.y - from.y };
    let touching = scene.rivals(at).filter(|other| touch(start, other, reach));
    let neighbours: Vec<(&Region, Point)> = touching.map(|other| (other, offset(middle(other)))).collect();
    let lone = |direction: Direction| {
        let mut that_way = neighbours.iter().filter(|(_, offset)| direction.leads_to(*offset, ARGUABLY));
        match (that_way.next(), that_way.next()) {
            (Some(&(region, offset)), None) if direction.leads_to(offset, CLEARLY) => Some((direction, region)),
            _ => None,
        }
    };
    Ok(Direction::ALL.into_iter().filter_map(lone).collect())
}

/// The centroid of the mask, or else the centre of the box.
fn middle(region: &Region) -> Point {
    let (mut area, mut x, mut y) = (0.0, 0.0, 0.0);
    for (row, start, end) in region.mask.iter().flat_map(|mask| mask.spans()) {
        let length = f64::from(end - start);
        area += length;
        x += length * (f64::from(start) + length / 2.0);
        y += length * (f64::from(row) + 0.5);
    }
    if area > 0.0 { Point { x: (x / area) as f32, y: (y / area) as f32 } } else { region.bounds.centre() }
}

fn touch(one: &Region, other: &Region, reach: f32) -> bool {
    let (a, b) = (one.bounds, other.bounds);
    if (a.x - b.right()).max(b.x - a.right()).max(a.y - b.bottom()).max(b.y - a.bottom()) > reach {
        return false;
    }
    let (Some(one), Some(other)) = (&one.mask, &other.mask) else { return true };
    let (reach, spans) = (reach as u32, other.spans());
    one.spans().into_iter().any(|(y, start, end)| {
        let first = spans.partition_point(|span| span.0 < y.saturating_sub(reach));
        let mut near_rows = spans[first..].iter().take_while(|span| span.0 <= y.saturating_add(reach));
        near_rows.any(|span| span.1.saturating_sub(end).max(start.saturating_sub(span.2)) <= reach)
    })
}

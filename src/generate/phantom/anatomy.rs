//! One patient's anatomy in the anterior view: fundus up and out of sight, infundibulum drawn to the left.

use super::solid::{Knot, Solid, Tube, mass};
use super::space::{Colour, Vec2, at, between, jitter, rgb};
use crate::hash::Dice;

/// How far the hepatocystic triangle has been dissected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pedicle {
    /// Fat hides both tubes.
    Buried,
    /// The duct is bare and the artery is not.
    DuctBared,
    /// Both tubes lie bare, on fat that still closes the triangle.
    TubesBared,
    /// The triangle is a window on the liver.
    Cleared,
}

#[derive(Clone, Copy, Debug)]
pub struct Dissection {
    pub pedicle: Pedicle,
    /// True when the gallbladder's lower third is off the cystic plate.
    pub lifted: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Palette {
    pub liver: Colour,
    pub gallbladder: Colour,
    pub neck: Colour,
    pub duct: Colour,
    pub artery: Colour,
    pub fat: Colour,
    pub bowel: Colour,
}

impl Palette {
    pub fn new(dice: &mut Dice) -> Self {
        let mut mix = |from: Colour, to: Colour| from.towards(to, between(dice, 0.0, 1.0));
        let (greenish, bluish) =
            (mix(rgb(120, 168, 140), rgb(164, 182, 140)), mix(rgb(132, 168, 184), rgb(176, 172, 190)));
        Self {
            liver: mix(rgb(150, 62, 66), rgb(140, 72, 60)),
            gallbladder: mix(greenish, bluish),
            neck: mix(rgb(226, 200, 184), rgb(218, 204, 170)),
            duct: mix(rgb(226, 222, 188), rgb(232, 216, 198)),
            artery: mix(rgb(212, 98, 104), rgb(216, 112, 106)),
            fat: mix(rgb(244, 196, 100), rgb(238, 180, 112)),
            bowel: mix(rgb(226, 150, 140), rgb(222, 160, 152)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Anatomy {
    pub dissection: Dissection,
    body: Vec<Knot>,
    /// Hartmann's pouch, where the left hand takes hold.
    pub pouch: Knot,
    /// The tip of the fold that a grasper draws out of the pouch.
    pub tent: Option<Vec2>,
    pub neck: Vec2,
    /// The cystic duct, from the neck to the bile duct.
    pub duct: Tube,
    /// One cystic artery, or two, from the gallbladder's wall to behind the hepatic duct.
    pub arteries: Vec<Tube>,
    /// The artery's branches on the gallbladder.
    pub twigs: Vec<Tube>,
    /// The common hepatic duct and, below `junction`, the common bile duct.
    pub bile_duct: Tube,
    pub junction: Vec2,
    /// Where the hepatic duct leaves the liver.
    pub hilum: Vec2,
    /// The middle of the bed of the gallbladder's lower third.
    pub bed: Vec2,
    pub medial_lobe: Vec<Knot>,
    pub right_lobe: Vec<Knot>,
    pub omentum: Vec<Knot>,
    pub duodenum: Tube,
}

impl Anatomy {
    /// The same `dice` give the same patient at every stage of the dissection.
    pub fn new(mut dice: Dice, dissection: Dissection, double_artery: bool) -> Self {
        let (girth, lean) = (between(&mut dice, 0.9, 1.08), between(&mut dice, -26.0, 16.0));
        let (duct_radius, artery_radius) = (between(&mut dice, 12.5, 15.5), between(&mut dice, 6.8, 8.2));
        let mut near = |x: f32, y: f32, reach: f32| at(x, y) + jitter(&mut dice, reach);

        // Freed from its bed, the lower third swings away from the liver.
        let swing = if dissection.lifted { at(-20.0, 2.0) } else { at(0.0, 0.0) };
        let pouch = (near(256.0, 238.0, 9.0) + swing, 50.0 * girth);
        let neck = near(316.0, 272.0, 7.0) + swing;
        let waist = (near(292.0, 146.0, 5.0) + swing, 66.0 * girth);
        let body = vec![
            (at(352.0 + lean * 2.0, -190.0), 122.0 * girth),
            (at(322.0 + lean * 0.5, -10.0) + swing * 0.3, 104.0 * girth),
            waist,
        ];

        let (junction, hilum) = (near(556.0, 366.0, 14.0), near(574.0, 196.0, 10.0));
        let duct = Tube::through(&[
            (neck - at(20.0, 16.0), 30.0),
            (neck + at(22.0, 18.0), duct_radius + 1.5),
            (neck.towards(junction, 0.5) + near(0.0, 2.0, 11.0), duct_radius - 1.0),
            (junction - at(44.0, 30.0), duct_radius),
            (junction + at(2.0, 16.0), duct_radius + 4.0),
        ]);
        let bile_duct = Tube::through(&[
            (hilum + at(12.0, -50.0), 21.0),
            (hilum.towards(junction, 0.5) + near(-4.0, 0.0, 6.0), 20.0),
            (junction + at(2.0, 10.0), 24.0),
            (junction + near(30.0, 170.0, 14.0), 26.0),
        ]);

        let (entry, origin) = (waist.0 + at(waist.1 - 20.0, 42.0), hilum.towards(junction, 0.52));
        let mut artery = |entry: Vec2, origin: Vec2, radius: f32| {
            Tube::through(&[
                (entry - at(12.0, 16.0), radius * 0.75),
                (entry + at(20.0, 20.0), radius),
                (entry.towards(origin, 0.45) + near(0.0, 15.0, 8.0), radius),
                (entry.towards(origin, 0.75) + near(0.0, -5.0, 8.0), radius),
                (origin, radius * 1.2),
            ])
        };
        let mut arteries = vec![artery(entry, origin, artery_radius)];
        if double_artery {
            arteries.push(artery(entry + at(-8.0, 40.0), origin + at(0.0, 30.0), artery_radius * 0.85));
        }
        let fork = entry - at(9.0, 12.0);
        let mut twig = |from: Vec2, course: Vec2, radius: f32| {
            let knots = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share: f32| {
                (from + course * share + near(0.0, 0.0, 11.0 * saturating(share)), radius * (1.0 - 0.8 * share))
            });
            Tube::through(&knots)
        };
        let climbing = twig(fork, at(10.0 + lean * 0.4, -220.0), 5.2);
        let twigs = vec![
            twig(fork, at(-84.0, -74.0), 4.0),
            twig(climbing.point(0.3), at(-70.0, -96.0), 3.2),
            twig(climbing.point(0.55), at(-44.0, -90.0), 2.6),
            climbing,
        ];

        let mut medial_lobe =
            vec![(near(596.0, 8.0, 8.0), 186.0), (near(790.0, 10.0, 26.0), 205.0), (at(520.0, -190.0), 190.0)];
        medial_lobe.push((at(1040.0, -90.0), 260.0));
        if !dissection.lifted {
            medial_lobe.push((at(400.0, 72.0), 92.0));
        }
        let right_lobe =
            vec![(near(160.0, 80.0, 22.0), 235.0), (near(-110.0, 130.0, 26.0), 250.0), (at(150.0, -220.0), 300.0)];
        let omentum = vec![
            (near(-120.0, 560.0, 20.0), 170.0),
            (near(80.0, 545.0, 22.0), 140.0),
            (near(240.0, 530.0, 22.0), 125.0),
            (near(385.0, 535.0, 16.0), 108.0),
            (at(250.0, 760.0), 280.0),
        ];
        let duodenum = Tube::through(&[
            (near(430.0, 640.0, 14.0), 76.0),
            (near(560.0, 520.0, 12.0), 72.0),
            (near(740.0, 462.0, 18.0), 76.0),
            (near(1060.0, 470.0, 30.0), 120.0),
        ]);
        Self {
            dissection,
            body,
            pouch,
            tent: None,
            neck,
            duct,
            arteries,
            twigs,
            bile_duct,
            junction,
            hilum,
            bed: waist.0 + at(waist.1 + 52.0, -22.0),
            medial_lobe,
            right_lobe,
            omentum,
            duodenum,
        }
    }

    pub fn gallbladder(&self, point: Vec2) -> Solid {
        let body = Solid::capsule(point, self.body[0], self.body[1])
            .fused(Solid::capsule(point, self.body[1], self.body[2]), 14.0)
            .fused(Solid::capsule(point, self.body[2], (self.pouch.0 + at(22.0, -14.0), 48.0)), 14.0);
        let whole = body.fused(mass(point, &[self.pouch, (self.neck - at(12.0, 10.0), 27.0)], 22.0), 20.0);
        match self.tent {
            Some(tip) => whole.fused(Solid::capsule(point, (self.pouch.0, 36.0), (tip, 9.0)), 22.0),
            None => whole,
        }
    }

    /// A point on the gallbladder's body, above the part that is dissected.
    pub fn upper_body(&self) -> Vec2 {
        self.body[1].0.towards(self.body[2].0, 0.55)
    }

    /// The hepatocystic triangle: between the cystic duct, the hepatic duct and the liver's edge.
    pub fn triangle(&self) -> Vec<Vec2> {
        let mut corners: Vec<Vec2> = (0..=5).map(|step| self.duct.point(step as f32 / 5.0)).collect();
        corners.extend([self.hilum - at(0.0, 40.0), self.bed + at(40.0, 10.0), self.body[2].0]);
        corners
    }
}

/// Keeps a twig's root in place and lets the rest of it wander.
fn saturating(share: f32) -> f32 {
    (share * 4.0).min(1.0)
}

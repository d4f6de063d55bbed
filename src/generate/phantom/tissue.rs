//! Paints the anatomy, nearest tissue first.

use super::anatomy::{Anatomy, Palette, Pedicle};
use super::canvas::{Canvas, Label};
use super::material::{Material, Surface};
use super::solid::{Knot, Solid, Tube, mass, polygon_depth};
use super::space::{Vec2, at, ease, rgb, saturate};
use super::texture::{CAPSULE, FIBRES, LOBULES, SEROSA, cloud};

fn serosa(grain: Vec2) -> Material {
    Material {
        texture: &SEROSA,
        grain,
        density: at(0.8, 1.15),
        relief: 0.6,
        mottle: 0.3,
        stain: rgb(232, 128, 140),
        gloss: 1.0,
        fringe: 0.0,
        shadow: (0.7, 34.0),
    }
}

fn fat(density: f32) -> Material {
    Material {
        texture: &LOBULES,
        density: at(density * 0.85, density),
        relief: 0.72,
        mottle: 0.3,
        stain: rgb(232, 120, 112),
        fringe: 34.0 / density,
        shadow: (0.55, 26.0 / density),
        ..serosa(Vec2::heading(24.0))
    }
}

fn liver() -> Material {
    Material {
        texture: &CAPSULE,
        density: at(0.8, 1.0),
        relief: 0.42,
        mottle: 0.42,
        stain: rgb(200, 190, 226),
        shadow: (0.8, 44.0),
        ..serosa(Vec2::heading(-25.0))
    }
}

fn fibres(grain: Vec2) -> Material {
    Material {
        texture: &FIBRES,
        density: at(0.3, 1.1),
        stain: rgb(228, 156, 150),
        fringe: 5.0,
        shadow: (0.45, 12.0),
        ..serosa(grain)
    }
}

pub struct Tissues<'a> {
    pub anatomy: &'a Anatomy,
    pub palette: &'a Palette,
}

impl Tissues<'_> {
    /// Everything down to the cystic duct and artery, behind which a tool's far jaw can pass.
    pub fn paint_near(&self, canvas: &mut Canvas) {
        self.bowel_and_omentum(canvas);
        self.covering_fat(canvas);
        self.ducts(canvas);
        self.arteries(canvas);
    }

    pub fn paint_far(&self, canvas: &mut Canvas) {
        self.gallbladder(canvas);
        self.deep_fat(canvas);
        self.medial_lobe(canvas);
        self.ligament(canvas);
        if self.anatomy.dissection.lifted {
            self.plate(canvas);
        }
        self.right_lobe(canvas);
    }

    fn fatty(&self, point: Vec2, solid: Solid) -> Surface {
        let blush = saturate(0.22 + cloud(point, 70.0) * 0.9);
        Surface::new(solid, self.palette.fat.towards(rgb(226, 142, 112), blush * 0.8))
    }

    fn bowel_and_omentum(&self, canvas: &mut Canvas) {
        canvas.tissue(Label::Other, &Material { shadow: (0.7, 34.0), ..fat(1.0) }, &|point| {
            self.fatty(point, mass(point, &self.anatomy.omentum, 26.0).flattened(0.6, 36.0))
        });
        canvas.tissue(Label::Other, &Material { shadow: (0.6, 30.0), ..serosa(Vec2::heading(70.0)) }, &|point| {
            let mut solid = self.anatomy.duodenum.solid(point);
            let fold = cloud(at(point.x + point.y * 0.35, point.y * 0.2), 44.0);
            (solid.depth, solid.tilt.x) = (solid.depth + cloud(point, 70.0) * 12.0, solid.tilt.x + fold * 0.45);
            Surface::new(solid, self.palette.bowel.towards(rgb(236, 190, 168), saturate(0.3 + fold)))
        });
    }

    /// The fat that hides what has not been dissected yet.
    fn covering_fat(&self, canvas: &mut Canvas) {
        let Anatomy { duct, arteries, hilum, dissection, .. } = self.anatomy;
        if dissection.pedicle > Pedicle::DuctBared {
            return;
        }
        let mut balls = self.triangle_fat();
        balls.extend([0.08, 0.3, 0.55, 0.8].map(|share| (arteries[0].point(share), 27.0)));
        balls.push((*hilum + at(-8.0, 56.0), 34.0));
        let buried = dissection.pedicle == Pedicle::Buried;
        if buried {
            balls.extend([0.2, 0.38, 0.52, 0.66, 0.85].map(|share| (duct.point(share), 33.0)));
        }
        canvas.tissue(Label::Other, &fat(1.55), &|point| {
            let mut solid = mass(point, &balls, 26.0).flattened(0.3, 20.0);
            if !buried {
                let edge = duct.solid(point);
                solid.depth = solid.depth.min(-edge.depth - 5.0);
                solid.tilt = solid.tilt - edge.tilt.unit() * (0.6 * ease(edge.depth, -24.0, -4.0));
            }
            self.fatty(point, solid)
        });
    }

    /// Balls that fill the triangle.
    fn triangle_fat(&self) -> Vec<Knot> {
        let Anatomy { neck, junction, hilum, bed, .. } = *self.anatomy;
        vec![
            (neck + at(42.0, -40.0), 40.0),
            (bed + at(-18.0, 82.0), 36.0),
            (bed + at(44.0, 84.0), 42.0),
            (neck.towards(junction, 0.48) - at(0.0, 50.0), 48.0),
            (hilum + at(-64.0, 40.0), 46.0),
            (junction - at(52.0, 74.0), 48.0),
        ]
    }

    fn ducts(&self, canvas: &mut Canvas) {
        let Anatomy { duct, bile_duct, junction, neck, medial_lobe, dissection, .. } = self.anatomy;
        let (course, bile) = (duct.direction(), rgb(168, 186, 150).towards(self.palette.duct, 0.2));
        let material = Material { density: at(0.7, 2.0), relief: 0.5, shadow: (0.6, 17.0), ..serosa(course) };
        if dissection.pedicle > Pedicle::Buried {
            canvas.tissue(Label::Duct, &material, &|point| {
                let (from_neck, to_junction) = ((point - *neck).dot(course), (*junction - point).dot(course));
                let colour = self.palette.neck.towards(self.palette.duct, ease(from_neck, 0.0, 60.0));
                let mut solid = duct.solid(point);
                // The spiral valve ripples the duct near the neck.
                let ripple = cloud(at(from_neck + solid.tilt.y * 5.0, 0.0), 9.0) * ease(from_neck, 130.0, 30.0);
                (solid.depth, solid.tilt) = (solid.depth + ripple * 2.0, solid.tilt + course * (ripple * 0.4));
                Surface::new(solid, colour.towards(bile, ease(to_junction, 80.0, 0.0)))
                    .faded(ease(from_neck, -16.0, 14.0) * ease(bile_duct.solid(point).depth, 15.0, -1.0))
            });
        }
        let material = Material { grain: bile_duct.direction(), density: at(0.9, 1.5), gloss: 0.7, ..material };
        let surface_at = |point: Vec2| {
            let (solid, liver) = (bile_duct.solid(point), mass(point, medial_lobe, 60.0).depth);
            // The main ducts are never dissected, so they show through their covering of fat.
            let veil = saturate(ease(solid.tilt.x, 0.0, 1.1) * 0.7 + 0.12 + cloud(point, 26.0) * 0.5);
            let colour = bile.towards(self.palette.fat, veil) * (1.0 - 0.8 * ease(liver, -44.0, 4.0));
            Surface::new(Solid { depth: solid.depth.min(-liver), tilt: solid.tilt * 0.85 }, colour)
                .faded(ease(solid.tilt.x, 1.0, 0.55) * ease(liver, 0.0, -14.0))
        };
        canvas.tissue(Label::BileDuct, &Material { shadow: (0.0, 0.0), ..material }, &|point| {
            let surface = surface_at(point);
            Surface { depth: surface.depth.min(point.y - junction.y), ..surface }
        });
        canvas.tissue(Label::Other, &Material { shadow: (0.0, 0.0), ..material }, &|point| {
            let surface = surface_at(point);
            Surface { depth: surface.depth.min(junction.y + 1.5 - point.y), ..surface }
        });
        canvas.shadow(0.4, 10.0, &|point| {
            Solid::capsule(point + at(8.0, 0.0), (self.anatomy.hilum + at(0.0, 30.0), 14.0), (*junction, 18.0)).depth
        });
    }

    fn arteries(&self, canvas: &mut Canvas) {
        let Anatomy { arteries, twigs, dissection, .. } = self.anatomy;
        let material = Material { density: at(0.8, 2.0), shadow: (0.55, 13.0), ..serosa(arteries[0].direction()) };
        for artery in arteries.iter().filter(|_| dissection.pedicle >= Pedicle::TubesBared) {
            let (start, course) = (artery.point(0.0), artery.direction());
            canvas.tissue(Label::Artery, &material, &|point| {
                let sheath = saturate(0.1 + cloud(point, 20.0) * 0.5);
                Surface::new(artery.solid(point), self.palette.artery.towards(self.palette.neck, sheath)).faded(ease(
                    (point - start).dot(course),
                    -4.0,
                    12.0,
                ))
            });
        }
        for twig in twigs {
            canvas.hardware(Label::Gallbladder, &|point| {
                let solid = twig.solid(point);
                let lit = 0.62 - 0.26 * solid.tilt.dot(solid.tilt) - 0.16 * solid.tilt.x;
                let colour = self.palette.artery.towards(self.palette.gallbladder, ease(point.y, 230.0, -90.0) * 0.45);
                (solid.depth, colour * lit)
            });
        }
    }

    fn gallbladder(&self, canvas: &mut Canvas) {
        let Anatomy { pouch, neck, tent, .. } = *self.anatomy;
        canvas.tissue(Label::Gallbladder, &serosa(Vec2::heading(-82.0)), &|point| {
            let mut solid = self.anatomy.gallbladder(point);
            let drawn = cloud(at(point.x + point.y * 0.2, point.y * 0.16), 20.0);
            solid.tilt.x += drawn * 0.2;
            if let Some(tip) = tent {
                // Folds fan out from the grasper.
                let (ray, distance) = ((point - tip).unit(), (point - tip).length());
                solid.tilt = solid.tilt + ray.across() * (cloud(ray, 0.16) * 0.8 * ease(distance, 120.0, 20.0));
            }
            let low = ease((point - pouch.0.towards(neck, 0.6)).length() + cloud(point, 40.0) * 70.0, 170.0, 10.0);
            let film = saturate(low * 0.9 + drawn * 0.25 + 0.3 * ease(solid.depth, 30.0, 0.0));
            Surface::new(solid, self.palette.gallbladder.towards(self.palette.neck, film))
        });
    }

    /// The fat behind the tubes: a sheet that closes the triangle, or the remnant along the hepatic duct.
    fn deep_fat(&self, canvas: &mut Canvas) {
        let Anatomy { junction, hilum, dissection, .. } = *self.anatomy;
        let balls = match dissection.pedicle {
            Pedicle::Buried => return,
            Pedicle::Cleared => [(0.2, 25.0), (0.5, 17.0), (0.8, 20.0)]
                .map(|(share, radius)| (hilum.towards(junction, share) - at(17.0, 0.0), radius))
                .to_vec(),
            _ => {
                let mut balls = self.triangle_fat();
                balls.extend([0.3, 0.5, 0.7].map(|share| (self.anatomy.duct.point(share) - at(0.0, 20.0), 24.0)));
                balls
            }
        };
        canvas.tissue(Label::Other, &fat(1.9), &|point| {
            let surface = self.fatty(point, mass(point, &balls, 26.0).flattened(0.3, 14.0));
            Surface { colour: surface.colour.filtered(rgb(244, 230, 226)), ..surface }
        });
    }

    fn medial_lobe(&self, canvas: &mut Canvas) {
        let Anatomy { medial_lobe, dissection, bed, .. } = self.anatomy;
        if dissection.lifted {
            // The cut edge of the peritoneum, which follows the liver.
            canvas.tissue(Label::Other, &Material { fringe: 9.0, ..fibres(Vec2::heading(65.0)) }, &|point| {
                let lobe = mass(point, medial_lobe, 60.0);
                let depth = (4.0 + cloud(point, 16.0) * 4.0 - lobe.depth.abs()).min(bed.x + 130.0 - point.x);
                Surface::new(
                    Solid { depth, tilt: lobe.tilt * (-lobe.depth / 9.0).clamp(-1.0, 1.0) },
                    rgb(226, 170, 150),
                )
                .faded(ease(point.x, bed.x + 130.0, bed.x + 70.0))
            });
        }
        let shadow = if dissection.lifted { (0.55, 34.0) } else { liver().shadow };
        canvas.tissue(Label::Liver, &Material { shadow, ..liver() }, &|point| {
            let mut colour = self.palette.liver;
            if !dissection.lifted {
                // Peritoneum runs unbroken from the gallbladder on to the liver.
                let streak = cloud(at(point.x * 0.2, point.y - point.x * 0.5), 7.0);
                let film = ease(self.anatomy.gallbladder(point).depth + streak * 16.0, -40.0, 2.0);
                colour = colour.towards(rgb(232, 196, 192), film * film * 0.8);
            }
            Surface::new(mass(point, medial_lobe, 60.0).flattened(0.62, 34.0), colour)
        });
    }

    /// The hepatoduodenal ligament and the lesser omentum beyond it.
    fn ligament(&self, canvas: &mut Canvas) {
        let Anatomy { junction, hilum, .. } = *self.anatomy;
        let balls = [
            (hilum + at(66.0, 20.0), 84.0),
            (junction + at(56.0, -30.0), 80.0),
            (junction + at(10.0, 96.0), 84.0),
            (at(900.0, 330.0), 290.0),
            (at(700.0, 720.0), 280.0),
        ];
        canvas.tissue(Label::Other, &Material { relief: 0.5, ..fat(1.15) }, &|point| {
            let surface = self.fatty(point, mass(point, &balls, 40.0).flattened(0.35, 26.0));
            Surface { colour: surface.colour.towards(self.palette.bowel, 0.22) * 0.92, ..surface }
        });
    }

    fn plate(&self, canvas: &mut Canvas) {
        let bed = self.anatomy.bed;
        let spine = Tube::through(&[(bed + at(0.0, -170.0), 50.0), (bed + at(-8.0, -24.0), 76.0)]);
        let material = Material {
            density: at(0.55, 1.1),
            relief: 0.5,
            stain: rgb(190, 124, 100),
            gloss: 0.6,
            fringe: 14.0,
            shadow: (0.6, 30.0),
            ..fibres(Vec2::heading(78.0))
        };
        canvas.tissue(Label::Plate, &material, &|point| {
            let solid = spine.solid(point).fused(mass(point, &[(bed + at(62.0, 8.0), 50.0)], 1.0), 30.0);
            let thin = saturate(0.5 * ease(solid.depth, 22.0, 0.0) + 0.1 + cloud(point, 22.0) * 0.45);
            Surface::new(solid.flattened(0.2, 12.0), rgb(255, 244, 228).towards(rgb(200, 124, 112), thin))
        });
    }

    /// The right lobe, which also lies behind the triangle, and the recess below its edge.
    fn right_lobe(&self, canvas: &mut Canvas) {
        let Anatomy { right_lobe, dissection, .. } = self.anatomy;
        let surface_at = |point: Vec2| {
            let behind = Solid::capsule(point, (at(400.0, 190.0), 185.0), (at(620.0, 160.0), 220.0));
            let solid = mass(point, right_lobe, 70.0).fused(behind, 30.0).flattened(0.5, 22.0);
            Surface::new(solid, self.palette.liver * (0.95 - 0.2 * ease(point.x, 240.0, 380.0)))
        };
        if dissection.pedicle == Pedicle::Cleared {
            let triangle = self.anatomy.triangle();
            canvas.tissue(Label::Triangle, &Material { shadow: (0.0, 0.0), ..liver() }, &|point| Surface {
                depth: polygon_depth(point, &triangle),
                ..surface_at(point)
            });
        }
        canvas.tissue(Label::Liver, &liver(), &surface_at);
        canvas.tissue(Label::Other, &Material { gloss: 0.3, ..serosa(Vec2::heading(-12.0)) }, &|point| {
            let solid = Solid { depth: 100.0, tilt: at(cloud(point, 60.0), cloud(point, 37.0)) * 0.6 };
            Surface::new(solid, self.palette.bowel.towards(self.palette.fat, 0.3) * 0.3)
        });
    }
}

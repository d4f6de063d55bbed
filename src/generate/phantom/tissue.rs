//! Paints the anatomy, nearest tissue first.

use super::anatomy::{Anatomy, Palette, Pedicle};
use super::canvas::{Canvas, Label};
use super::material::{Material, Surface};
use super::solid::{Knot, Solid, mass, polygon_depth};
use super::space::{Vec2, at, ease, rgb, saturate};
use super::texture::{CAPSULE, FIBRES, LOBULES, SEROSA, cloud};

fn serosa(grain: Vec2) -> Material {
    Material {
        texture: &SEROSA,
        grain,
        density: at(0.9, 1.25),
        relief: 0.5,
        mottle: 0.3,
        stain: rgb(240, 150, 160),
        gloss: 1.0,
        glitter: at(0.55, 0.1),
        fringe: 0.0,
        shadow: (0.72, 44.0),
    }
}

fn fat(density: f32) -> Material {
    Material {
        texture: &LOBULES,
        density: at(density * 0.85, density),
        relief: 0.72,
        glitter: at(0.5, 0.5),
        mottle: 0.3,
        stain: rgb(232, 120, 112),
        fringe: 20.0 / density,
        shadow: (0.55, 26.0 / density),
        ..serosa(Vec2::heading(24.0))
    }
}

fn liver() -> Material {
    Material {
        texture: &CAPSULE,
        density: at(0.8, 1.0),
        relief: 0.42,
        glitter: at(0.62, 0.12),
        mottle: 0.5,
        stain: rgb(200, 190, 226),
        shadow: (0.85, 56.0),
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

/// The light that is left at this depth in the liver's overhang.
fn gloom(depth: f32) -> f32 {
    1.0 - 0.88 * ease(depth, -72.0, 6.0)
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
        self.remnant(canvas);
        self.arteries(canvas);
    }

    pub fn paint_far(&self, canvas: &mut Canvas) {
        self.gallbladder(canvas);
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
        canvas.tissue(Label::Other, &Material { shadow: (0.6, 30.0), ..serosa(Vec2::heading(100.0)) }, &|point| {
            let mut solid = self.anatomy.duodenum.solid(point);
            let fold = cloud(at(point.x + point.y * 0.35, point.y * 0.2), 44.0);
            (solid.depth, solid.tilt.x) = (solid.depth + cloud(point, 70.0) * 12.0, solid.tilt.x + fold * 0.45);
            Surface::new(solid, self.palette.bowel.towards(rgb(236, 190, 168), saturate(0.3 + fold)))
        });
    }

    /// The fat that hides what has not been dissected yet. It thins out over the neck and the ligament.
    fn covering_fat(&self, canvas: &mut Canvas) {
        let Anatomy { duct, arteries, bile_duct, neck, dissection, .. } = self.anatomy;
        if dissection.pedicle > Pedicle::DuctBared {
            return;
        }
        let mut balls = self.triangle_fat();
        balls
            .extend([(0.12, 20.0), (0.4, 22.0), (1.0, 50.0)].map(|(share, radius)| (arteries[0].point(share), radius)));
        let buried = dissection.pedicle == Pedicle::Buried;
        if buried {
            balls.extend(
                [(0.1, 28.0), (0.35, 22.0), (0.55, 22.0), (0.85, 36.0)]
                    .map(|(share, radius)| (duct.point(share), radius)),
            );
        }
        canvas.tissue(
            Label::Other,
            &Material { relief: 0.55, shadow: (if buried { 0.6 } else { 0.3 }, 24.0), ..fat(1.3) },
            &|point| {
                let mut solid = mass(point, &balls, 34.0).flattened(0.45, 22.0);
                let (wall, main) = (self.anatomy.gallbladder(point).depth, bile_duct.solid(point));
                let past_main = (main.depth - 22.0) * if main.tilt.x < 0.0 { 1.0 } else { -1.0 };
                let reach = wall + cloud(point, 17.0) * 22.0 - 14.0 * ease((point - *neck).length(), 70.0, 20.0);
                let opacity = ease(reach, 12.0, -12.0) * ease(past_main + cloud(point, 24.0) * 18.0, 6.0, -26.0);
                solid.tilt = solid.tilt * ease(wall, 0.0, -40.0);
                if buried {
                    // The duct raises a ridge, which is all that shows of it.
                    let ridge = duct.solid(point);
                    solid.tilt = solid.tilt + ridge.tilt * (0.3 * ease(ridge.depth, -16.0, 2.0));
                } else {
                    let edge = duct.solid(point);
                    solid.depth = solid.depth.min(-edge.depth - 4.0);
                    solid.tilt = solid.tilt - edge.tilt.unit() * (0.7 * ease(edge.depth, -26.0, -4.0));
                }
                let surface = self.fatty(point, solid);
                let peritoneum = 0.12 + 0.5 * ease(wall, -60.0, 0.0);
                let colour = surface.colour.towards(self.palette.neck, peritoneum) * 0.88;
                self.under_liver(point, Surface { colour, opacity, ..surface })
            },
        );
    }

    /// Balls that fill the triangle.
    fn triangle_fat(&self) -> Vec<Knot> {
        let Anatomy { neck, junction, hilum, bed, dissection, .. } = *self.anatomy;
        // The fat reaches up to the plate when that is bare, and otherwise to the liver.
        let rise = if dissection.lifted { 6.0 } else { 16.0 };
        vec![
            (neck + at(26.0, -46.0), 38.0),
            (bed + at(-40.0, 70.0 - rise), 34.0),
            (bed + at(24.0, 84.0 - rise), 40.0),
            (neck.towards(junction, 0.48) - at(0.0, 50.0), 42.0),
            (hilum + at(-56.0, 34.0 - rise), 44.0),
            (junction - at(40.0, 66.0), 44.0),
        ]
    }

    /// The fat left along the hepatic duct, out of which the artery comes.
    fn remnant(&self, canvas: &mut Canvas) {
        let Anatomy { junction, hilum, dissection, .. } = *self.anatomy;
        if dissection.pedicle < Pedicle::TubesBared {
            return;
        }
        let balls = [(0.08, 24.0), (0.3, 14.0), (0.48, 21.0), (0.74, 14.0)]
            .map(|(share, radius)| (hilum.towards(junction, share) - at(24.0, 0.0), radius));
        canvas.tissue(Label::Other, &Material { relief: 0.55, ..fat(1.7) }, &|point| {
            let surface = self.fatty(point, mass(point, &balls, 22.0).flattened(0.6, 12.0));
            self.under_liver(
                point,
                Surface { colour: surface.colour.towards(self.palette.bowel, 0.25) * 0.8, ..surface },
            )
        });
    }

    /// Tucks a surface that is painted before the medial lobe under that lobe's edge.
    fn under_liver(&self, point: Vec2, surface: Surface) -> Surface {
        let liver = mass(point, &self.anatomy.medial_lobe, 60.0).depth;
        Surface { depth: surface.depth.min(6.0 - liver), colour: surface.colour * gloom(liver), ..surface }
            .faded(surface.opacity * ease(liver, 1.0, -9.0))
    }

    fn ducts(&self, canvas: &mut Canvas) {
        let Anatomy { duct, bile_duct, junction, neck, dissection, .. } = self.anatomy;
        let (course, bile) = (duct.direction(), rgb(150, 178, 130).towards(self.palette.duct, 0.2));
        let material = Material {
            density: at(0.9, 2.0),
            relief: 0.55,
            glitter: at(0.85, 0.0),
            shadow: (0.6, 17.0),
            ..serosa(course)
        };
        if dissection.pedicle > Pedicle::Buried {
            canvas.tissue(Label::Duct, &material, &|point| {
                let (from_neck, to_junction) = ((point - *neck).dot(course), (*junction - point).dot(course));
                let colour = self.palette.neck.towards(self.palette.duct, ease(from_neck, 0.0, 60.0));
                let streak = cloud(at(from_neck * 0.2, point.dot(course.across())), 8.0);
                let colour = colour.towards(rgb(222, 160, 146), saturate(0.15 + streak * 0.9));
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
            let solid = bile_duct.solid(point);
            // The main ducts are never dissected, so they show through their covering of fat.
            let veil = saturate(ease(solid.tilt.x, 0.0, 1.1) * 0.7 + 0.12 + cloud(point, 26.0) * 0.5);
            let surface = Surface::new(solid, bile.towards(self.palette.fat, veil));
            self.under_liver(point, surface.faded(ease(solid.tilt.x, 1.0, 0.5)))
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
        let material = Material {
            density: at(0.8, 2.0),
            glitter: at(0.85, 0.0),
            shadow: (0.55, 13.0),
            ..serosa(arteries[0].direction())
        };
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
                if solid.depth < -2.0 {
                    return (solid.depth, self.palette.artery);
                }
                // The branches sink under the serosa as they climb.
                let sunk = 0.12 + ease(point.y, 200.0, -60.0) * 0.35 + cloud(point, 15.0) * 0.25;
                let colour = self.palette.artery.towards(self.palette.gallbladder, sunk);
                let lit = 0.72 - 0.26 * solid.tilt.dot(solid.tilt) - 0.18 * solid.tilt.x;
                (solid.depth * 0.6, colour * lit)
            });
        }
    }

    fn gallbladder(&self, canvas: &mut Canvas) {
        let Anatomy { pouch, neck, tent, .. } = *self.anatomy;
        canvas.tissue(Label::Gallbladder, &serosa(Vec2::heading(-82.0)), &|point| {
            let mut solid = self.anatomy.gallbladder(point);
            let drawn = cloud(at(point.x + point.y * 0.2, point.y * 0.16), 20.0);
            solid.tilt.x += drawn * 0.14;
            if let Some(tip) = tent {
                // Folds fan out from the grasper.
                let (ray, distance) = ((point - tip).unit(), (point - tip).length());
                solid.tilt = solid.tilt + ray.across() * (cloud(ray, 0.16) * 0.8 * ease(distance, 120.0, 20.0));
            }
            let low = ease((point - pouch.0.towards(neck, 0.7)).length() + drawn * 50.0, 185.0, 0.0);
            let film = saturate(low * 0.9 + drawn * 0.16 + 0.04 + 0.25 * ease(solid.depth, 30.0, 0.0));
            let blush = saturate(cloud(point, 34.0) + 0.25) * low;
            let colour = self.palette.gallbladder.towards(self.palette.neck, film);
            Surface::new(solid, colour.towards(rgb(222, 150, 140), blush * 0.7))
        });
    }

    fn medial_lobe(&self, canvas: &mut Canvas) {
        let Anatomy { medial_lobe, dissection, bed, .. } = self.anatomy;
        if dissection.lifted {
            // The cut edge of the peritoneum, which follows the liver.
            canvas.tissue(Label::Other, &Material { fringe: 9.0, ..fibres(Vec2::heading(65.0)) }, &|point| {
                let lobe = mass(point, medial_lobe, 60.0);
                let depth = (3.0 + cloud(point, 11.0) * 5.0 - lobe.depth.abs()).min(bed.x + 130.0 - point.x);
                Surface::new(
                    Solid { depth, tilt: lobe.tilt * (-lobe.depth / 9.0).clamp(-1.0, 1.0) },
                    rgb(206, 166, 152),
                )
                .faded(ease(point.x, bed.x + 130.0, bed.x + 70.0))
            });
        }
        let shadow = if dissection.lifted { (0.6, 40.0) } else { liver().shadow };
        canvas.tissue(Label::Liver, &Material { shadow, ..liver() }, &|point| {
            let mut colour = self.palette.liver;
            if !dissection.lifted {
                // Peritoneum runs unbroken from the gallbladder on to the liver.
                let streak = cloud(at(point.x * 0.2, point.y - point.x * 0.4), 11.0);
                let film = ease(self.anatomy.gallbladder(point).depth + streak * 18.0, -56.0, -2.0);
                colour = colour.towards(rgb(250, 222, 214), film * film * 0.85);
            }
            Surface::new(mass(point, medial_lobe, 60.0).flattened(0.8, 30.0), colour)
        });
    }

    /// The hepatoduodenal ligament, the lesser omentum beyond it, and any fat still behind the tubes.
    fn ligament(&self, canvas: &mut Canvas) {
        let Anatomy { junction, hilum, dissection, .. } = *self.anatomy;
        let balls = [
            (hilum + at(30.0, -6.0), 66.0),
            (junction + at(44.0, -66.0), 66.0),
            (junction + at(34.0, 80.0), 80.0),
            (at(860.0, 340.0), 290.0),
            (at(700.0, 720.0), 280.0),
        ];
        canvas.tissue(Label::Other, &Material { relief: 0.62, shadow: (0.6, 30.0), ..fat(1.15) }, &|point| {
            let mut solid = mass(point, &balls, 40.0).flattened(0.3, 22.0);
            // The hepatic artery and the folds of the omentum raise the surface.
            let swell = at(point.x - point.y * 0.3, point.y * 0.5);
            solid.tilt = solid.tilt + at(cloud(swell, 46.0) * 0.8, cloud(point, 64.0) * 0.6);
            let surface = self.fatty(point, solid);
            Surface {
                colour: surface.colour.towards(self.palette.bowel, saturate(0.25 + cloud(swell, 60.0) * 0.7))
                    * (0.25 + 0.75 * gloom(mass(point, &self.anatomy.medial_lobe, 60.0).depth)),
                ..surface
            }
        });
        if matches!(dissection.pedicle, Pedicle::DuctBared | Pedicle::TubesBared) {
            let mut balls = self.triangle_fat();
            balls.extend([0.3, 0.5, 0.75].map(|share| (self.anatomy.duct.point(share) - at(0.0, 22.0), 20.0)));
            canvas.tissue(Label::Other, &fat(1.6), &|point| {
                self.fatty(point, mass(point, &balls, 34.0).flattened(0.3, 14.0))
            });
        }
    }

    /// The cystic plate, which narrows along the liver's edge to join the hilar plate.
    fn plate(&self, canvas: &mut Canvas) {
        let Anatomy { bed, hilum, .. } = *self.anatomy;
        let material = Material {
            density: at(0.7, 1.9),
            relief: 0.55,
            glitter: at(0.6, 0.6),
            stain: rgb(212, 160, 134),
            gloss: 0.7,
            fringe: 12.0,
            shadow: (0.5, 30.0),
            ..fibres(Vec2::heading(62.0))
        };
        canvas.tissue(Label::Plate, &material, &|point| {
            let solid = Solid::capsule(point, (bed + at(-10.0, -190.0), 50.0), (bed + at(-26.0, -40.0), 76.0))
                .fused(Solid::capsule(point, (bed + at(30.0, -4.0), 48.0), (hilum + at(-24.0, 0.0), 22.0)), 40.0);
            let streak = cloud(at(point.x - point.y * 0.5, point.y * 0.2), 9.0);
            let thin = saturate(0.75 * ease(solid.depth + streak * 22.0, 26.0, 0.0) + 0.12 + streak * 0.4);
            Surface::new(solid.flattened(0.15, 8.0), rgb(252, 238, 216).towards(rgb(176, 104, 98), thin)).faded(ease(
                solid.depth + streak * 8.0,
                -3.0,
                8.0,
            ))
        });
    }

    /// The right lobe, which also lies behind the triangle, and the recess below its edge.
    fn right_lobe(&self, canvas: &mut Canvas) {
        let Anatomy { right_lobe, dissection, .. } = self.anatomy;
        let surface_at = |point: Vec2| {
            let behind = Solid::capsule(point, (at(400.0, 200.0), 168.0), (at(620.0, 160.0), 220.0));
            let solid = mass(point, right_lobe, 70.0).fused(behind, 30.0).flattened(0.72, 24.0);
            Surface::new(solid, self.palette.liver * (1.0 - 0.4 * ease(point.x, 240.0, 380.0)))
        };
        if dissection.pedicle == Pedicle::Cleared {
            let triangle = self.anatomy.triangle();
            canvas.tissue(Label::Triangle, &Material { shadow: (0.0, 0.0), ..liver() }, &|point| Surface {
                depth: polygon_depth(point, &triangle),
                ..surface_at(point)
            });
        }
        canvas.tissue(Label::Liver, &liver(), &surface_at);
        canvas.tissue(
            Label::Other,
            &Material { gloss: 0.3, glitter: at(0.5, 0.5), shadow: (0.0, 0.0), ..serosa(Vec2::heading(-12.0)) },
            &|point| {
                let solid = Solid { depth: 100.0, tilt: at(cloud(point, 60.0), cloud(point, 37.0)) * 0.6 };
                Surface::new(solid, self.palette.bowel.towards(self.palette.liver, 0.4) * 0.34)
            },
        );
    }
}

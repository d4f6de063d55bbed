//! Draws an image with marks and overlays under a camera. It knows nothing of what they show.
//!
//! The camera, the gestures and all geometry build natively. Only the painters need a browser.

mod camera;
#[cfg(target_arch = "wasm32")]
mod canvas;
mod edit;
mod gesture;
#[cfg(target_arch = "wasm32")]
mod gpu;
pub mod labels;
#[cfg(target_arch = "wasm32")]
mod painter;
#[cfg(target_arch = "wasm32")]
mod pipelines;
pub mod pyramid;
mod scene;
mod shape;

pub use camera::{Camera, ScreenPoint, Viewport};
pub use edit::{Drag, Edit, Editing, Figure, Pen};
pub use gesture::{Gesture, Gestures};
#[cfg(target_arch = "wasm32")]
pub use painter::{Backend, Failure, Painter};
pub use scene::{Overlay, Scene};
pub use shape::Shape;

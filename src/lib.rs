//! Trocar shows whether a vision-language model really sees a surgical scene.
//!
//! Everything but `browser`, `render` and `ui` builds natively; `docs/architecture.md` has the map.

pub mod audit;
pub mod authoring;
pub mod batch;
#[cfg(target_arch = "wasm32")]
pub mod browser;
pub mod bundle;
pub mod catalogue;
pub mod cue;
pub mod export;
pub mod format;
pub mod generate;
pub mod hash;
pub mod import;
pub mod inspect;
#[cfg(target_arch = "wasm32")]
mod lazy;
pub mod library;
pub mod model;
pub mod money;
pub mod pace;
pub mod practice;
pub mod present;
pub mod protocol;
pub mod readiness;
pub mod reading;
pub mod render;
pub mod run;
pub mod score;
pub mod settings;
pub mod text;
#[cfg(target_arch = "wasm32")]
pub mod ui;

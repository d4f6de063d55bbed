//! The entry point of the page, and of its workers.

fn main() {
    #[cfg(target_arch = "wasm32")]
    match web_sys::window() {
        Some(_) => trocar::ui::start(),
        None => trocar::browser::worker::serve(),
    }
}

//! Shared by the test modules.

use std::io::Write;
use std::path::PathBuf;

/// A path in the reference data, or `None` with a visible note when the data is absent. CI must have it.
pub fn reference(path: &str) -> Option<PathBuf> {
    let beside = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let root = std::env::var_os("TROCAR_DATA").map_or(beside, PathBuf::from);
    if root.is_dir() {
        return Some(root.join(path));
    }
    assert!(std::env::var_os("TROCAR_REQUIRE_DATA").is_none(), "no reference data at {}", root.display());
    // Written past the harness's capture, so that a skip shows in a passing run.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("SKIPPED {test}: no reference data\n").as_bytes()).unwrap();
    None
}

//! The published benchmarks that Trocar knows by name.

/// The id of the bundle of Endoscapes' frames, which SurgCheck's questions join.
pub const ENDOSCAPES: &str = "endoscapes";
/// The id of NeuroABench's bundle.
pub const NEUROABENCH: &str = "neuroabench";
pub const HOW_TO_GET_IMAGES: &str = "NeuroABench's images are not public: they are frames of Neurosurgical Atlas \
    videos. Ask the paper's authors for them, then open their folder with its <video>/<structure>/ subfolders intact.";

//! Reading what a reply says, without guessing.

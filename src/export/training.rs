//! A train split for fine-tuning.

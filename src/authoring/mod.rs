//! A benchmark in the making: its frames, labels and proposals.

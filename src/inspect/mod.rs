//! Every answer of every run as one list to filter, slice and tag.

//! Built-in responders.

//! The stories that Present tells, and the booth.

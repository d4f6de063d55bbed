//! Quizzes and spaced review.

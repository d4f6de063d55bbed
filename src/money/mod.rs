//! Prices, estimates and the spending cap.

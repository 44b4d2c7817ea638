//! The manual says what the product does.

mod faults;
mod walk_throughs;

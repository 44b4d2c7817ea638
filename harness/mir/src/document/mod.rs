//! The keys around a function's body. The pass needs few of them, so most stay a tree of values
//! that one schema reads and prints.

pub(crate) mod frame;
mod implied;
mod occupancy;
mod read;
mod record;
pub(crate) mod schema;

pub(crate) use implied::Signature;
pub(crate) use read::{Names, read_record};
pub(crate) use record::{Absent, Field, Kind, Record, Value};

//! Sizes past which input is refused. They sit well above real exports.

pub const RECORD_BYTES: usize = 32 << 20;
pub const FIELDS: usize = 20_000;
/// Rows are numbered with four bytes.
pub const RECORDS: usize = u32::MAX as usize - 1;
/// The sum of all weights stays far from overflow.
pub const WEIGHT: f64 = 1e12;

//! Sizes past which input is refused. They sit well above real exports.

/// The text of one record.
pub(crate) const RECORD_BYTES: usize = 32 << 20;
/// One mail message with its attachments.
pub(crate) const MESSAGE_BYTES: usize = 256 << 20;
/// The distinct fields of one source.
pub(crate) const FIELDS: usize = 20_000;
/// The depth of objects and lists inside each other.
pub(crate) const NESTING: usize = 100;
/// The values in one JSON record. A parsed value takes far more memory than the two bytes that it can be written in.
pub(crate) const VALUES: usize = 1_000_000;
/// The records of one source, since rows are numbered with four bytes.
pub(crate) const RECORDS: usize = u32::MAX as usize - 1;
/// The weight of one row. The limit keeps the sum of all weights far from overflow.
pub const WEIGHT: f64 = 1e12;
/// Compressed input may grow to this, plus [`EXPANSION`] times its own size.
pub(crate) const EXPANDED_BYTES: u64 = 128 << 20;
pub(crate) const EXPANSION: u64 = 500;
/// Text that is held in memory whole: a workbook's strings, a joined file's values.
pub(crate) const HELD_BYTES: usize = 1 << 30;
/// Warnings about how files were read. A folder can give a warning for each of its files.
pub(crate) const WARNINGS: usize = 20_000;

//! Turns a damaged Parquet file into a plain message.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use eyre::{Report, Result, ensure, eyre};
use parquet::file::metadata::ParquetMetaData;

use crate::limits;

thread_local! {
    /// Whether this thread is inside [`guarded`].
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `read`, and reports any failure as damage to the file `name`. The `parquet` crate panics on some damage, so a
/// panic is caught too.
pub(crate) fn guarded<T>(name: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    silence_guarded_panics();
    GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    GUARDED.set(false);
    let result = result.unwrap_or_else(|_| Err(eyre!("a part of it cannot be decoded")));
    result.map_err(|error| damaged(name, &error))
}

fn damaged(name: &str, error: &Report) -> Report {
    eyre!("{name} is cut off or damaged ({error:#}); copy or export it again")
}

/// Keeps a panic that [`guarded`] will catch from being printed as a crash.
fn silence_guarded_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                print(panic);
            }
        }));
    });
}

/// The footer must agree with itself and with the file's size.
pub(crate) fn check(metadata: &ParquetMetaData, columns: usize, size: u64) -> Result<()> {
    let mut rows = 0;
    for group in metadata.row_groups() {
        ensure!((0..=limits::RECORDS as i64).contains(&group.num_rows()), "a row group's size is wrong");
        ensure!(group.num_columns() == columns && columns > 0, "a row group lacks columns");
        rows += group.num_rows();
        for chunk in group.columns() {
            let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
            let end = u64::try_from(start)?.saturating_add(u64::try_from(chunk.compressed_size())?);
            ensure!(end <= size, "a column lies past its end");
            let values = chunk.num_values();
            let fits =
                values == group.num_rows() || values > group.num_rows() && chunk.column_descr().max_rep_level() > 0;
            ensure!(fits, "a column's length is not its row group's");
        }
    }
    ensure!(rows == metadata.file_metadata().num_rows(), "its row counts disagree");
    Ok(())
}

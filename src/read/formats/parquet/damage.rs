//! Turns a damaged Parquet file into a plain message.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use eyre::{Result, ensure, eyre};
use parquet::file::metadata::ParquetMetaData;

use crate::limits;

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// The library panics on some damage, rather than fail. Such a panic is caught, and not printed as a crash.
pub(crate) fn guarded<T>(name: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                print(panic);
            }
        }));
    });
    GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    GUARDED.set(false);
    let result = result.unwrap_or_else(|_| Err(eyre!("a part of it cannot be decoded")));
    result.map_err(|error| eyre!("{name} is cut off or damaged ({error:#}); copy or export it again"))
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

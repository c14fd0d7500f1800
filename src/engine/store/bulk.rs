//! Inserts many rows with few statements. Starting and ending a statement costs SQLite about as much as a short row.

use std::marker::PhantomData;

use rusqlite::types::Assign;
use rusqlite::{Connection, Statement, ToSql};

const ROWS_IN_A_STATEMENT: usize = 128;

/// The parameters of one statement, which are filled in from the first on. `'rows` outlasts the statement's use.
pub(super) struct Parameters<'s, 'c, 'rows> {
    statement: &'s mut Statement<'c>,
    filled: usize,
    /// Keeps a shorter lifetime from standing in for `'rows`.
    rows: PhantomData<fn(&'rows str) -> &'rows str>,
}

/// A text that SQLite reads where it lies. Only [`Parameters::add_text`] makes one.
struct Uncopied<'rows>(&'rows str);

impl ToSql for Uncopied<'_> {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        // SAFETY: the text outlives the call of `Insert::all`, and before that call returns its statements go back to the
        // cache, which unbinds them.
        unsafe { assign.assign_text(self.0, rusqlite::ffi::SQLITE_STATIC()) }
    }
}

impl<'rows> Parameters<'_, '_, 'rows> {
    /// As [`Parameters::add`], but SQLite need not allocate a copy.
    pub(super) fn add_text(&mut self, text: Option<&'rows str>) -> rusqlite::Result<()> {
        self.filled += 1;
        self.statement.raw_bind_parameter(self.filled, text.map(Uncopied))
    }

    #[inline(always)]
    pub(super) fn add(&mut self, values: &[&dyn ToSql]) -> rusqlite::Result<()> {
        for value in values {
            self.filled += 1;
            self.statement.raw_bind_parameter(self.filled, value)?;
        }
        Ok(())
    }
}

/// Adds the values of the row with this number.
type Fill<'a, 'rows> = &'a dyn Fn(usize, &mut Parameters<'_, '_, 'rows>) -> rusqlite::Result<()>;

/// An `INSERT` statement without its values.
pub(super) struct Insert<'a> {
    /// All that comes before `VALUES`.
    pub head: &'a str,
    pub columns: usize,
}

impl Insert<'_> {
    /// Inserts `rows` rows in their order, and returns how many were not ignored.
    pub(super) fn all(&self, connection: &Connection, rows: usize, fill: Fill) -> rusqlite::Result<usize> {
        let mut inserted = 0;
        let mut done = 0;
        for size in [ROWS_IN_A_STATEMENT, 1] {
            if rows - done < size {
                continue;
            }
            let mut statement = connection.prepare_cached(&self.text(size))?;
            while rows - done >= size {
                let mut parameters = Parameters { statement: &mut statement, filled: 0, rows: PhantomData };
                for row in done..done + size {
                    fill(row, &mut parameters)?;
                }
                inserted += statement.raw_execute()?;
                done += size;
            }
        }
        Ok(inserted)
    }

    fn text(&self, rows: usize) -> String {
        let row = ["(?", &",?".repeat(self.columns - 1), "),"].concat();
        let mut text = [self.head, " VALUES ", &row.repeat(rows)].concat();
        text.pop();
        text
    }
}

/// The places of `keys`, from the least key to the greatest. SQLite takes rows in that order a page at a time. Random ids in
/// their own order would each need another page.
pub(super) fn in_key_order<'k>(keys: impl Iterator<Item = &'k str>) -> Vec<usize> {
    let mut keyed: Vec<(&str, usize)> = keys.zip(0..).collect();
    keyed.sort();
    keyed.into_iter().map(|(_, place)| place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_rows_goes_in_in_order() {
        for rows in [0, 1, ROWS_IN_A_STATEMENT, 2 * ROWS_IN_A_STATEMENT + 5] {
            let connection = Connection::open_in_memory().unwrap();
            connection.execute("CREATE TABLE halves (half UNIQUE, row)", []).unwrap();
            let insert = Insert { head: "INSERT OR IGNORE INTO halves", columns: 2 };
            let inserted =
                insert.all(&connection, rows, &|row, values| values.add(&[&(row as u32 / 2), &(row as u32)]));
            let mut all = connection.prepare("SELECT row FROM halves ORDER BY rowid").unwrap();
            let found: Vec<u32> = all.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
            assert_eq!((inserted, found), (Ok(rows.div_ceil(2)), Vec::from_iter((0..rows as u32).step_by(2))));
        }
    }
}

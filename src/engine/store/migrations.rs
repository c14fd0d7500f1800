//! Brings a store to the current version. A new store takes every step, so new and upgraded stores end up alike.

use rusqlite::{Connection, Transaction};

/// The step at each place leads from that version to the next. A released step is never edited.
const STEPS: [&str; 8] = [
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
    include_str!("migrations/4.sql"),
    include_str!("migrations/5.sql"),
    include_str!("migrations/6.sql"),
    include_str!("migrations/7.sql"),
    include_str!("migrations/8.sql"),
];

pub(crate) const VERSION: i64 = STEPS.len() as i64;

/// The tables that are sums of the records, and so change. Every other table is append-only.
const RUNNING_TOTALS: [&str; 4] = ["ledger", "days", "drift_windows", "novelties"];

/// The steps from this version on only add tables, and make or drop indexes in a line each.
const ONLY_NEW_TABLES_FROM: i64 = 3;

/// Gives one connection temporary tables in place of the tables that an older store lacks, and writes nothing to it.
/// Returns false when the store differs from the current version in more than new tables.
pub(crate) fn stand_in(connection: &Connection, version: i64) -> rusqlite::Result<bool> {
    if version < ONLY_NEW_TABLES_FROM {
        return Ok(false);
    }
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    for step in STEPS.iter().skip(version as usize) {
        let tables: Vec<&str> =
            step.lines().filter(|line| !line.starts_with("CREATE INDEX") && !line.starts_with("DROP INDEX")).collect();
        connection.execute_batch(&tables.join("\n").replace("CREATE TABLE", "CREATE TEMP TABLE"))?;
    }
    Ok(true)
}

/// Takes every step that the store lacks in the caller's one transaction, so a kill leaves the old version whole.
pub(crate) fn migrate(transaction: &Transaction) -> rusqlite::Result<()> {
    let version: i64 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version >= VERSION {
        return Ok(());
    }
    // A step may rewrite records, so the tables are append-only again only after the last step.
    guard_tables(transaction, drop_guard)?;
    for step in STEPS.iter().skip(version as usize) {
        transaction.execute_batch(step)?;
    }
    super::precedents::index_if_new(transaction)?;
    guard_tables(transaction, create_guard)?;
    transaction.pragma_update(None, "user_version", VERSION)
}

/// Runs `statement` for each of cutline's tables and each kind of change that a trigger forbids.
fn guard_tables(transaction: &Transaction, statement: impl Fn(&str, &str) -> String) -> rusqlite::Result<()> {
    // Someone's own tables beside ours, and SQLite's, are left alone.
    const OWN: &str = "SELECT name FROM sqlite_schema WHERE type = 'table' AND instr(?, 'TABLE ' || name || ' (')";
    let tables: Vec<String> =
        transaction.prepare(OWN)?.query_map([STEPS.concat()], |row| row.get(0))?.collect::<Result<_, _>>()?;
    for table in tables.iter().filter(|table| !RUNNING_TOTALS.contains(&table.as_str())) {
        for change in ["update", "delete"] {
            transaction.execute_batch(&statement(table, change))?;
        }
    }
    Ok(())
}

fn drop_guard(table: &str, change: &str) -> String {
    format!("DROP TRIGGER IF EXISTS no_{change}_of_{table}")
}

fn create_guard(table: &str, change: &str) -> String {
    format!(
        "CREATE TRIGGER no_{change}_of_{table} BEFORE {change} ON {table}
             BEGIN SELECT raise(ABORT, 'a cutline store is append-only'); END"
    )
}

//! Keeps the windows of new items in which a policy's shares are watched, from one run to the next.

use cutline_core::policy::{Drift, DriftWindow, ShareKind, Shares};
use eyre::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::sign_offs::SignOff;
use crate::store::Store;

/// The new items of one transaction that the policy's own rule decided.
#[derive(Clone, Copy, Default)]
pub(in crate::store) struct NewItems {
    pub items: u64,
    pub closed: u64,
    pub unscored: u64,
}

/// One share of one saved policy.
struct Watch<'a> {
    hash: &'a str,
    kind: ShareKind,
    expected: f64,
}

/// A policy that does not record its shares has no watches.
fn watches(sign_off: &SignOff) -> Vec<Watch<'_>> {
    let Some((hash, Shares { closed, unscored })) = sign_off.hash.as_deref().zip(sign_off.expected) else {
        return Vec::new();
    };
    vec![
        Watch { hash, kind: ShareKind::Closed, expected: closed },
        Watch { hash, kind: ShareKind::Unscored, expected: unscored },
    ]
}

impl Watch<'_> {
    fn name(&self) -> &'static str {
        if self.kind == ShareKind::Closed { "closed" } else { "unscored" }
    }

    fn window(&self, connection: &Connection) -> rusqlite::Result<DriftWindow> {
        const WINDOW: &str =
            "SELECT items, count, moved_share, moved_items FROM drift_windows WHERE hash = ? AND kind = ?";
        let row: Option<(i64, i64, Option<f64>, Option<i64>)> =
            connection.prepare_cached(WINDOW)?.query_row([self.hash, self.name()], |row| row.try_into()).optional()?;
        let (items, count, moved_share, moved_items) = row.unwrap_or_default();
        let moved = moved_share.zip(moved_items.map(|items| items as u64));
        Ok(DriftWindow { items: items as u64, count: count as u64, moved })
    }

    fn keep(&self, connection: &Connection, window: DriftWindow) -> rusqlite::Result<()> {
        const KEEP: &str = "INSERT OR REPLACE INTO drift_windows VALUES (?, ?, ?, ?, ?, ?)";
        let (share, items) = window.moved.map(|(share, items)| (share, items as i64)).unzip();
        let values = params![self.hash, self.name(), window.items as i64, window.count as i64, share, items];
        connection.prepare_cached(KEEP)?.execute(values).map(drop)
    }
}

impl NewItems {
    pub(in crate::store) fn add_to_windows(self, connection: &Connection, sign_off: &SignOff) -> rusqlite::Result<()> {
        for watch in watches(sign_off).iter().filter(|_| self.items > 0) {
            let mut window = watch.window(connection)?;
            window.items += self.items;
            window.count += if watch.kind == ShareKind::Closed { self.closed } else { self.unscored };
            watch.keep(connection, window)?;
        }
        Ok(())
    }
}

impl Store {
    /// The drift that has begun since the last call by any process. Until a run `has_ended`, only a full window is judged.
    pub(crate) fn judge_drift(&mut self, sign_off: &SignOff, has_ended: bool) -> Result<Vec<Drift>> {
        self.write(|transaction| {
            let mut news = Vec::new();
            for watch in watches(sign_off) {
                let before = watch.window(transaction)?;
                let mut window = before;
                if (has_ended || window.is_full()) && window.judge(watch.expected) {
                    news.extend(window.drift(watch.kind, watch.expected));
                }
                if window != before {
                    watch.keep(transaction, window)?;
                }
            }
            Ok(news)
        })
    }

    /// The drift that has been told, and has not ended.
    pub(crate) fn drift(&self, sign_off: &SignOff) -> Result<Vec<Drift>> {
        self.read(|connection| {
            let mut drift = Vec::new();
            for watch in watches(sign_off) {
                drift.extend(watch.window(connection)?.drift(watch.kind, watch.expected));
            }
            Ok(drift)
        })
    }
}

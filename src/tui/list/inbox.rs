//! The lists of the Work view: which piles each holds, and how the items of an incident come to share a row.

use std::sync::Arc;

use cutline_app::state::Pile;
use cutline_core::queue::{Level, NO_GROUP, Queue, Time};
use cutline_engine::dataset::context::Incidents;
use serde::{Deserialize, Serialize};

/// A built-in view of the Work view's list. The names are saved in bookmarks and saved views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tray {
    Inbox,
    Mine,
    WithOthers,
    Snoozed,
    Closing,
    Decided,
}

impl Tray {
    pub(crate) const ALL: [Tray; 6] =
        [Tray::Inbox, Tray::Mine, Tray::WithOthers, Tray::Snoozed, Tray::Closing, Tray::Decided];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Tray::Inbox => "Inbox",
            Tray::Mine => "Mine",
            Tray::WithOthers => "With others",
            Tray::Snoozed => "Snoozed",
            Tray::Closing => "Would close",
            Tray::Decided => "Decided",
        }
    }

    pub(crate) fn piles(self) -> &'static [Pile] {
        match self {
            Tray::Inbox => &[Pile::Unclaimed, Pile::Mine],
            Tray::Mine => &[Pile::Mine],
            Tray::WithOthers => &[Pile::WithOthers],
            Tray::Snoozed => &[Pile::Snoozed],
            Tray::Closing => &[Pile::Closing],
            Tray::Decided => &[Pile::Decided],
        }
    }
}

/// What one row of the inbox stands for.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) rows: u32,
    /// When the first of those rows came.
    pub(crate) since: Option<Time>,
}

/// The listed rows, gathered by incident.
#[derive(Clone)]
pub(crate) struct Gathered {
    pub(crate) incidents: Incidents,
    /// One for each of the listing's rows.
    pub(crate) entries: Arc<[Entry]>,
}

/// Which item of an incident stands for it in the list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Face {
    /// The first in the list's order.
    First,
    MostSevere,
    /// The most severe, and of equals the latest, since the last message of a thread is the one to answer.
    MostSevereThenLatest,
}

impl Gathered {
    /// Each incident takes the place of its first row in `matching`. Returns the row that stands for each entry.
    pub(super) fn of(matching: &[u32], incidents: Incidents, queue: &Queue, face: Face) -> (Vec<u32>, Gathered) {
        let mut rows = Vec::new();
        let mut entries = Vec::new();
        let mut entry_of = vec![NO_GROUP; queue.len()];
        for &row in matching {
            let time = queue.time_of(row as usize);
            let known = entry_of.get_mut(incidents.numbers[row as usize] as usize);
            match known {
                Some(&mut place) if place != NO_GROUP => {
                    let entry: &mut Entry = &mut entries[place as usize];
                    entry.rows += 1;
                    entry.since = entry.since.into_iter().chain(time).min();
                    if face.prefers(queue, row, rows[place as usize]) {
                        rows[place as usize] = row;
                    }
                }
                unseen => {
                    if let Some(place) = unseen {
                        *place = rows.len() as u32;
                    }
                    rows.push(row);
                    entries.push(Entry { rows: 1, since: time });
                }
            }
        }
        (rows, Gathered { incidents, entries: entries.into() })
    }

    /// A row's incident, unless the row stands alone.
    pub(crate) fn incident_of(&self, row: u32) -> Option<u32> {
        self.incidents.numbers.get(row as usize).copied().filter(|&number| number != NO_GROUP)
    }
}

impl Face {
    fn prefers(self, queue: &Queue, row: u32, shown: u32) -> bool {
        match self {
            Face::First => false,
            Face::MostSevere => rank(queue, row) > rank(queue, shown),
            Face::MostSevereThenLatest => {
                (rank(queue, row), queue.time_of(row as usize)) > (rank(queue, shown), queue.time_of(shown as usize))
            }
        }
    }
}

/// A severity as a rank, in which an unknown one is the lowest.
fn rank(queue: &Queue, row: u32) -> Option<u8> {
    Some(queue.level(row as usize)).filter(|level| *level != Level::UNKNOWN).map(|level| level.0)
}

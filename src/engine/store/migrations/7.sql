-- Version 7. A policy in use: its sign-off, its stops, and the running test. It only adds tables and indexes.

-- On what terms a policy ran. `signature` says whether it was certified, and unchanged since. `share` is null for a
-- policy that was saved without one, and the other nulls are likewise what its file did not record.
CREATE TABLE sign_offs (
    number                   INTEGER PRIMARY KEY,
    policy                   INTEGER NOT NULL REFERENCES policies,
    signature                TEXT NOT NULL,
    hash                     TEXT,
    saved_by                 TEXT,
    saved_at                 INTEGER,
    max_miss                 REAL NOT NULL,
    minutes                  REAL NOT NULL,
    share                    REAL,
    incidents_per_escalation REAL,
    closed_share             REAL,
    unscored_share           REAL,
    is_weighted              INTEGER NOT NULL
);

CREATE TABLE signed_runs (
    run      INTEGER PRIMARY KEY REFERENCES runs,
    sign_off INTEGER NOT NULL REFERENCES sign_offs
);
CREATE INDEX runs_by_sign_off ON signed_runs (sign_off, run);

-- Each stop and each resumption. The last row holds. `count` and `among` are the figures behind a stop's cause.
CREATE TABLE stops (
    number INTEGER PRIMARY KEY,
    cause  TEXT NOT NULL,
    count  INTEGER NOT NULL,
    among  INTEGER NOT NULL,
    note   TEXT,
    who    TEXT NOT NULL,
    at     INTEGER NOT NULL
);

-- The four tables below are running totals, so their rows change. They keep a run's cost apart from the store's age.

-- Each item once, with the furthest that any run took it and what is known of its truth. `time` is 0, and `title`, a
-- hash, is 0 when there is none. `day` is written as 20260401. `start` is the number of the resumption before the item.
-- `fate`: 0 withheld, 1 escalated, 2 closed, 3 closed and sampled. `label`, from files, and `truth`, with reviews: 0 none,
-- 1 benign, 2 unsure, 3 real. `is_checked` says that the item has a judgement, or a label that came after its fate.
CREATE TABLE ledger (
    key           TEXT NOT NULL,
    time          INTEGER NOT NULL,
    title         INTEGER NOT NULL,
    title_text    TEXT,
    day           INTEGER NOT NULL,
    start         INTEGER NOT NULL,
    sign_off      INTEGER NOT NULL,
    fate          INTEGER NOT NULL,
    label         INTEGER NOT NULL,
    is_label_late INTEGER NOT NULL,
    truth         INTEGER NOT NULL,
    at            INTEGER NOT NULL,
    incident      INTEGER,
    burst         INTEGER,
    hour          INTEGER,
    is_checked    INTEGER NOT NULL,
    is_reopened   INTEGER NOT NULL,
    PRIMARY KEY (key, time, title)
) WITHOUT ROWID;
CREATE INDEX real_items ON ledger (day, start, sign_off) WHERE truth >= 2;
CREATE INDEX waiting_items ON ledger (sign_off, at) WHERE fate = 3 AND NOT is_checked;
CREATE INDEX items_by_incident ON ledger (incident, truth, fate, day) WHERE incident NOT NULL;

-- The ledger, added up. `last_check` is when one of the day's sampled closures was last given a label.
CREATE TABLE days (
    day           INTEGER NOT NULL,
    start         INTEGER NOT NULL,
    sign_off      INTEGER NOT NULL,
    closed        INTEGER NOT NULL,
    sampled       INTEGER NOT NULL,
    checked       INTEGER NOT NULL,
    labelled      INTEGER NOT NULL,
    escalated     INTEGER NOT NULL,
    answered      INTEGER NOT NULL,
    withheld      INTEGER NOT NULL,
    last_check    INTEGER NOT NULL,
    caught        INTEGER NOT NULL DEFAULT 0,
    caught_bursts INTEGER NOT NULL DEFAULT 0,
    doubted       INTEGER NOT NULL DEFAULT 0,
    found         INTEGER NOT NULL DEFAULT 0,
    found_bursts  INTEGER NOT NULL DEFAULT 0,
    known         INTEGER NOT NULL DEFAULT 0,
    known_bursts  INTEGER NOT NULL DEFAULT 0,
    reopened      INTEGER NOT NULL,
    PRIMARY KEY (day, start, sign_off)
) WITHOUT ROWID;

-- The current window of new items for one share of the policy whose sign-off has this `hash`.
CREATE TABLE drift_windows (
    hash        TEXT NOT NULL,
    kind        TEXT NOT NULL,
    items       INTEGER NOT NULL,
    count       INTEGER NOT NULL,
    moved_share REAL,
    moved_items INTEGER,
    PRIMARY KEY (hash, kind)
) WITHOUT ROWID;

-- The values that were outside a policy's scope, and how many items had each.
CREATE TABLE novelties (
    name      TEXT NOT NULL,
    value     TEXT NOT NULL,
    items     INTEGER NOT NULL,
    first_day INTEGER NOT NULL,
    last_day  INTEGER NOT NULL,
    PRIMARY KEY (name, value)
) WITHOUT ROWID;

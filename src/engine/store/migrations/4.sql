-- Version 4. It only adds a table and indexes, so a reader of a version 3 store needs no copy of it.

-- How a run decided an item that was pulled from a console, where that is news: the item's first closure, a change
-- between closing and escalating, or a closure after a push has dealt with the item. The last row of an item holds.
-- `source` and `key` are the stamps that `pull` put on the item, `closure` is its closure, and `after_push` is the
-- last row that `pushes` had.
CREATE TABLE standings (
    number     INTEGER PRIMARY KEY,
    source     TEXT NOT NULL,
    key        TEXT NOT NULL,
    closure    INTEGER NOT NULL,
    run        INTEGER NOT NULL,
    after_push INTEGER NOT NULL,
    standing   TEXT NOT NULL CHECK (standing IN ('closed', 'withheld', 'escalated')),
    why        TEXT NOT NULL
);
CREATE INDEX standings_by_key ON standings (source, key);
CREATE INDEX pushes_by_key ON pushes (source, key);

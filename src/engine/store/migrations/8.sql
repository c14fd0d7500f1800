-- Version 8. It makes a run quicker, and changes no record.

-- The closures of pulled items. An index of them would search the text of every closure.
CREATE TABLE stamped_closures (
    content INTEGER NOT NULL,
    closure INTEGER NOT NULL,
    PRIMARY KEY (content, closure)
) WITHOUT ROWID;
INSERT INTO stamped_closures SELECT content, number FROM closures WHERE instr(item, '"cutline_source"');
DROP INDEX pulled_closures;

-- The index has all that counting a day's incidents reads, so that no line of the ledger is looked up.
DROP INDEX real_items;
CREATE INDEX real_items ON ledger (day, start, sign_off, key, time, title, truth, fate, is_checked, incident, burst, hour) WHERE truth >= 2;

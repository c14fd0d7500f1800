-- Version 8. The closures of pulled items get a table in place of an index, which searched the text of every closure.

CREATE TABLE stamped_closures (
    content INTEGER NOT NULL,
    closure INTEGER NOT NULL,
    PRIMARY KEY (content, closure)
) WITHOUT ROWID;
INSERT INTO stamped_closures SELECT content, number FROM closures WHERE instr(item, '"cutline_source"');
DROP INDEX pulled_closures;

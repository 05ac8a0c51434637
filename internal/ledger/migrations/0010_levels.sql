-- The levels that a mark of kind 'level' sets for its item, as JSON. They hold until the mark is closed.
ALTER TABLE marks ADD COLUMN levels TEXT NOT NULL DEFAULT '';
CREATE INDEX marks_levels ON marks (id) WHERE kind = 'level' AND closed_at = 0;

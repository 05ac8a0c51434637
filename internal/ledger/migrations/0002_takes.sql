-- A migration that adds or changes a column copied from the records sets derive_after to 0. The
-- items with a greater ID are then derived again before the ledger opens. -1 means that none is left.
ALTER TABLE ledger ADD COLUMN derive_after BIGINT NOT NULL DEFAULT 0;

-- Each item's last usable reading, kept through holds.
ALTER TABLE items ADD COLUMN last_decision  BIGINT NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN last_as_of     BIGINT NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN last_on_hand   TEXT   NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN last_on_order  TEXT   NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN last_committed TEXT   NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN last_position  TEXT   NOT NULL DEFAULT '';

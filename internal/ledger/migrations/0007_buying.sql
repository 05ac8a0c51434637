-- What a buyer needs of an item: its price, its purchase unit and its supplier's terms, parted by tabs.
ALTER TABLE items ADD COLUMN buying TEXT NOT NULL DEFAULT '';
-- What it has on hand beyond its needs. Overstock goes on, after tabs, with that stock's value and currency.
ALTER TABLE items ADD COLUMN surplus TEXT NOT NULL DEFAULT '';
-- The day on which it runs out while a take is still to come, or 0.
ALTER TABLE items ADD COLUMN runs_out BIGINT NOT NULL DEFAULT 0;

-- The take is the planner's own choice, and rests on no acceptance.
ALTER TABLE takes ADD COLUMN choice BOOLEAN NOT NULL DEFAULT FALSE;
-- The item that a transfer comes from, or 0, and its location.
ALTER TABLE takes ADD COLUMN giver          BIGINT NOT NULL DEFAULT 0;
ALTER TABLE takes ADD COLUMN giver_location TEXT   NOT NULL DEFAULT '';
-- The reference, without case or spaces.
ALTER TABLE takes ADD COLUMN ref_key TEXT NOT NULL DEFAULT '';
CREATE INDEX takes_given ON takes (giver) WHERE giver <> 0;

-- What a planner did at one go. Its edits are compressed JSON, and say how to undo it.
CREATE TABLE actions (
    id        KEY64,
    what      TEXT   NOT NULL,
    who       TEXT   NOT NULL,
    made_at   BIGINT NOT NULL,
    undone_at BIGINT NOT NULL,
    edits     BYTES  NOT NULL
);

UPDATE ledger SET derive_after = 0;

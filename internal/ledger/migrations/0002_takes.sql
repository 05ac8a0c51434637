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
-- While the last reading has no on-order: what was last on order, less what has arrived since.
ALTER TABLE items ADD COLUMN carried TEXT NOT NULL DEFAULT '';

-- More of what lists show, and the words that they are searched by.
ALTER TABLE items ADD COLUMN owed    TEXT   NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN max_age BIGINT NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN folded  TEXT   NOT NULL DEFAULT '';
CREATE INDEX items_owed ON items (id) WHERE owed <> '';

-- What the item's takes leave to order as the days pass, and from when there is anything.
ALTER TABLE items ADD COLUMN outlook   TEXT   NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN open_from BIGINT NOT NULL DEFAULT 0;
-- The item's newest take, open or closed. A list from before it cannot be taken.
ALTER TABLE items ADD COLUMN last_take BIGINT NOT NULL DEFAULT 0;

-- Order lines. A take is open until closes_at, which is the largest BIGINT while no end is in sight.
CREATE TABLE takes (
    id          KEY64,
    decision    BIGINT  NOT NULL,
    origin      TEXT    NOT NULL,
    who         TEXT    NOT NULL,
    why         TEXT    NOT NULL,
    made_at     BIGINT  NOT NULL,
    item        BIGINT  NOT NULL,
    quantity    TEXT    NOT NULL,
    due         BIGINT  NOT NULL,
    ref         TEXT    NOT NULL,
    seen        TEXT    NOT NULL,
    unconfirmed BOOLEAN NOT NULL,
    revision    BIGINT  NOT NULL,
    closes_at   BIGINT  NOT NULL,
    closed_why  TEXT    NOT NULL
);
CREATE INDEX takes_item ON takes (item);
CREATE INDEX takes_open ON takes (closes_at, due, item);

-- Takes were marks, and a corrected one was replaced by another. They keep their IDs, which
-- exported lists have.
INSERT INTO takes
SELECT id, decision, '', who, why, made_at, item, quantity, due, ref, '0', FALSE, 0,
    CASE closed_at WHEN 0 THEN 9223372036854775807 ELSE closed_at END, closed_why
FROM marks WHERE kind = 'take' AND closed_why NOT LIKE 'replaced by %';

-- Those lists name only an open take, so one made after a cancellation must not look out of date.
UPDATE items SET last_take = (SELECT MAX(id) FROM takes WHERE item = items.id AND closed_why NOT LIKE 'cancelled by %')
WHERE id IN (SELECT item FROM takes WHERE closed_why NOT LIKE 'cancelled by %');
UPDATE items SET carried = (SELECT on_order FROM marks WHERE item = items.id AND kind = 'take' AND closed_at = 0)
WHERE id IN (SELECT item FROM marks WHERE kind = 'take' AND closed_at = 0);

-- The marks stay, as the record of who did what to a take.
ALTER TABLE marks ADD COLUMN take BIGINT NOT NULL DEFAULT 0;
UPDATE marks SET take = id, closed_at = made_at, closed_why = '' WHERE id IN (SELECT id FROM takes);
ALTER TABLE marks DROP COLUMN remainder;
ALTER TABLE marks DROP COLUMN on_order;

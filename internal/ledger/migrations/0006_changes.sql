-- What has been announced of each item. Its changes are the difference between this and its state.
ALTER TABLE items ADD COLUMN announced_token    BIGINT NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN announced_quantity TEXT   NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN announced_hold     TEXT   NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN announced_take     BIGINT NOT NULL DEFAULT 0;
-- The end of its snooze, and when the clock alone may next change it. Both are 0 for never.
ALTER TABLE items ADD COLUMN snoozed_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN announce_at   BIGINT NOT NULL DEFAULT 0;
CREATE INDEX items_announce ON items (announce_at) WHERE announce_at > 0;

UPDATE items SET announced_take = last_take WHERE last_take <> 0;
UPDATE items SET snoozed_until = (SELECT due FROM marks WHERE item = items.id AND kind = 'snooze' AND closed_at = 0)
WHERE id IN (SELECT item FROM marks WHERE kind = 'snooze' AND closed_at = 0);
UPDATE ledger SET derive_after = 0;

-- Changes as compressed JSON, in runs of consecutive numbers that end at id. The stamp is random,
-- so that a number which a restore has given out again is told from the lost one. The first row
-- has no body: it stands for all that has been pruned.
CREATE TABLE changes (
    id      KEY64,
    stamp   BIGINT NOT NULL,
    made_at BIGINT NOT NULL,
    body    BYTES
);
INSERT INTO changes (id, stamp, made_at) VALUES (0, 0, 0);

-- One row. It is locked from a transaction's last step until its commit, so changes are numbered
-- in commit order.
CREATE TABLE change_counter (
    newest BIGINT NOT NULL
);
INSERT INTO change_counter (newest) VALUES (0);

-- The recommendation that a take ended, if any.
ALTER TABLE takes ADD COLUMN recommendation TEXT NOT NULL DEFAULT '';

-- The idempotency keys that takes were made with.
CREATE TABLE requests (
    key    TEXT PRIMARY KEY,
    digest TEXT   NOT NULL,
    take   BIGINT NOT NULL
);

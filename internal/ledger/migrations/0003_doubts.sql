-- What a source's next reading is set against.

-- The locations that the last usable reading was the total of, as a JSON array.
ALTER TABLE items ADD COLUMN last_locations TEXT NOT NULL DEFAULT '';
-- The source was last found not to have the item. A failure since does not change that.
ALTER TABLE items ADD COLUMN absent BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE items SET absent = TRUE WHERE reason = 'item_missing';

-- The bytes of each export that was believed, so that a fresh copy of an old one is known.
CREATE TABLE exports (
    source      TEXT    NOT NULL,
    digest      TEXT    NOT NULL,
    first_saved BIGINT  NOT NULL,
    last_saved  BIGINT  NOT NULL,
    fingerprint     TEXT    NOT NULL,
    partial     BOOLEAN NOT NULL,
    PRIMARY KEY (source, digest)
);
CREATE INDEX exports_saved ON exports (source, last_saved);

-- What was said for this run alone, as JSON.
ALTER TABLE runs ADD COLUMN once TEXT NOT NULL DEFAULT '{}';

CREATE INDEX passes_undecided ON passes (source) WHERE decided_at = 0;

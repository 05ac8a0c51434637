-- Sales and closed order lines as they have accumulated, each in its own versioned encoding.
CREATE TABLE histories (
    source  TEXT  NOT NULL,
    name    TEXT  NOT NULL,
    digest  TEXT  NOT NULL,
    -- The version of the file that was last merged, and of one that was refused since.
    merged  TEXT  NOT NULL,
    refused TEXT  NOT NULL,
    body    BYTES NOT NULL,
    PRIMARY KEY (source, name)
);

-- A source's current fit and the one before it. A decision retains its own forecast.
CREATE TABLE fits (
    id      KEY64,
    source  TEXT NOT NULL,
    summary TEXT NOT NULL
);

-- A fit's forecasts as compressed JSON Lines, shared out by SKU.
CREATE TABLE forecasts (
    fit   BIGINT NOT NULL,
    shard BIGINT NOT NULL,
    body  BYTES  NOT NULL,
    PRIMARY KEY (fit, shard)
);

ALTER TABLE items ADD COLUMN category TEXT NOT NULL DEFAULT '';
-- The day on which it is expected to run out, or 0.
ALTER TABLE items ADD COLUMN stock_out BIGINT NOT NULL DEFAULT 0;
-- The day from which one of its order lines is late, or 0.
ALTER TABLE items ADD COLUMN chase_from BIGINT NOT NULL DEFAULT 0;
-- When a planner last ordered it.
ALTER TABLE items ADD COLUMN taken_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX items_late ON items (chase_from) WHERE chase_from > 0;

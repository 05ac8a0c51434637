-- SQLite and PostgreSQL share these migrations. KEY64 and BYTES stand for each one's name for a
-- 64-bit primary key and for bytes. Times are Unix nanoseconds, 0 for none. Quantities are text,
-- so that they stay exact.

-- One row. The sequence orders runs, passes and reads across every process.
CREATE TABLE ledger (
    id       TEXT   NOT NULL,
    sequence BIGINT NOT NULL
);

CREATE TABLE sources (
    name     TEXT PRIMARY KEY,
    settings TEXT   NOT NULL,
    added_at BIGINT NOT NULL,
    -- The sequence at the last signal for every held item.
    woken    BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE runs (
    id          KEY64,
    key         TEXT   NOT NULL UNIQUE,
    source      TEXT   NOT NULL,
    workflow_id TEXT   NOT NULL,
    state       TEXT   NOT NULL,
    started_at  BIGINT NOT NULL,
    ended_at    BIGINT NOT NULL DEFAULT 0,
    expected    BIGINT NOT NULL DEFAULT 0,
    problem     TEXT   NOT NULL DEFAULT ''
);
CREATE INDEX runs_source ON runs (source, id);

-- One trip of a batch through the five stages.
CREATE TABLE passes (
    id         KEY64,
    key        TEXT   NOT NULL UNIQUE,
    source     TEXT   NOT NULL,
    run        BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    decided_at BIGINT NOT NULL DEFAULT 0,
    decided    BIGINT NOT NULL DEFAULT 0,
    held       BIGINT NOT NULL DEFAULT 0,
    result     TEXT   NOT NULL DEFAULT ''
);
CREATE INDEX passes_run ON passes (run);

-- What the stages of a pass wrote, compressed. Only the evidence outlives the decision.
CREATE TABLE parts (
    pass BIGINT NOT NULL,
    name TEXT   NOT NULL,
    body BYTES  NOT NULL,
    PRIMARY KEY (pass, name)
);

-- DECISION-v1 records as compressed JSON Lines, in runs of consecutive IDs starting at id.
CREATE TABLE records (
    id   KEY64,
    body BYTES NOT NULL
);

-- Append-only. An item's history is the chain from its current decision through previous.
CREATE TABLE decisions (
    id            KEY64,
    previous      BIGINT NOT NULL,
    reason        TEXT   NOT NULL,
    quantity      TEXT   NOT NULL,
    position      TEXT   NOT NULL,
    reorder_point TEXT   NOT NULL,
    evidence_id   TEXT   NOT NULL,
    decided_at    BIGINT NOT NULL
);

-- Each item's current decision, with what a list shows of it.
CREATE TABLE items (
    id            KEY64,
    source        TEXT    NOT NULL,
    sku           TEXT    NOT NULL,
    location      TEXT    NOT NULL,
    decision      BIGINT  NOT NULL,
    read_order    BIGINT  NOT NULL,
    run           BIGINT  NOT NULL,
    -- 0 accepted, 1 held, 2 enough stock, 3 excluded, 4 dropped.
    tier          INTEGER NOT NULL,
    reason        TEXT    NOT NULL,
    detail        TEXT    NOT NULL,
    quantity      TEXT    NOT NULL,
    position      TEXT    NOT NULL,
    reorder_point TEXT    NOT NULL,
    urgency       DOUBLE PRECISION NOT NULL,
    urgent        BOOLEAN NOT NULL,
    name          TEXT    NOT NULL,
    supplier      TEXT    NOT NULL,
    as_of         BIGINT  NOT NULL,
    decided_at    BIGINT  NOT NULL,
    evidence_id   TEXT    NOT NULL,
    newest_seen   BIGINT  NOT NULL,
    stock_values  TEXT    NOT NULL,
    listed        BOOLEAN NOT NULL,
    holder        TEXT    NOT NULL,
    held_since    BIGINT  NOT NULL
);
CREATE UNIQUE INDEX items_key ON items (sku, location, source);
CREATE INDEX items_accepted ON items (urgency, sku, location) WHERE tier = 0;
CREATE INDEX items_held ON items (source, holder, reason, held_since) WHERE tier = 1;

-- What planners did: takes, snoozes and forgets. They change the worklist, never a decision.
CREATE TABLE marks (
    id         KEY64,
    item       BIGINT NOT NULL,
    kind       TEXT   NOT NULL,
    decision   BIGINT NOT NULL,
    quantity   TEXT   NOT NULL,
    remainder  TEXT   NOT NULL,
    on_order   TEXT   NOT NULL,
    due        BIGINT NOT NULL,
    ref        TEXT   NOT NULL,
    who        TEXT   NOT NULL,
    why        TEXT   NOT NULL,
    made_at    BIGINT NOT NULL,
    closed_at  BIGINT NOT NULL,
    closed_why TEXT   NOT NULL
);
CREATE INDEX marks_item ON marks (item);
CREATE UNIQUE INDEX marks_open ON marks (item, kind) WHERE closed_at = 0;

-- The model's latest answer about each item.
CREATE TABLE answers (
    source   TEXT   NOT NULL,
    sku      TEXT   NOT NULL,
    location TEXT   NOT NULL,
    question TEXT   NOT NULL,
    pass     BIGINT NOT NULL,
    as_of    BIGINT NOT NULL,
    answer   TEXT   NOT NULL,
    PRIMARY KEY (sku, location, source)
);

-- Calls are counted by the minute, for the hourly budget.
CREATE TABLE model_calls (
    source TEXT   NOT NULL,
    minute BIGINT NOT NULL,
    calls  BIGINT NOT NULL,
    PRIMARY KEY (source, minute)
);

-- What the digest has already said.
CREATE TABLE told (
    key TEXT PRIMARY KEY
);

-- Large pieces of evidence, each stored once however many passes cite it. One with a base is
-- compressed against that earlier piece of the same slot, which itself has none.
CREATE TABLE evidence (
    digest TEXT PRIMARY KEY,
    slot   TEXT   NOT NULL,
    base   TEXT   REFERENCES evidence (digest),
    pass   BIGINT NOT NULL,
    body   BYTES  NOT NULL
);
CREATE INDEX evidence_slot ON evidence (slot, pass) WHERE base IS NULL;
CREATE INDEX evidence_base ON evidence (base) WHERE base IS NOT NULL;

CREATE TABLE citations (
    pass   BIGINT NOT NULL,
    digest TEXT   NOT NULL REFERENCES evidence (digest),
    PRIMARY KEY (pass, digest)
);
CREATE INDEX citations_digest ON citations (digest);

-- A decision that only repeats an earlier one is a line in records, and has no row in decisions.
ALTER TABLE passes ADD COLUMN repeats BIGINT NOT NULL DEFAULT 0;
CREATE INDEX passes_repeating ON passes (decided_at) WHERE repeats > 0;
-- Where previous is a repeat, the decision that it repeats: the history goes on there once it is thinned.
ALTER TABLE decisions ADD COLUMN base BIGINT NOT NULL DEFAULT 0;

-- Counts the writes of an item and its takes, so that a pass can be worked out before it has the lock.
ALTER TABLE items ADD COLUMN revision BIGINT NOT NULL DEFAULT 100000;
-- Padding, so that a row keeps its size from run to run. The revision starts high for the same reason.
ALTER TABLE items ADD COLUMN room TEXT NOT NULL DEFAULT '';

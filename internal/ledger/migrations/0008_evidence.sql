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

-- Why the digest could not be delivered, and since when. Both are empty while nothing is waiting.
ALTER TABLE ledger ADD COLUMN undelivered TEXT NOT NULL DEFAULT '';
ALTER TABLE ledger ADD COLUMN undelivered_since BIGINT NOT NULL DEFAULT 0;

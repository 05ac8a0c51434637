-- Upkeep removes no item that was here before there was any upkeep.
ALTER TABLE ledger ADD COLUMN upkeep_after BIGINT NOT NULL DEFAULT 0;
UPDATE ledger SET upkeep_after = sequence;
-- When upkeep last finished, and how long the last configuration that it had kept repeats.
ALTER TABLE ledger ADD COLUMN upkept_at    BIGINT NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN keep_repeats BIGINT NOT NULL DEFAULT 0;

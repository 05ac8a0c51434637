-- How each input of a source is doing: its stock, its other files and tools, its watch and its schedules.
CREATE TABLE conditions (
    source    TEXT   NOT NULL,
    input     TEXT   NOT NULL,
    good_at   BIGINT NOT NULL DEFAULT 0,
    swept_at  BIGINT NOT NULL DEFAULT 0,
    -- The latest trouble, which lasts while over_at is 0, and the last run that it spoiled.
    since     BIGINT NOT NULL DEFAULT 0,
    over_at   BIGINT NOT NULL DEFAULT 0,
    cause     TEXT   NOT NULL DEFAULT '',
    problem   TEXT   NOT NULL DEFAULT '',
    run       BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (source, input)
);

CREATE INDEX runs_unfinished ON runs (id) WHERE state = 'running';

INSERT INTO conditions (source, input) SELECT name, 'stock' FROM sources;
UPDATE conditions SET
    swept_at = COALESCE((SELECT MAX(ended_at) FROM runs WHERE source = conditions.source AND state = 'finished' AND problem = ''), 0),
    run = COALESCE((SELECT id FROM runs WHERE state = 'finished' AND problem <> '' AND id = (SELECT MAX(id) FROM runs WHERE source = conditions.source)), 0);
UPDATE conditions SET good_at = swept_at;
UPDATE conditions SET cause = 'faulty',
    since = (SELECT ended_at FROM runs WHERE id = conditions.run),
    problem = (SELECT problem FROM runs WHERE id = conditions.run)
WHERE run <> 0;

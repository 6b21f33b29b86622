-- From one print under an id to a person with named fingers. A new gallery comes this way too.

ALTER TABLE ridgeprint_gallery ADD COLUMN IF NOT EXISTS model_crc32 bigint;
UPDATE ridgeprint_gallery SET format_version = 2;

-- A row is one finger of one impression. A person's rows are numbered from 0.
ALTER TABLE ridgeprint_prints
  ADD COLUMN finger text NOT NULL DEFAULT 'default',
  ADD COLUMN impression smallint NOT NULL DEFAULT 0,
  ADD COLUMN number smallint NOT NULL DEFAULT 0,
  ADD COLUMN written xid8,
  DROP CONSTRAINT ridgeprint_prints_pkey,
  ADD PRIMARY KEY (id, number);

-- The transaction that wrote a row, by which a service finds what is new. Older rows have none.
ALTER TABLE ridgeprint_prints ALTER written SET DEFAULT pg_current_xact_id();
CREATE INDEX ON ridgeprint_prints (written);

-- The touches of the enrolments under way. They end with their sessions, so a crash may lose them.
CREATE UNLOGGED TABLE ridgeprint_claims (
  serial integer GENERATED ALWAYS AS IDENTITY (CYCLE) PRIMARY KEY,
  templates bytea NOT NULL
);

-- The service's counts of recent failures, of people and of devices. Times are milliseconds since 1970.
CREATE TABLE ridgeprint_failures (
  subject text PRIMARY KEY,
  count bigint NOT NULL,
  last_at double precision NOT NULL,
  resembled bigint NOT NULL,
  resembled_at double precision NOT NULL
);

-- What vaults sync, all of it encrypted.
CREATE TABLE ridgeprint_sync_commits (
  collection text, number bigint, sealed bytea NOT NULL,
  PRIMARY KEY (collection, number)
);
CREATE TABLE ridgeprint_sync_records (
  collection text, number bigint, place bigint, sealed bytea NOT NULL,
  PRIMARY KEY (collection, number, place)
);

-- Whoever may change the prints may go on doing so.
DO $$
DECLARE writer text;
BEGIN
  FOR writer IN
    SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_class, aclexplode(relacl)
    WHERE oid = 'ridgeprint_prints'::regclass AND privilege_type = 'INSERT'
  LOOP
    EXECUTE 'GRANT SELECT, INSERT, UPDATE, DELETE ON ridgeprint_claims, ridgeprint_failures,
      ridgeprint_sync_commits, ridgeprint_sync_records TO ' || writer;
  END LOOP;
END $$;

-- One row, with the model that made every template here.
CREATE TABLE ridgeprint_gallery (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  format_version integer NOT NULL,
  model bytea NOT NULL
);

CREATE TABLE ridgeprint_prints (
  id text PRIMARY KEY CHECK (octet_length(id) BETWEEN 1 AND 255),
  embedding halfvec(512) NOT NULL,
  template bytea NOT NULL CHECK (length(template) = 4096)
);

-- A scan then reads embeddings from the rows themselves, and never touches a template.
ALTER TABLE ridgeprint_prints ALTER embedding SET STORAGE PLAIN, ALTER template SET STORAGE EXTERNAL;

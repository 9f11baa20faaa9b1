-- Tables refer to each other by `row`, which grows with time: it is short, and it keeps a run's writes
-- on a few pages. An `id` is a SpeciesId with its top bit flipped, so that it sorts as names do.

CREATE TABLE species (
    row INTEGER PRIMARY KEY,
    id INTEGER NOT NULL,
    family INTEGER NOT NULL, -- families.row
    parent INTEGER, -- always an earlier row
    base INTEGER, -- the ancestor that `genome` is an edit of; it has no base itself
    genome BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX species_by_id ON species (id);
CREATE INDEX species_by_parent ON species (parent);

-- The founder need not be banked.
CREATE TABLE families (
    row INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    descendants INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX families_by_descendants ON families (descendants);

CREATE TABLE labels (
    species INTEGER PRIMARY KEY,
    nickname TEXT,
    author TEXT,
    tags TEXT NOT NULL, -- one a line
    folded TEXT NOT NULL, -- all three in lower case, one a line, for searching
    contributor INTEGER NOT NULL
) STRICT;

CREATE TABLE habitats (
    row INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    species INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The identity '' stands for additions by hand.
CREATE TABLE runs (
    row INTEGER PRIMARY KEY,
    habitat INTEGER NOT NULL,
    identity TEXT NOT NULL,
    UNIQUE (habitat, identity)
) STRICT;

-- Who said what. An episode that several contributors report has a row for each, and scores once.
CREATE TABLE episodes (
    species INTEGER NOT NULL,
    run INTEGER NOT NULL,
    first_tick INTEGER NOT NULL,
    contributor INTEGER NOT NULL, -- tokens.row, or 0 for whoever can write the file
    succeeded INTEGER NOT NULL,
    extinct INTEGER NOT NULL,
    PRIMARY KEY (species, run, first_tick, contributor)
) STRICT, WITHOUT ROWID;

-- The sums over `episodes`.
CREATE TABLE records (
    habitat INTEGER NOT NULL,
    species INTEGER NOT NULL,
    successes INTEGER NOT NULL,
    extinctions INTEGER NOT NULL,
    PRIMARY KEY (habitat, species)
) STRICT, WITHOUT ROWID;
CREATE INDEX records_by_successes ON records (habitat, successes, species);
CREATE INDEX records_by_extinctions ON records (habitat, extinctions, species);

CREATE TABLE tokens (
    row INTEGER PRIMARY KEY,
    person TEXT NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    revoked INTEGER NOT NULL DEFAULT 0
) STRICT;

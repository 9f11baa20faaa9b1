-- Descendants are counted per habitat.

CREATE TABLE family_records (
    habitat INTEGER NOT NULL,
    family INTEGER NOT NULL, -- families.row
    descendants INTEGER NOT NULL, -- the family's species with a record in the habitat, except its founder
    PRIMARY KEY (habitat, family)
) STRICT, WITHOUT ROWID;
CREATE INDEX family_records_by_descendants ON family_records (habitat, descendants);

INSERT INTO family_records
SELECT r.habitat, s.family, count(*)
FROM records r CROSS JOIN species s ON s.row = r.species CROSS JOIN families f ON f.row = s.family
WHERE s.id != f.id GROUP BY r.habitat, s.family;

-- A running process of an earlier release then fails to write, instead of leaving the counts stale.
DROP INDEX families_by_descendants;
ALTER TABLE families DROP COLUMN descendants;

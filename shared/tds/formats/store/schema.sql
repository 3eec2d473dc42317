-- Version 1 of the store. Only the names with no underscore at their start are for users.
CREATE TABLE _facts (name TEXT PRIMARY KEY, value);

-- `path` leads from the store's folder. A file has its `digest` once all its documents are in.
CREATE TABLE _files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, position INTEGER, digest TEXT);

-- A document's sentences have the ids from its `_first` on. No id is ever used again.
CREATE TABLE documents (
  id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT, number INTEGER, fields TEXT, sentences INTEGER,
  _first INTEGER, _file INTEGER, _digest BLOB
);
CREATE INDEX _by_file ON documents (_file, number);

CREATE TABLE _sentences (
  id INTEGER PRIMARY KEY, document INTEGER, start INTEGER, text TEXT, page INTEGER, words INTEGER,
  confidence INTEGER, before TEXT, after TEXT
);

-- The columns of the sentences from `id` on. Those between a row of `_dropped` are yet to be erased.
CREATE TABLE _chunks (id INTEGER PRIMARY KEY, size INTEGER, data BLOB);
CREATE TABLE _dropped (first INTEGER, size INTEGER);

-- An id is its sentence's times 2^20, plus its place there. A number in a column of text stands for
-- a text that the view knows, or that another column has.
CREATE TABLE _propositions (
  id INTEGER PRIMARY KEY, lemma, status, negated, modal, tense, duty, voice, construction,
  confidence, subject, relation, object, agent, patient, recipient, attribution, agent_name,
  patient_name, recipient_name, attribution_name, adjuncts, time, place, condition, offsets
);

-- A mention has its own `text` only where its sentence has a NUL, at which `substr` stops.
CREATE TABLE _mentions (id INTEGER PRIMARY KEY, start, size, form, type, entity, name, text);

CREATE TRIGGER _drop AFTER DELETE ON documents BEGIN
  DELETE FROM _sentences WHERE id >= old._first AND id < old._first + old.sentences;
  DELETE FROM _propositions WHERE id >= old._first << 20 AND id < (old._first + old.sentences) << 20;
  DELETE FROM _mentions WHERE id >= old._first << 20 AND id < (old._first + old.sentences) << 20;
  INSERT INTO _dropped VALUES (old._first, old.sentences);
  UPDATE _files SET digest = NULL WHERE id = old._file;
END;

CREATE VIEW sentences AS
SELECT s.id, s.document, d.source, s.page, s.id - d._first + 1 AS sentence, s.start, s.text,
  s.words, s.confidence / 10000.0 AS confidence
FROM _sentences s LEFT JOIN documents d ON d.id = s.document;

CREATE VIEW _rows AS
SELECT id, subject, relation, object, coalesce(adjuncts, '[]') AS adjuncts, agent,
  CASE lemma WHEN 0 THEN relation WHEN 1 THEN 'be' ELSE lemma END AS lemma, patient, recipient,
  CASE voice WHEN 0 THEN 'active' WHEN 1 THEN 'passive' ELSE voice END AS voice, negated, modal,
  CASE status WHEN 0 THEN 'asserted' WHEN 1 THEN 'unrealised' WHEN 2 THEN 'reported'
    WHEN 3 THEN 'conditional' WHEN 4 THEN 'question' WHEN 5 THEN 'request' WHEN 6 THEN 'unclear'
    ELSE status END AS status,
  attribution, time, place,
  CASE tense WHEN 0 THEN 'present' WHEN 1 THEN 'past' WHEN 2 THEN 'future' ELSE tense END AS tense,
  duty, condition,
  CASE construction WHEN 0 THEN 'clause' WHEN 1 THEN 'noun' ELSE construction END AS construction,
  CASE agent_name WHEN 0 THEN agent ELSE agent_name END AS agent_name,
  CASE patient_name WHEN 0 THEN patient ELSE patient_name END AS patient_name,
  recipient_name, attribution_name, confidence / 1000.0 AS confidence, offsets
FROM (
  SELECT id, lemma, status, negated, modal, tense, duty, voice, construction, confidence, subject,
    relation, object, recipient, attribution, agent_name, patient_name, recipient_name,
    attribution_name, adjuncts, time, place, condition, offsets,
    CASE agent WHEN 0 THEN subject WHEN 1 THEN object
      WHEN 2 THEN lower(substr(subject, 1, 1)) || substr(subject, 2) ELSE agent END AS agent,
    CASE patient WHEN 0 THEN subject WHEN 1 THEN object
      WHEN 2 THEN lower(substr(subject, 1, 1)) || substr(subject, 2) ELSE patient END AS patient
  FROM _propositions
);

CREATE VIEW propositions AS
SELECT p.id, s.document, s.id AS sentence_id, d.source, s.page, s.id - d._first + 1 AS sentence,
  subject, relation, object, adjuncts, agent, lemma, patient, recipient, voice, negated, modal,
  status, attribution, time, place, tense, duty, condition, construction, agent_name, patient_name,
  recipient_name, attribution_name, p.confidence, s.text AS sentence_text
FROM _rows p LEFT JOIN _sentences s ON s.id = p.id >> 20 LEFT JOIN documents d ON d.id = s.document;

CREATE VIEW mentions AS
SELECT m.id, s.document, s.id AS sentence_id, d.source, s.page, s.id - d._first + 1 AS sentence,
  s.start + m.start AS start, s.start + m.start + size AS "end",
  coalesce(m.text, substr(s.text, m.start + 1, size)) AS text,
  CASE form WHEN 0 THEN 'noun' WHEN 1 THEN 'pronoun' WHEN 2 THEN 'name' END AS form,
  CASE type WHEN 0 THEN 'other' WHEN 1 THEN 'person' WHEN 2 THEN 'organization' WHEN 3 THEN 'place'
    WHEN 4 THEN 'time' WHEN 5 THEN 'amount' END AS type,
  entity,
  CASE name WHEN 0 THEN coalesce(m.text, substr(s.text, m.start + 1, size)) ELSE name END AS name
FROM _mentions m LEFT JOIN _sentences s ON s.id = m.id >> 20
  LEFT JOIN documents d ON d.id = s.document;

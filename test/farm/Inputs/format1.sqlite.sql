-- A dump of a workspace of format 1, with a ticket that is done, one that has failed and one that is queued.
BEGIN TRANSACTION;
CREATE TABLE surroundings (
  run TEXT NOT NULL,
  key TEXT NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (key, run));
INSERT INTO "surroundings" VALUES('','604277e5823ebf29dbf3312e5c1d98ca',X'01000000000000002F240000000000000000000000000000000000000000000000000000');
CREATE TABLE tickets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  state TEXT NOT NULL DEFAULT 'queued',  -- queued, running, done, failed or cancelled
  queue TEXT NOT NULL,                   -- 'build HASH', 'function NAME' or 'worker NAME'
  turn BIGINT NOT NULL,                  -- 0 if somebody waits for it, and 1 if it is only foreseen
  run TEXT NOT NULL,                     -- of a program; empty for a command line
  number BIGINT NOT NULL,                -- in that run
  key TEXT NOT NULL,                     -- equal for equal calls
  function TEXT NOT NULL,
  label TEXT NOT NULL,
  surroundings TEXT NOT NULL,
  lease BIGINT NOT NULL DEFAULT 0,       -- grows with each change of state
  worker BIGINT,
  crashes BIGINT NOT NULL DEFAULT 0,
  losses BIGINT NOT NULL DEFAULT 0,
  submitted BIGINT NOT NULL,
  started BIGINT,
  finished BIGINT,
  problem TEXT NOT NULL DEFAULT '',
  result BLOB,
  log BLOB,
  inputs BLOB,
  arguments BLOB,                      -- these three are dropped when the run has finished
  outcome BLOB);
INSERT INTO "tickets" VALUES(1,'done','function add',0,'',0,'','add','add(1, 2.5)','604277e5823ebf29dbf3312e5c1d98ca',2,1,0,0,1798794530311,1798794530318,1798794530319,'',X'332E35',X'616464696E670A',X'0200',X'010000000000000000040100000000000000310300000000000000322E35',X'06000000000000000000000000000000000000000000000000000700000000000000616464696E670A00000000000000000000000000000000000000');
INSERT INTO "tickets" VALUES(2,'failed','function crash',0,'',0,'','crash','crash(old words)','604277e5823ebf29dbf3312e5c1d98ca',6,1,3,0,1798794530344,1798794530490,1798794530544,'it has crashed 3 times, and dies of signal 6 (Aborted)',X'',X'6F6C6420776F7264730A',NULL,X'0100000000000000000209000000000000006F6C6420776F726473',X'06000000000000000000000000000000000000000000000000000A000000000000006F6C6420776F7264730A00000000000000000000000000000000000000');
INSERT INTO "tickets" VALUES(3,'queued','function echo',0,'',0,'','echo','echo(still queued)','604277e5823ebf29dbf3312e5c1d98ca',0,NULL,0,0,1798794530607,NULL,NULL,'',NULL,NULL,NULL,X'010000000000000000020C000000000000007374696C6C20717565756564',NULL);
CREATE TABLE workers (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  state TEXT NOT NULL,                 -- live, left, or lost with its lease
  host TEXT NOT NULL,
  space TEXT NOT NULL,                 -- equal for processes that can see each other
  process BIGINT NOT NULL,
  build TEXT NOT NULL,
  functions TEXT NOT NULL DEFAULT '',  -- with a space between them
  ranks BIGINT NOT NULL DEFAULT 1,
  run TEXT NOT NULL,                   -- of the program for which alone it works, if any
  leads BIGINT NOT NULL,               -- 1 for that program's agent, until the program has finished
  dismissed BIGINT NOT NULL DEFAULT 0,
  joined BIGINT NOT NULL,
  seen BIGINT NOT NULL);
INSERT INTO "workers" VALUES(1,'old','left','old','old',31010,'a0eed9d010347555f43f43a1da0be5dd','add analyse crash echo gain pass worker',1,'',0,0,1798794530191,1798794530554);
CREATE TABLE workspace (version BIGINT NOT NULL, lease BIGINT NOT NULL);
INSERT INTO "workspace" VALUES(1,2000);
CREATE INDEX live_workers ON workers (id) WHERE state = 'live';
CREATE UNIQUE INDEX runs ON tickets (run, number) WHERE run <> '';
CREATE INDEX queues ON tickets (queue, turn, id) WHERE state = 'queued';
CREATE INDEX own_queues ON tickets (run, turn, id) WHERE state = 'queued';
CREATE INDEX held ON tickets (worker) WHERE state = 'running';
CREATE INDEX history ON tickets (finished) WHERE finished IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('workers',1);
INSERT INTO "sqlite_sequence" VALUES('tickets',3);
COMMIT;

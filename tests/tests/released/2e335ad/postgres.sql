SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA loopx_14884774d242f6fc5a43efe15e3a7fdf;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.agents (
    goal text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.effects (
    goal text NOT NULL COLLATE pg_catalog."C",
    turn bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.goals (
    goal text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.links (
    goal text NOT NULL COLLATE pg_catalog."C",
    link text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.project (
    version bigint NOT NULL,
    registry text
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.receipts (
    goal text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.runs (
    goal text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    kind text COLLATE pg_catalog."C",
    agent text COLLATE pg_catalog."C",
    instance text COLLATE pg_catalog."C",
    unspent bigint,
    spent_before bigint,
    doc text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.state_files (
    goal text NOT NULL,
    digest text NOT NULL,
    doc text NOT NULL
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.todos (
    goal text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    seq bigint,
    role text COLLATE pg_catalog."C",
    status text COLLATE pg_catalog."C",
    rank bigint,
    standing text COLLATE pg_catalog."C",
    claimant text COLLATE pg_catalog."C",
    needs text COLLATE pg_catalog."C",
    wake_at bigint,
    doc text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE loopx_14884774d242f6fc5a43efe15e3a7fdf.turns (
    goal text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    turn_key text COLLATE pg_catalog."C",
    agent text COLLATE pg_catalog."C",
    instance text COLLATE pg_catalog."C",
    unsettled bigint,
    doc text NOT NULL COLLATE pg_catalog."C"
);
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.agents VALUES ('g', 'settled', '{"turns":1,"feedback":[],"answers":[],"last_todo":"todo_c1459b3680f5","todos_seen":1,"idle_turns":0,"idle_at_change":0,"strays":{},"conversations":[]}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.agents VALUES ('g', 'hosting', '{"turns":1,"feedback":[],"answers":[],"todos_seen":0,"idle_turns":0,"idle_at_change":0,"strays":{},"conversations":[]}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.agents VALUES ('g', 'checking', '{"turns":1,"feedback":[],"answers":[],"todos_seen":0,"idle_turns":0,"idle_at_change":0,"strays":{},"conversations":[]}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.agents VALUES ('g', 'owing', '{"turns":1,"feedback":[],"answers":[],"last_todo":"todo_ff702d610ddb","todos_seen":7,"idle_turns":0,"idle_at_change":0,"strays":{},"conversations":[]}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.effects VALUES ('g', 1, 'durable_writeback');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.effects VALUES ('g', 1, 'quota_spend');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.effects VALUES ('g', 4, 'durable_writeback');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.goals VALUES ('g', '{"queued_under":"b1439d981c9582ea13a0","queued_at":null,"queues":{"ready":{"":2},"gated":{"":1},"following":{"":1},"asking":{"":1},"done":{"":2}},"shelves":{"open":{"agent":3,"user":1},"deferred":{"agent":1},"done":{"agent":2}},"todos_written":7,"changes":12,"outside_changes":7,"replans":0,"declared":null,"closeout":null,"focus_requested":false,"surface_streak":0,"runs":3,"last_run_at":"2027-01-02T17:22:13.282299Z","slots_spent":1,"turns":4,"usage":{"attempts":4,"unreported":1,"charged":{"tokens":80,"microdollars":1000000},"dearest":{"tokens":20,"microdollars":250000}},"holds":{}}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'text:2d31d7640ada65e0487d', 'todo_acc30a11cd93');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'after:todo_acc30a11cd93', 'todo_d2b886667afc');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'text:6590f4e8e1bc0780a4f2', 'todo_d2b886667afc');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'requires:direction:*', 'todo_f29991977aef');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'requires:direction:publish', 'todo_f29991977aef');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'text:22151d7e4b861b720b97', 'todo_f29991977aef');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'asks:direction:publish', 'todo_d57f8640d319');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'text:b8c5e0916408ab56a261', 'todo_d57f8640d319');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.links VALUES ('g', 'text:9313a2c9933d332dd9c5', 'todo_3466316718d6');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.project VALUES (1, '{"schema_version":"0.1","project_id":"14884774d242f6fc5a43efe15e3a7fdf","goals":[{"id":"g","display_name":"Ship the docs site","status":"active","repo":"/tmp/loopx-release/shared","state_file":".loopx/goals/g/ACTIVE_GOAL_STATE.md","adapter":{"kind":"generic_project_goal_v0","status":"connected"},"authority_sources":[],"guards":["Change no production system without the owner''s approval.","Commit no secrets or private evidence."],"coordination":{"registered_agents":["settled","hosting","checking","owing"],"write_scope":[],"requires_parent_approval":["publish","production-action"]},"quota":{},"settings":{"host":"generic-cli","host_command_json":["sh","host.sh"],"check":"sh host.sh check","done_when":"test -s pages","max_attempts":20}}]}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.runs VALUES ('g', 1798910533035403, 'writeback', 'settled', 't1', 0, 0, '{"generated_at":"2027-01-02T17:22:13.035403Z","kind":"writeback","classification":"page_written","agent_id":"settled","todo_id":"todo_c1459b3680f5","turn_instance_id":"t1","turn_key":"sha256:606545768ea7608f1de9958412ec91e39c02bf4a909f590ecd302242e4e2979b","next_action":"Go on","delivery_batch_scale":"single_surface","delivery_outcome":"outcome_progress","check":{"proof":"owner_check","says":"the owner''s check passed","command":"sh host.sh check"}}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.runs VALUES ('g', 1798910533039145, 'spend', 'settled', 't1', 0, 0, '{"generated_at":"2027-01-02T17:22:13.039145Z","kind":"spend","classification":"quota_slot_spent","agent_id":"settled","todo_id":"todo_c1459b3680f5","turn_instance_id":"t1","turn_key":"sha256:606545768ea7608f1de9958412ec91e39c02bf4a909f590ecd302242e4e2979b","slots":1,"settles":"2027-01-02T17:22:13.035403Z"}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.runs VALUES ('g', 1798910533282299, 'writeback', 'owing', 't1', 1, 1, '{"generated_at":"2027-01-02T17:22:13.282299Z","kind":"writeback","classification":"page_written","agent_id":"owing","todo_id":"todo_ff702d610ddb","turn_instance_id":"t1","turn_key":"sha256:d0b1c8d8be806acff5fdcd054d6d565e3f56d30da205b95ee85f55c694343ac7","next_action":"Go on","delivery_batch_scale":"single_surface","delivery_outcome":"outcome_progress","check":{"proof":"owner_check","says":"the owner''s check passed","command":"sh host.sh check"},"unspent":true}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.state_files VALUES ('g', 'b66d59906741a443ec02', '"# Goal\n\n## Objective\n\n> Ship the docs site\n\n## Acceptance\n\n## Non-Goals\n\n## Open Todos\n\n<!-- loopx:open-todos begin --><!-- loopx:open-todos end -->\n"');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.todos VALUES ('g', 'todo_c1459b3680f5', 1, 'agent', 'done', 1, 'done', '', '', NULL, '{"id":"todo_c1459b3680f5","seq":1,"title":"Write the index","priority":"P1","class":"advancement_task","status":"done","standing":"done","revision":1,"completion":{"at":"2027-01-02T17:22:13.035403Z","by":"settled","request":"ae36a2f87f327592eddd"},"progress":[1,0],"created_at":"2027-01-02T17:22:13.008412Z","updated_at":"2027-01-02T17:22:13.035403Z"}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.todos VALUES ('g', 'todo_acc30a11cd93', 2, 'agent', 'open', 1, 'ready', '', '', NULL, '{"id":"todo_acc30a11cd93","seq":2,"title":"Write the FAQ","priority":"P1","class":"advancement_task","status":"open","standing":"ready","revision":0,"validator":["sh","-c","sh host.sh check"],"created_at":"2027-01-02T17:22:13.051698Z","updated_at":"2027-01-02T17:22:13.051698Z"}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.todos VALUES ('g', 'todo_d2b886667afc', 3, 'agent', 'deferred', 1, 'following', '', '', NULL, '{"id":"todo_d2b886667afc","seq":3,"title":"Link the FAQ","priority":"P1","class":"advancement_task","status":"deferred","standing":"following","revision":0,"resume_when":"todo_done:todo_acc30a11cd93","created_at":"2027-01-02T17:22:13.063288Z","updated_at":"2027-01-02T17:22:13.063288Z"}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.todos VALUES ('g', 'todo_d57f8640d319', 5, 'user', 'open', 0, 'asking', '', '', NULL, '{"id":"todo_d57f8640d319","seq":5,"title":"May we publish?","priority":"P0","class":"user_gate","status":"open","standing":"asking","revision":0,"gate":{"reach":"scope","scope":"direction:action:publish"},"created_at":"2027-01-02T17:22:13.090438Z","updated_at":"2027-01-02T17:22:13.090438Z"}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.todos VALUES ('g', 'todo_f29991977aef', 4, 'agent', 'open', 1, 'gated', '', '', NULL, '{"id":"todo_f29991977aef","seq":4,"title":"Publish","priority":"P1","class":"advancement_task","status":"open","standing":"gated","revision":0,"required_scopes":["direction:action:publish"],"created_at":"2027-01-02T17:22:13.075784Z","updated_at":"2027-01-02T17:22:13.075784Z"}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.todos VALUES ('g', 'todo_3466316718d6', 6, 'agent', 'open', 1, 'ready', '', '', NULL, '{"id":"todo_3466316718d6","seq":6,"title":"Write the news","priority":"P1","class":"advancement_task","status":"open","standing":"ready","revision":0,"created_at":"2027-01-02T17:22:13.103168Z","updated_at":"2027-01-02T17:22:13.103168Z"}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.todos VALUES ('g', 'todo_ff702d610ddb', 7, 'agent', 'done', 1, 'done', '', '', NULL, '{"id":"todo_ff702d610ddb","seq":7,"title":"Write the guide","priority":"P1","class":"advancement_task","status":"done","standing":"done","revision":1,"completion":{"at":"2027-01-02T17:22:13.282299Z","by":"owing","request":"32cbf8d6257746527bff"},"progress":[1,0],"created_at":"2027-01-02T17:22:13.239683Z","updated_at":"2027-01-02T17:22:13.282299Z"}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.turns VALUES ('g', 1, 'sha256:606545768ea7608f1de9958412ec91e39c02bf4a909f590ecd302242e4e2979b', 'settled', 't1', 0, '{"key":"sha256:606545768ea7608f1de9958412ec91e39c02bf4a909f590ecd302242e4e2979b","seq":1,"spec":"bc6451cff789c3c0","plan":{"agent":"settled","instance":"t1","todo":{"id":"todo_c1459b3680f5","revision":0},"task":"deliver","route":"ready_for_host","host":"generic-cli","session":{"scope":"todo","context_policy":{"mode":"resume"}},"in_loop":false},"status":"committed","started_at":"2027-01-02T17:22:13.023513Z","updated_at":"2027-01-02T17:22:13.041559Z","checkpoints":[{"state":"host_execute","is_phase":true,"took_ms":3},{"state":"typed_result","is_phase":true,"took_ms":0},{"state":"validation","is_phase":true,"took_ms":3},{"state":"durable_writeback","is_phase":true,"took_ms":3},{"state":"quota_spend","is_phase":true,"took_ms":1},{"state":"scheduler_apply","is_phase":true,"took_ms":0},{"state":"scheduler_ack","is_phase":true,"took_ms":0}],"state":"committed","facts":{"task":"deliver","has_audit":true,"kind":"validated_completion","closes_goal":false,"unchanged":false},"host_state":"host_execute","outcome":"validated_completion","attempts":[{"number":1,"charged":{"tokens":20,"microdollars":250000},"usage":{"output_tokens":20,"cost_usd":0.25}}],"answer":{"accepted":{"schema_version":"loopx_turn_result_v0","turn_key":"sha256:606545768ea7608f1de9958412ec91e39c02bf4a909f590ecd302242e4e2979b","result_kind":"validated_completion","completed_phases":["host_execute","typed_result"],"classification":"page_written","recommended_action":"Go on","next_action":"Go on","delivery_batch_scale":"single_surface","delivery_outcome":"outcome_progress","vision_unchanged_reason":"It stands","path_delta_mode":"unchanged","usage":{"output_tokens":20,"cost_usd":0.25}}},"validation":{"status":"passed","recovery_kind":null,"exit_code":0,"check":{"proof":"owner_check","says":"the owner''s check passed","command":"sh host.sh check"}},"completion":{"todo_id":"todo_c1459b3680f5","continuation":"active_goal"},"schedule":{"action":"run_now","acknowledged":false},"written":true,"spent":true,"changed_todos":true}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.turns VALUES ('g', 2, 'sha256:6b677fe9907cc432f2802e30500a6b10df5ce45f573d3ed40f0089cec24612f9', 'hosting', 't1', 1, '{"key":"sha256:6b677fe9907cc432f2802e30500a6b10df5ce45f573d3ed40f0089cec24612f9","seq":2,"spec":"bc6451cff789c3c0","plan":{"agent":"hosting","instance":"t1","todo":{"id":"todo_3466316718d6","revision":0},"task":"deliver","route":"ready_for_host","host":"generic-cli","session":{"scope":"todo","context_policy":{"mode":"resume"}},"in_loop":false},"status":"in_progress","started_at":"2027-01-02T17:22:13.117111Z","updated_at":"2027-01-02T17:22:13.117111Z","checkpoints":[],"state":"host_execute","facts":{"task":"deliver","has_audit":true,"kind":"validated_progress","closes_goal":false,"unchanged":false},"program_started":true,"attempts":[{"number":2,"charged":{"tokens":20,"microdollars":250000},"failure":"unknown"}]}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.turns VALUES ('g', 3, 'sha256:d9d1ad9155b9b10c47c352b3d8f803788bb57b0b76f30d2604425e4b02c977c5', 'checking', 't1', 1, '{"key":"sha256:d9d1ad9155b9b10c47c352b3d8f803788bb57b0b76f30d2604425e4b02c977c5","seq":3,"spec":"bc6451cff789c3c0","plan":{"agent":"checking","instance":"t1","todo":{"id":"todo_acc30a11cd93","revision":0},"task":"deliver","route":"ready_for_host","host":"generic-cli","session":{"scope":"todo","context_policy":{"mode":"resume"}},"in_loop":false},"status":"in_progress","started_at":"2027-01-02T17:22:13.167155Z","updated_at":"2027-01-02T17:22:13.175942Z","checkpoints":[{"state":"host_execute","is_phase":true,"took_ms":3},{"state":"typed_result","is_phase":true,"took_ms":0}],"state":"validation","facts":{"task":"deliver","has_audit":true,"kind":"validated_completion","closes_goal":false,"unchanged":false},"host_state":"host_execute","attempts":[{"number":3,"charged":{"tokens":20,"microdollars":250000},"usage":{"output_tokens":20,"cost_usd":0.25}}],"answer":{"accepted":{"schema_version":"loopx_turn_result_v0","turn_key":"sha256:d9d1ad9155b9b10c47c352b3d8f803788bb57b0b76f30d2604425e4b02c977c5","result_kind":"validated_completion","completed_phases":["host_execute","typed_result"],"classification":"page_written","recommended_action":"Go on","next_action":"Go on","delivery_batch_scale":"single_surface","delivery_outcome":"outcome_progress","vision_unchanged_reason":"It stands","path_delta_mode":"unchanged","usage":{"output_tokens":20,"cost_usd":0.25}}}}');
INSERT INTO loopx_14884774d242f6fc5a43efe15e3a7fdf.turns VALUES ('g', 4, 'sha256:d0b1c8d8be806acff5fdcd054d6d565e3f56d30da205b95ee85f55c694343ac7', 'owing', 't1', 1, '{"key":"sha256:d0b1c8d8be806acff5fdcd054d6d565e3f56d30da205b95ee85f55c694343ac7","seq":4,"spec":"bc6451cff789c3c0","plan":{"agent":"owing","instance":"t1","todo":{"id":"todo_ff702d610ddb","revision":0},"task":"deliver","route":"ready_for_host","host":"generic-cli","session":{"scope":"todo","context_policy":{"mode":"resume"}},"in_loop":false},"status":"failed","started_at":"2027-01-02T17:22:13.254334Z","updated_at":"2027-01-02T17:22:13.285281Z","checkpoints":[{"state":"host_execute","is_phase":true,"took_ms":18},{"state":"typed_result","is_phase":true,"took_ms":0},{"state":"validation","is_phase":true,"took_ms":4},{"state":"durable_writeback","is_phase":true,"took_ms":2}],"state":"quota_spend","facts":{"task":"deliver","has_audit":true,"kind":"validated_completion","closes_goal":false,"unchanged":false},"host_state":"host_execute","outcome":"quota_spend_failed","failure":{"phase":"quota_spend","reason":"the goal is paused; spend after the owner resumes it"},"attempts":[{"number":4,"charged":{"tokens":20,"microdollars":250000},"usage":{"output_tokens":20,"cost_usd":0.25}}],"answer":{"accepted":{"schema_version":"loopx_turn_result_v0","turn_key":"sha256:d0b1c8d8be806acff5fdcd054d6d565e3f56d30da205b95ee85f55c694343ac7","result_kind":"validated_completion","completed_phases":["host_execute","typed_result"],"classification":"page_written","recommended_action":"Go on","next_action":"Go on","delivery_batch_scale":"single_surface","delivery_outcome":"outcome_progress","vision_unchanged_reason":"It stands","path_delta_mode":"unchanged","usage":{"output_tokens":20,"cost_usd":0.25}}},"validation":{"status":"passed","recovery_kind":null,"exit_code":0,"check":{"proof":"owner_check","says":"the owner''s check passed","command":"sh host.sh check"}},"completion":{"todo_id":"todo_ff702d610ddb","continuation":"active_goal"},"written":true,"changed_todos":true}');
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (goal, agent);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.effects
    ADD CONSTRAINT effects_pkey PRIMARY KEY (goal, turn, state);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.goals
    ADD CONSTRAINT goals_pkey PRIMARY KEY (goal);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (goal, link, id);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (goal, name);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (goal, at);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.state_files
    ADD CONSTRAINT state_files_pkey PRIMARY KEY (goal);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.todos
    ADD CONSTRAINT todos_pkey PRIMARY KEY (goal, id);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.turns
    ADD CONSTRAINT turns_goal_agent_instance_key UNIQUE (goal, agent, instance);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.turns
    ADD CONSTRAINT turns_goal_turn_key_key UNIQUE (goal, turn_key);
ALTER TABLE ONLY loopx_14884774d242f6fc5a43efe15e3a7fdf.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (goal, seq);
CREATE UNIQUE INDEX runs_of_turn ON loopx_14884774d242f6fc5a43efe15e3a7fdf.runs USING btree (goal, agent, instance, kind) WHERE (instance IS NOT NULL);
CREATE INDEX runs_unspent ON loopx_14884774d242f6fc5a43efe15e3a7fdf.runs USING btree (goal, agent, at) WHERE (unspent = 1);
CREATE INDEX todos_queued ON loopx_14884774d242f6fc5a43efe15e3a7fdf.todos USING btree (goal, standing, claimant, needs, rank, seq);
CREATE INDEX todos_shelved ON loopx_14884774d242f6fc5a43efe15e3a7fdf.todos USING btree (goal, status, role, rank, seq);
CREATE INDEX todos_waking ON loopx_14884774d242f6fc5a43efe15e3a7fdf.todos USING btree (goal, wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX turns_unsettled ON loopx_14884774d242f6fc5a43efe15e3a7fdf.turns USING btree (goal, seq) WHERE (unsettled = 1);

// The installed bridge, with the real loopx and a stand-in for OpenCode's client. skills.rs sets it up.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, renameSync } from "node:fs";
import { test } from "node:test";

const { LoopxGoal } = await import(`${process.env.HOME}/bridge.mjs`);

async function session(t) {
  const project = mkdtempSync(`${process.cwd()}/goal-`);
  const loopx = (line) => JSON.parse(execFileSync("loopx", ["--format=json", ...line.split(" ")], { cwd: project }));
  loopx("bootstrap --goal-id g --objective Ship");
  loopx("register-agent --agent-id a --execute");
  const todo = loopx("todo add Write").todo_id;
  const [prompts, toasts, timers] = [[], [], new Set()];
  const client = {
    session: { promptAsync: async (request) => prompts.push(request) },
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
  };
  const [realSet, realClear] = [setTimeout, clearTimeout];
  t.mock.method(globalThis, "clearTimeout", (timer) => timers.delete(timer) || realClear(timer));
  t.mock.method(globalThis, "setTimeout", (run, ms) => {
    if (ms !== 60_000) return realSet(run, ms);
    const timer = { run, unref: () => timer };
    timers.add(timer);
    return timer;
  });
  const hooks = await LoopxGoal({ client });
  const send = (type, more) => hooks.event({ event: { type, properties: { sessionID: "s", ...more } } });
  const activate = (agent_id) =>
    hooks.tool.loopx_goal_activate.execute({ project, goal_id: "g", agent_id, capabilities: [] }, { sessionID: "s" });
  const turnEnds = async () => {
    await send("session.status", { status: { type: "busy" } });
    await send("session.idle");
  };
  const timerFires = async () => {
    const [timer] = timers;
    timers.clear();
    timer.run();
    for (let tries = 0; timers.size === 0 && tries < 3000; tries++) await new Promise((wake) => realSet(wake, 10));
  };
  return { project, loopx, todo, hooks, send, activate, turnEnds, timerFires, prompts, toasts, timers };
}

test("it continues only an activated session, and only once for one idle", async (t) => {
  const it = await session(t);
  await assert.rejects(it.activate("stranger"), /not registered/);
  await it.turnEnds();
  assert.equal(it.prompts.length, 0);
  await it.activate("a");
  await Promise.all([it.send("session.idle"), it.send("session.idle"), it.send("session.idle", { sessionID: "other" })]);
  assert.deepEqual(it.prompts.map((prompt) => prompt.path.id), ["s"]);
  assert.match(it.prompts[0].body.parts[0].text, /quota should-run --goal-id g --agent-id a/);
});

test("a turn that changed nothing waits for the timer", async (t) => {
  const it = await session(t);
  await it.activate("a");
  await it.turnEnds();
  await it.turnEnds();
  await it.activate("a");
  await it.turnEnds();
  assert.equal(it.prompts.length, 1);
  await it.timerFires();
  assert.equal(it.prompts.length, 2);
});

test("a gate, a stop or an error holds it, and only the goal's end ends it", async (t) => {
  const it = await session(t);
  await it.activate("a");
  const gate = it.loopx("todo add Publish? --task-class user_gate --global-gate").todo_id;
  await it.turnEnds();
  await it.timerFires();
  assert.deepEqual(it.toasts, ["[P0] Publish?"]);
  it.loopx("stop");
  it.loopx(`approve ${gate}`);
  await it.timerFires();
  it.loopx("resume");
  renameSync(`${it.project}/.loopx`, `${it.project}/away`);
  await it.timerFires();
  assert.equal(it.prompts.length, 0);
  renameSync(`${it.project}/away`, `${it.project}/.loopx`);
  await it.timerFires();
  assert.equal(it.prompts.length, 1);

  it.loopx(`todo complete --todo-id ${it.todo} --agent-id a --no-follow-up`);
  await it.turnEnds();
  it.loopx("todo add More");
  await it.turnEnds();
  assert.deepEqual([it.prompts.length, it.timers.size, it.toasts.at(-1)], [1, 0, "The goal is finished."]);
});

test("it yields to the user", async (t) => {
  const it = await session(t);
  await it.activate("a");
  const checking = it.send("session.idle");
  await it.hooks["chat.message"]({ sessionID: "s" });
  await checking;
  await it.send("session.error", { error: { name: "MessageAbortedError" } });
  await it.turnEnds();
  assert.deepEqual([it.prompts.length, it.timers.size], [0, 0]);
  await it.hooks["chat.message"]({ sessionID: "s" });
  await it.turnEnds();
  assert.equal(it.prompts.length, 1);
});

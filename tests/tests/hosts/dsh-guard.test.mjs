// The guard as a turn wrote it, with a stand-in for the harness. dsh.rs sets it up.

import assert from "node:assert/strict";
import { test } from "node:test";

const closed = `${process.cwd()}/.loopx`;
const { apply } = await import(`${closed}/dsh-guard.mjs`);

function harness(confine) {
  const listeners = {};
  const fs = {
    resolve: async (displayPath) => ({ displayPath }),
    contains: (parent, child) => child.displayPath.startsWith(`${parent.displayPath}/`),
  };
  const ctx = { fs, sandbox: { confine }, on: (event, listener) => (listeners[event] = listener) };
  apply(ctx);
  return { listeners, sandbox: ctx.sandbox };
}

test("the file tools may change anything else", async () => {
  const { listeners } = harness(() => {});
  for (const event of ["fs/write-intent", "fs/edit-intent"]) {
    const ask = (displayPath) => listeners[event]({ displayPath }, undefined, () => "allowed");
    await assert.rejects(ask(`${closed}/registry.json`), /LoopX's own/);
    assert.equal(await ask(`${process.cwd()}/index.html`), "allowed");
  }
});

test("bubblewrap mounts it read-only, after the workspace", async () => {
  const command = ["bwrap", "--bind", "w", "w", "--", "rm", "--", "x"];
  const guarded = ["bwrap", "--bind", "w", "w", "--ro-bind", closed, closed, "--", "rm", "--", "x"];
  const [atOnce, promised] = [harness((argv) => ({ argv })), harness(async (argv) => ({ argv }))];
  assert.deepEqual(atOnce.sandbox.confine(command).argv, guarded);
  assert.deepEqual((await promised.sandbox.confine(command)).argv, guarded);
  assert.deepEqual(atOnce.sandbox.confine(["landlock-run", "--", "ls"]).argv, ["landlock-run", "--", "ls"]);
});

// Written by LoopX before each start of dsh. It closes the folder that it is in, as dsh's sandbox has no rule for that.

import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

/** @import { Context } from "@deepseek-ai/cordis" */
/** @import { FsTarget } from "@deepseek-ai/dsh-fs" */
/** @import { ConfinedArgv } from "@deepseek-ai/dsh-sandbox" */

const closed = dirname(fileURLToPath(import.meta.url));

export const name = "loopx-guard";
export const inject = ["fs", "sandbox"];

/** @type {(confined: ConfinedArgv) => ConfinedArgv} */
function readOnly(confined) {
  const { argv } = confined;
  // Landlock cannot take back a part of what it grants.
  if (argv[0] !== "bwrap") return confined;
  const end = argv.indexOf("--");
  return { ...confined, argv: [...argv.slice(0, end), "--ro-bind", closed, closed, ...argv.slice(end)] };
}

/** @param {Context} ctx */
export function apply(ctx) {
  /** @type {<T>(target: FsTarget, actor: unknown, next: () => T | Promise<T>) => Promise<T>} */
  const guard = async (target, _actor, next) => {
    if (ctx.fs.contains(await ctx.fs.resolve(closed), target)) {
      throw new Error(`${target.displayPath} is LoopX's own; ask for the change in your result`);
    }
    return next();
  };
  // The harness's own listeners call no others.
  ctx.on("fs/write-intent", guard, { prepend: true });
  ctx.on("fs/edit-intent", guard, { prepend: true });

  const confine = ctx.sandbox.confine.bind(ctx.sandbox);
  ctx.sandbox.confine = (...args) => {
    const confined = confine(...args);
    // dsh 0.2 answers with a promise, and 0.1 without.
    return confined instanceof Promise ? /** @type {never} */ (confined.then(readOnly)) : readOnly(confined);
  };
}

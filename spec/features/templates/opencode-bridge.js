// {ownership}
//
// Keeps an OpenCode session working on a LoopX goal. `loopx quota should-run` makes every decision.

import { execFile } from "node:child_process";

/**
 * @typedef {object} Reply The fields read here, of either command.
 * @property {boolean} ok
 * @property {string} [error]
 * @property {string} task_body
 * @property {number} recheck_seconds
 * @property {boolean} should_run
 * @property {boolean} action_required
 * @property {string} effective_action
 * @property {string} recommended_action
 */

/**
 * @typedef {object} Goal
 * @property {string} project
 * @property {string[]} flags
 * @property {string} body
 * @property {number} recheckMs
 * @property {boolean} idle
 * @property {boolean} interrupted By the user or by an error. The user's next message lifts it.
 * @property {string} [seen] The last decision.
 * @property {symbol} [asking] The one check whose answer still counts.
 * @property {NodeJS.Timeout} [timer]
 */

/**
 * @param {string} cwd
 * @param {string[]} words
 * @returns {Promise<Reply>}
 */
function loopx(cwd, words) {
  return new Promise((resolve, reject) => {
    execFile("loopx", ["--format", "json", ...words], { cwd, timeout: 30_000 }, (failure, stdout, stderr) => {
      try {
        /** @type {Reply} */
        const reply = JSON.parse(stdout);
        if (reply.ok) resolve(reply);
        else reject(new Error(reply.error));
      } catch {
        reject(new Error(stderr || `loopx did not answer in ${cwd}: ${failure?.message}`));
      }
    });
  });
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const LoopxGoal = async ({ client }) => {
  /** @type {Map<string, Goal>} */
  const goals = new Map();

  /** @type {(message: string) => void} */
  const tell = (message) => {
    // A server without a terminal has nowhere to show it.
    client.tui.showToast({ body: { title: "LoopX", message, variant: "info" } }).catch(() => {});
  };

  /** @type {(goal: Goal | undefined) => void} */
  const standDown = (goal) => {
    if (!goal) return;
    clearTimeout(goal.timer);
    goal.asking = undefined;
    goal.idle = false;
  };

  /** @type {(id: string, goal: Goal, waited: boolean) => Promise<void>} */
  const check = async (id, goal, waited) => {
    const asking = (goal.asking = Symbol());
    try {
      const decision = await loopx(goal.project, ["quota", "should-run", "--runtime-profile=generic_cli", ...goal.flags]);
      if (goal.asking !== asking) return;
      const isNew = goal.seen !== JSON.stringify(decision);
      goal.seen = JSON.stringify(decision);
      if (decision.effective_action === "terminal_no_followup") {
        goals.delete(id);
        return tell("The goal is finished.");
      }
      // A turn that changed nothing is not repeated at once.
      if (decision.should_run && (isNew || waited)) {
        const parts = [{ type: /** @type {const} */ ("text"), text: goal.body }];
        await client.session.promptAsync({ path: { id }, body: { parts }, throwOnError: true });
      } else if (isNew && decision.action_required) {
        tell(decision.recommended_action);
      }
    } catch (error) {
      if (goal.seen !== String(error)) tell(String(error));
      goal.seen = String(error);
    }
    if (goal.asking === asking) goal.timer = setTimeout(() => void check(id, goal, true), goal.recheckMs).unref();
  };

  return {
    tool: {
      loopx_goal_activate: {
        description: "Continue this session on a LoopX goal whenever it is idle and LoopX allows a turn.",
        // OpenCode reads plain JSON Schema here too, which saves downloading zod.
        args: /** @type {never} */ ({
          project: { type: "string", description: "The project's folder" },
          goal_id: { type: "string" },
          agent_id: { type: "string", description: "A registered agent" },
          capabilities: { type: "array", items: { type: "string" }, description: "Those seen to work; may be empty" },
        }),
        async execute(args, context) {
          const flags = [`--goal-id=${String(args.goal_id)}`, `--agent-id=${String(args.agent_id)}`];
          for (const name of Array.isArray(args.capabilities) ? args.capabilities : []) {
            flags.push(`--available-capability=${name}`);
          }
          const project = typeof args.project === "string" ? args.project : context.directory;
          const prompt = await loopx(project, ["heartbeat-prompt", "--agent-type=opencode", ...flags]);
          const [body, recheckMs] = [prompt.task_body, prompt.recheck_seconds * 1000];
          const before = goals.get(context.sessionID);
          standDown(before);
          // A model that only activates again has changed nothing.
          const seen = before?.seen;
          goals.set(context.sessionID, { project, flags, body, recheckMs, seen, idle: false, interrupted: false });
          return "Activated. This session continues whenever it is idle and LoopX allows a turn.";
        },
      },
    },

    async "chat.message"({ sessionID }) {
      const goal = goals.get(sessionID);
      standDown(goal);
      if (goal) goal.interrupted = false;
    },

    async event({ event }) {
      if (event.type === "session.idle") {
        const goal = goals.get(event.properties.sessionID);
        if (!goal || goal.idle || goal.interrupted) return;
        goal.idle = true;
        await check(event.properties.sessionID, goal, false);
      } else if (event.type === "session.status" && event.properties.status.type !== "idle") {
        standDown(goals.get(event.properties.sessionID));
      } else if (event.type === "session.error") {
        const goal = goals.get(event.properties.sessionID ?? "");
        standDown(goal);
        if (!goal || goal.interrupted) return;
        goal.interrupted = true;
        tell("Waiting for your next message before going on.");
      } else if (event.type === "session.deleted") {
        standDown(goals.get(event.properties.info.id));
        goals.delete(event.properties.info.id);
      }
    },

    async dispose() {
      goals.forEach(standDown);
    },
  };
};

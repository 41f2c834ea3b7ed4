// Seats that stream the first half of a reply and then wait for the test, so that it can act in mid-turn.
import { join } from "node:path";
import { fakeClis } from "../../support/fake-cli.ts";
import { scratchRepo, writeFiles } from "../../support/scratch.ts";
import { openTerminal } from "./tmux.ts";

const SCRIPT = `async ({ agent, index, env, open, emit, sleep }) => {
  const { existsSync, readFileSync } = await import("node:fs");
  const gate = (name) => env.HOME + "/" + name;
  const opening = existsSync(gate("opening")) ? readFileSync(gate("opening"), "utf8") : "";
  await open();
  const stream = (event) => agent === "claude" && emit({ type: "stream_event", event });
  const say = (text) => stream({ type: "content_block_delta", delta: { type: "text_delta", text } });
  const start = opening + "Thinking aloud " + index + " and ";
  await stream({ type: "message_start" });
  await say(start);
  while (!existsSync(gate("all")) && !existsSync(gate(agent + index))) await sleep(20);
  const next = agent === "claude" ? "@codex" : "@claude";
  const footer = existsSync(gate("all")) ? { status: "converged" } : { status: "continuing", next };
  const end = "Reply " + index + " of " + agent + ".\\n\\n" + JSON.stringify(footer);
  if (agent !== "claude") return end;
  await say(end);
  await emit({ type: "assistant", uuid: "u" + index, message: { content: [{ type: "text", text: start + end }] } });
  return {};
}`;

export async function gatedCouncil(options = {}) {
  const repo = scratchRepo();
  const fakes = fakeClis(SCRIPT, { env: repo.env });
  const terminal = await openTerminal({ dir: repo.dir, ...options, env: { ...fakes.env, ...options.env } });
  const log = () => repo.git("log", "--reverse", "--format=%H", "--branches=plan/*", "^main").split("\n");
  return {
    ...repo,
    ...terminal,
    calls: fakes.calls,
    /** Lets turns such as `claude0` finish. After `all`, every turn finishes at once and agrees. */
    release: (...turns) => writeFiles(repo.env.HOME, Object.fromEntries(turns.map((turn) => [turn, ""]))),
    /** What Claude streams before it waits. */
    openWith: (text) => writeFiles(repo.env.HOME, { opening: text }),
    /** The committed entries, as `{ by, kind, body }`. */
    entries: () =>
      log().flatMap((commit) => {
        const path = repo.git("show", "--format=", "--name-only", commit).match(/^.*\/turns\/.*$/m)?.[0];
        const [, head, body] = /^---\n([\s\S]*?)\n---\n([\s\S]*)$/.exec(`${repo.git("show", `${commit}:${path}`)}\n`);
        const [by, kind] = ["by", "kind"].map((key) => new RegExp(`^${key}: (.*)`, "m").exec(head)[1]);
        return kind === "session" ? [] : [{ by, kind, body: body.trim() }];
      }),
    home: (file) => join(repo.env.HOME, file),
  };
}

export const count = (text, part) => text.split(part).length - 1;

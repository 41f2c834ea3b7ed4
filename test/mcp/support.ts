import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { onTestFinished } from "vitest";
import { council } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { chatFile } from "./chats.ts";

/** Speaks to `bf mcp` in this process, as a client of this name would. `bf` is that of `council()`. */
export async function connect(bf, name = "claude-code", roots = undefined) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const done = bf("mcp", { stdin, stdout });
  const close = () => {
    stdin.end();
    return done;
  };
  onTestFinished(close);
  const waiting = new Map();
  const progress = [];
  createInterface({ input: stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    if (message.method === "notifications/progress") progress.push(message.params.message);
    else if (message.method === "roots/list") send({ id: message.id, result: { roots } });
    else waiting.get(message.id)(message.result ?? message);
  });
  const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++id, resolve);
      send({ id, method, params });
    });
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: roots ? { roots: {} } : {},
    clientInfo: { name, version: "1" },
  };
  const { instructions } = await request("initialize", hello);
  send({ method: "notifications/initialized" });

  /** The tool's document, or its error's text as `error`. */
  async function call(tool, input = {}, meta = {}) {
    const _meta = { progressToken: id + 1, ...meta };
    const { content, isError } = await request("tools/call", { name: tool, arguments: input, _meta });
    return isError ? { error: content[0].text } : JSON.parse(content[0].text);
  }
  const cancelLast = () => send({ method: "notifications/cancelled", params: { requestId: id } });
  return { instructions, request, call, cancelLast, progress, close };
}

/** A council whose user has this config, with each CLI's way of proposing a plan. */
export function planMode(script, { config = "plan_review: true\n", ...options } = {}) {
  const place = council(script, options);
  writeFiles(place.env.HOME, { ".config/botference/config.yml": config });
  async function hook(payload, host = {}) {
    const input = JSON.stringify({ session_id: "chat", cwd: place.dir, ...payload });
    const { stdout } = await place.ok("hook", "plan", { input, cwd: place.top, ...host });
    return stdout && JSON.parse(stdout);
  }
  const planFilePath = join(place.top, "plan.md");
  const planFile = () => readFileSync(planFilePath, "utf8");
  const transcript_path = join(place.top, "chat");
  /** `chat` has the records of the chat so far. */
  function claude(plan, host, { chat = [], ...payload } = {}) {
    writeFiles(place.top, { "plan.md": plan, chat: chatFile(chat) });
    return hook({ ...payload, transcript_path, tool_name: "ExitPlanMode", tool_input: { plan, planFilePath } }, host);
  }
  /** `turns` has each turn's plans. The hook runs at the end of the last. */
  function codex(...turns) {
    const events = turns.flatMap((plans, turn) => [
      { type: "task_started", turn_id: `t${turn}` },
      ...plans.map((text) => ({ type: "item_completed", turn_id: `t${turn}`, item: { type: "Plan", text } })),
    ]);
    writeFiles(place.top, {
      chat: events.map((payload) => `${JSON.stringify({ type: "event_msg", payload })}\n`).join(""),
    });
    return hook({ turn_id: `t${turns.length - 1}`, transcript_path });
  }
  return { ...place, claude, codex, planFile };
}

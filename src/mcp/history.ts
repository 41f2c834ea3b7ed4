// The MCP server that gives a Claude seat git history. The seat's CLI starts it, and waits for it, on every turn.
// Loading the SDK would add a third of a second to each, so the protocol's four requests are answered here. For the same
// reason it is a program of its own, which the launcher bundles apart from the rest.
import { createInterface } from "node:readline";
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { type HISTORY_TOOLS, UNREADABLE_VARIABLE } from "../agents/variables.ts";
import { messageOf } from "../base/errors.ts";
import type { LookBack } from "../git/look-back.ts";

const text = (about: string) => v.pipe(v.string(), v.maxLength(1000), v.description(about));
const number = (about: string) => v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.description(about)));
const revision = text("A commit, branch or tag");
const path = text("From the repository's root");

function reading<Entries extends v.ObjectEntries>(
  description: string,
  entries: Entries,
  read: (past: LookBack, input: v.InferOutput<v.ObjectSchema<Entries, undefined>>) => Promise<string>,
) {
  const schema = v.object(entries);
  return {
    listed: { description, inputSchema: toJsonSchema(schema), annotations: { readOnlyHint: true } },
    read: (past: LookBack, input: unknown) => read(past, v.parse(schema, input ?? {})),
  };
}

const TOOLS = {
  git_log: reading(
    "List commits, newest first.",
    {
      revision: v.optional(text("Where to start, or a range such as v1..main. By default HEAD")),
      path: v.optional(path),
      message: v.optional(text("Only commits whose message has this text")),
      code: v.optional(text("Only commits that add or remove this text")),
      limit: number("By default 30"),
    },
    (past, input) => past.log(input),
  ),
  git_show: reading(
    "Show a commit with its changes or, with a path, that file as the commit has it.",
    { revision, path: v.optional(path) },
    (past, input) => past.show(input),
  ),
  git_diff: reading(
    "Compare two commits. `from` is HEAD by default, and `to` the working tree.",
    { from: v.optional(revision), to: v.optional(revision), path: v.optional(path) },
    (past, input) => past.diff(input),
  ),
  git_blame: reading(
    "Show which commit last changed each line of a file.",
    { path, revision: v.optional(revision), from: number("The first line"), to: number("The last line") },
    (past, input) => past.blame(input),
  ),
} satisfies Record<(typeof HISTORY_TOOLS)[number], unknown>;

interface ToolCall {
  name: keyof typeof TOOLS;
  arguments?: unknown;
}

/** A failure is a result too, so that the model reads why and can try again. */
async function callTool(call: ToolCall) {
  try {
    const [{ LookBack }, { Repo }] = await Promise.all([import("../git/look-back.ts"), import("../git/repo.ts")]);
    const denied: string[] = JSON.parse(process.env[UNREADABLE_VARIABLE] ?? "[]");
    const repo = await Repo.open(process.cwd(), process.env);
    const answer = await TOOLS[call.name].read(new LookBack(repo, denied), call.arguments);
    return { content: [{ type: "text", text: answer }] };
  } catch (error) {
    return { content: [{ type: "text", text: messageOf(error) }], isError: true };
  }
}

export async function start({ version }: { version: string }): Promise<void> {
  const methods: Record<string, (call: ToolCall) => object> = {
    initialize: () => ({
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "bf", version },
    }),
    ping: () => ({}),
    "tools/list": () => ({ tools: Object.entries(TOOLS).map(([name, { listed }]) => ({ name, ...listed })) }),
    "tools/call": callTool,
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    // A message with no id is a notification, which gets no answer.
    if (id === undefined) continue;
    const result = await methods[method]?.(params);
    const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n`);
  }
}

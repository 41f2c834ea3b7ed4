// The MCP server that gives a Claude or Codex seat git history. Each seat's CLI starts it, and waits for it, on every turn.
// So it answers the protocol's four requests itself: the SDK that `bf mcp` uses takes 0.33 s to its first answer, against
// 0.18 s (medians of 7). Serving them from bf's own process would need a port that the machine's other users could reach.
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { HISTORY_TOOLS } from "../agents/agent.ts";
import { type Json, object, parseJson, string } from "../agents/json.ts";
import { messageOf } from "../base/errors.ts";
import type { LookBack } from "../git/look-back.ts";
import type { Repo } from "../git/repo.ts";

/** In characters. No argument of a tool is longer than 1,000. */
const MAX_REQUEST = 1_000_000;

const text = (about: string) => v.pipe(v.string(), v.maxLength(1000), v.description(about));
const number = (about: string) => v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.description(about)));
const revision = text("A commit, branch or tag");
const path = text("From the repository's root");

function historyTool<Entries extends v.ObjectEntries>(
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
  git_log: historyTool(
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
  git_show: historyTool(
    "Show a commit with its changes or, with a path, that file as the commit has it.",
    { revision, path: v.optional(path) },
    (past, input) => past.show(input),
  ),
  git_diff: historyTool(
    "Compare two commits. `from` is HEAD by default, and `to` the working tree.",
    { from: v.optional(revision), to: v.optional(revision), path: v.optional(path) },
    (past, input) => past.diff(input),
  ),
  git_blame: historyTool(
    "Show which commit last changed each line of a file.",
    { path, revision: v.optional(revision), from: number("The first line"), to: number("The last line") },
    (past, input) => past.blame(input),
  ),
} satisfies Record<(typeof HISTORY_TOOLS)[number], unknown>;

/** The arguments after `HISTORY_FLAG` are the checkout's root and its git folder. */
async function openHistory([root = ".", gitDir]: string[]): Promise<{ repo: Repo; past: LookBack }> {
  // Loaded here because every turn waits for this server to start, and few call a tool.
  const [{ Repo }, { LookBack }, { readableFiles }] = await Promise.all([
    import("../git/repo.ts"),
    import("../git/look-back.ts"),
    import("../agents/registry.ts"),
  ]);
  const { env } = process;
  const repo = await Repo.open(root, gitDir ? { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: root } : env);
  return { repo, past: new LookBack(repo, () => readableFiles({ cwd: repo.root, gitDir: repo.gitDir }, env)) };
}

let opened: Awaited<ReturnType<typeof openHistory>> | undefined;

/** A failure is a result too, so that the model reads why and can try again. */
async function callTool({ name, arguments: input }: Json) {
  try {
    if (!Object.hasOwn(TOOLS, string(name))) throw new Error(`There is no tool ${JSON.stringify(name)}.`);
    opened ??= await openHistory(process.argv.slice(3));
    return { content: [{ type: "text", text: await TOOLS[name as keyof typeof TOOLS].read(opened.past, input) }] };
  } catch (error) {
    return { content: [{ type: "text", text: messageOf(error) }], isError: true };
  }
}

/** Serves until its input ends. */
export async function start({ version }: { version: string }): Promise<void> {
  const methods = new Map<unknown, (params: Json) => object>([
    [
      "initialize",
      () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "bf", version } }),
    ],
    ["ping", () => ({})],
    ["tools/list", () => ({ tools: Object.entries(TOOLS).map(([name, { listed }]) => ({ name, ...listed })) })],
    ["tools/call", callTool],
  ]);
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = (unfinished + chunk).split("\n");
    // The start of an endless line is enough to find that it is not JSON.
    unfinished = lines.pop()?.slice(0, MAX_REQUEST) ?? "";
    for (const { id, method, params } of lines.map((line) => object(parseJson(line)))) {
      // A notification has no id and gets no answer. Nor does a blank line, or one that is not JSON.
      if (id === undefined) continue;
      const result = await methods.get(method)?.(object(params));
      const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
      process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n`);
    }
  }
  opened?.repo.close();
}

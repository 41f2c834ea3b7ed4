// The MCP server that gives a Claude seat git history. The seat's CLI starts it for each turn; people never do.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { type HISTORY_TOOLS, UNREADABLE_VARIABLE } from "../agents/variables.ts";
import { type OpenOptions, open } from "../index.ts";
import type { LookBack } from "../store/look-back.ts";

const text = (about: string) => v.pipe(v.string(), v.maxLength(1000), v.description(about));
const number = (about: string) => v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.description(about)));
const revision = text("A commit, branch or tag");
const path = text("From the repository's root");

export async function serveHistory(options: OpenOptions, version: string): Promise<void> {
  const denied: string[] = JSON.parse(options.env[UNREADABLE_VARIABLE] ?? "[]");
  const server = new McpServer({ name: "bf", version });

  function tool<Entries extends v.ObjectEntries>(
    name: (typeof HISTORY_TOOLS)[number],
    description: string,
    entries: Entries,
    read: (past: LookBack, input: v.InferOutput<v.ObjectSchema<Entries, undefined>>) => Promise<string>,
  ): void {
    const inputSchema = toStandardJsonSchema(v.object(entries));
    server.registerTool(name, { description, inputSchema, annotations: { readOnlyHint: true } }, async (input) => {
      const answer = await open(options).lookBack(denied, (past) => read(past, input));
      return { content: [{ type: "text" as const, text: answer }] };
    });
  }

  tool(
    "git_log",
    "List commits, newest first.",
    {
      revision: v.optional(text("Where to start, or a range such as v1..main. By default HEAD")),
      path: v.optional(path),
      message: v.optional(text("Only commits whose message has this text")),
      code: v.optional(text("Only commits that add or remove this text")),
      limit: number("By default 30"),
    },
    (past, input) => past.log(input),
  );
  tool(
    "git_show",
    "Show a commit with its changes or, with a path, that file as the commit has it.",
    { revision, path: v.optional(path) },
    (past, input) => past.show(input),
  );
  tool(
    "git_diff",
    "Compare two commits. `from` is HEAD by default, and `to` the working tree.",
    { from: v.optional(revision), to: v.optional(revision), path: v.optional(path) },
    (past, input) => past.diff(input),
  );
  tool(
    "git_blame",
    "Show which commit last changed each line of a file.",
    { path, revision: v.optional(revision), from: number("The first line"), to: number("The last line") },
    (past, input) => past.blame(input),
  );
  await server.connect(new StdioServerTransport());
}

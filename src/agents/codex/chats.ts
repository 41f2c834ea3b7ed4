import { join } from "node:path";
import { realPath } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import type { NativeChat } from "../agent.ts";
import { first, newestChats, records, UUID } from "../chat-files.ts";
import { configFolder } from "../environment.ts";
import { type Json, object, string, textsOf } from "../json.ts";
import { namesIn } from "../paths.ts";

/** Codex writes this in the first record of every chat that bf starts or forks. */
export const THREAD_SOURCE = "botference";
/** Instructions and any images come before the first message. */
const HEAD_BYTES = 16_000_000;
const INDEX_BYTES = 8_000_000;

export function codexHome(env: NodeJS.ProcessEnv): string {
  return configFolder(env, "CODEX_HOME", ".codex");
}

/** Walks `sessions/<year>/<month>/<day>`, latest first. */
function* chatFiles(folder: string, depth = 3): Generator<string> {
  for (const name of namesIn(folder).sort().reverse()) {
    if (name.endsWith(".jsonl")) yield join(folder, name);
    else if (depth > 0) yield* chatFiles(join(folder, name), depth - 1);
  }
}

export function codexChatFile(env: NodeJS.ProcessEnv, id: string | undefined): string | undefined {
  if (!id) return undefined;
  for (const path of chatFiles(join(codexHome(env), "sessions"))) if (path.endsWith(`-${id}.jsonl`)) return path;
  return undefined;
}

/** Other records with the user's role hold context that Codex put in. */
function typedText(record: Json): string | undefined {
  const payload = object(record.payload);
  const item = object(payload.item);
  if (payload.type === "user_message") return string(payload.message);
  return item.type === "UserMessage" ? textsOf(item.content)[0] : undefined;
}

export function listCodexChats(env: NodeJS.ProcessEnv, cwd: string, limit: number): NativeChat[] {
  const home = codexHome(env);
  const folder = realPath(cwd);
  const names = new Map<unknown, string>();
  for (const { id, thread_name } of records(join(home, "session_index.jsonl"), "end", INDEX_BYTES)) {
    if (!names.has(id)) names.set(id, string(thread_name));
  }

  return newestChats(chatFiles(join(home, "sessions")), limit, (path) => {
    const [opening] = records(path, "start", HEAD_BYTES);
    const meta = object(opening?.payload);
    const id = string(meta.id);
    // A sub-agent's source is an object that names its parent.
    if (!UUID.test(id) || meta.thread_source === THREAD_SOURCE || object(meta.source).subagent) return undefined;
    if (!string(meta.cwd) || realPath(string(meta.cwd)) !== folder) return undefined;
    const title = names.get(id) || first(records(path, "start", HEAD_BYTES), typedText);
    return title ? { id, title: oneLine(title, 80) } : undefined;
  });
}

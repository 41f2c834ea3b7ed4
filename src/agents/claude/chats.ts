import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { realPath } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import type { NativeChat } from "../agent.ts";
import { first, newestChats, records, UUID } from "../chat-files.ts";
import { type Json, object, string, textsOf } from "../json.ts";
import { namesIn } from "../paths.ts";
import { claudeHome } from "./settings.ts";

/** Ends the id of every chat that bf starts, so that `bf adopt` can leave those out. A fork's text looks like the user's. */
const OWN_ID_ENDING = "b07fe4ce";
const LONGEST_FOLDER_NAME = 200;
/** The first message may carry images. Titles are written again after each turn, so the last is near the end. */
const HEAD_BYTES = 16_000_000;
const TAIL_BYTES = 256_000;

export function newChatId(): string {
  return randomUUID().slice(0, -OWN_ID_ENDING.length) + OWN_ID_ENDING;
}

function projectsFolder(env: NodeJS.ProcessEnv): string {
  return join(claudeHome(env), "projects");
}

/** Where the chats of `cwd` may be. `/a/b` and `/a-b` both become `-a-b`, and a long name is cut and given a hash. */
function foldersFor(env: NodeJS.ProcessEnv, cwd: string): string[] {
  const projects = projectsFolder(env);
  const name = realPath(cwd)
    .normalize()
    .replace(/[^A-Za-z0-9]/g, "-");
  if (name.length <= LONGEST_FOLDER_NAME) return [join(projects, name)];
  return namesIn(projects)
    .filter((each) => each.startsWith(name.slice(0, LONGEST_FOLDER_NAME)))
    .map((each) => join(projects, each));
}

/** A chat stays under the folder where it began, wherever it is resumed. */
export function claudeChatFile(env: NodeJS.ProcessEnv, cwd: string, id: string | undefined): string | undefined {
  if (!id) return undefined;
  const projects = projectsFolder(env);
  const folders = [...foldersFor(env, cwd), ...namesIn(projects).map((name) => join(projects, name))];
  return folders.map((folder) => join(folder, `${id}.jsonl`)).find(existsSync);
}

/** What the user typed, as opposed to tool results and the wrappers around a slash or shell command. */
function typedText(record: Json): string | undefined {
  if (record.type !== "user" || record.isMeta || record.isSidechain) return undefined;
  const wrapper = /^<(command-|local-command-|bash-|system-reminder|ide_)/;
  return textsOf(object(record.message).content).find((text) => text.trim() && !wrapper.test(text));
}

function readChat(path: string, folder: string) {
  const startedIn = first(records(path, "start", HEAD_BYTES), (record) => string(record.cwd));
  if (!startedIn || realPath(startedIn).normalize() !== folder) return undefined;
  const opening = first(records(path, "start", HEAD_BYTES), typedText);
  if (!opening) return undefined;
  const tail = [...records(path, "end", TAIL_BYTES)];
  const name = first(tail, (record) => string(record.customTitle)) ?? first(tail, (record) => string(record.aiTitle));
  return { id: basename(path, ".jsonl"), title: oneLine(name ?? opening, 80) };
}

export function listClaudeChats(env: NodeJS.ProcessEnv, cwd: string, limit: number): NativeChat[] {
  const isUsers = (id: string) => UUID.test(id) && !id.endsWith(OWN_ID_ENDING);
  const paths = foldersFor(env, cwd).flatMap((folder) =>
    namesIn(folder)
      .filter((name) => name.endsWith(".jsonl") && isUsers(basename(name, ".jsonl")))
      .map((name) => join(folder, name)),
  );
  const folder = realPath(cwd).normalize();
  return newestChats(paths, limit, (path) => readChat(path, folder));
}

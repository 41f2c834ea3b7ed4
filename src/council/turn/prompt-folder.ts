// The part of a new chat's first prompt that names the session's package. A seat's CLI starts at the repository's root,
// and so does not load that package's own instructions.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { readableFiles } from "../../agents/registry.ts";
import { attempt } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { fenced, part } from "../../base/text.ts";
import type { Context } from "../../session/context.ts";
import { folderPath } from "../../session/folder.ts";
import type { Session } from "../../transcript/session.ts";
import { projectOf } from "./access.ts";

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];

export async function folderPart(context: Context, session: Session): Promise<string> {
  const { folder } = session;
  if (!folder || !attempt(() => folderPath(context.repo.root, session))) return "";
  return part(
    "The package",
    `This session is about the package in ${JSON.stringify(folder)}. The plan's commands run in that folder, and a cited path is looked up there before the repository's root.`,
    ...(await instructionsFor(context, folder)),
  );
}

/** For `apps/web`, the instruction files of `apps` and then of `apps/web`, apart from any that a seat may not read. */
async function instructionsFor(context: Context, folder: string): Promise<string[]> {
  const { root } = context.repo;
  const names = folder.split("/");
  const paths = names
    .flatMap((_, depth) => INSTRUCTION_FILES.map((file) => [...names.slice(0, depth + 1), file].join("/")))
    .filter((path) => existsSync(join(root, path)));
  if (paths.length === 0) return [];
  const readable = await readableFiles(projectOf(context), context.env).catch(() => undefined);
  const sent = new Set<string>();
  return paths.flatMap((path) => {
    if (!readable?.canRead(join(root, path))) return [];
    const text = attempt(() => readText(join(root, path), { name: path, limit: LIMITS.config }));
    if (text === undefined) return `Read ${JSON.stringify(path)}, which has its instructions.`;
    // `CLAUDE.md` is often a link to `AGENTS.md`.
    if (sent.has(text)) return [];
    sent.add(text);
    return `The repository's instructions in ${JSON.stringify(path)}:\n${fenced(text)}`;
  });
}

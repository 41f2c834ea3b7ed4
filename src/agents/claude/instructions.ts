// Leaving out a repository's Claude settings leaves out its instructions too. This brings back those that are readable.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { attempt } from "../../base/errors.ts";
import { strings } from "../json.ts";
import type { Launch } from "../process.ts";
import type { SeatView } from "../view.ts";
import { claudeSettings } from "./settings.ts";

const MAX_NAMED = 100;
const INSTRUCTIONS = /\/(CLAUDE(\.local)?\.md|\.claude\/rules\/.+\.md)$/s;
/** A rule file with `paths:` in its front matter, which Claude Code loads only when it reads such a path. */
const SCOPED_RULE = /^\uFEFF?---\s*$(?:(?!^---).)*^paths\s*:/ms;

/** With these, Claude Code itself loads the root's `CLAUDE.md` and the rules that hold for every path. */
export function instructionArgs({ root }: SeatView): string[] {
  const has = (name: string) => existsSync(join(root, name));
  const borrows = !has("CLAUDE.md") && !has(".claude/CLAUDE.md") && has("AGENTS.md");
  return [`--add-dir=${root}`, ...(borrows ? [`--append-system-prompt-file=${join(root, "AGENTS.md")}`] : [])];
}

/** The project's instruction files, by their paths from its root. `claudeMdExcludes` is matched against the user's own paths. */
function instructionFiles(launch: Launch, { readable }: SeatView): { kept: string[]; excluded: string[] } {
  const { user, repository } = claudeSettings(launch);
  const excludes = [user, ...repository.map(({ values }) => values)].flatMap((each) => strings(each.claudeMdExcludes));
  const matches = picomatch(excludes.filter(Boolean), { dot: true });
  const { top, files, links } = readable.trees[0];
  const all = [...files, ...links]
    .filter((path) => INSTRUCTIONS.test(path.slice(top.length)) && readable.canRead(path))
    .map((path) => path.slice(top.length + 1));
  const isExcluded = (file: string) => matches(`${top}/${file}`);
  return { kept: all.filter((file) => !isExcluded(file)), excluded: all.filter(isExcluded) };
}

/** A pattern such as `/work/app/CLAUDE.md` misses the copy. These name the same files there, with `?` for odd characters. */
export function excludesInCopy(launch: Launch, view: SeatView): string[] {
  return instructionFiles(launch, view).excluded.map((file) => `${view.root}/${file}`.replace(/[*[\]{}()|\\]/g, "?"));
}

/**
 * Says where the files are, since an adopted chat remembers the user's own paths. And names the other instruction files
 * that Claude Code would have loaded by itself. They are not sent, so a rule for one folder costs nothing until then.
 */
export function instructionNote(launch: Launch, view: SeatView): string {
  const { root, readable, copies } = view;
  const { top } = readable.trees[0];
  const depth = (file: string) => file.split("/").length;
  const { kept } = instructionFiles(launch, view);
  const found = kept.sort().sort((a, b) => depth(a) - depth(b));
  const isRootRule = (file: string) => file.startsWith(".claude/rules/");
  const isScoped = (file: string) =>
    attempt(() => SCOPED_RULE.test(readFileSync(join(top, file), "utf8").slice(0, 10_000)));
  const isNested = (file: string) => depth(file) > 1 && file !== ".claude/CLAUDE.md" && !isRootRule(file);

  const lines = [
    ...listed(
      "Read these before you answer, unless you already have:",
      found.filter((file) => file === "CLAUDE.local.md"),
    ),
    ...listed("Each of these holds for the paths in its front matter:", found.filter(isRootRule).filter(isScoped)),
    ...listed("Read each of these before you discuss files in its folder:", found.filter(isNested)),
  ];
  const where = `Read the files of ${JSON.stringify(top)} in your working folder, ${JSON.stringify(root)}, which is a copy of it. Cite paths from its root.`;
  const heading = lines.length > 0 ? ["This project has instructions that were not loaded for you."] : [];
  const linked = (copies[0]?.dependencies ?? []).map((folder) => folder.slice(top.length + 1));
  const howToSearch = listed(
    "Glob and Grep enter these dependency folders only if `path` names a folder in one:",
    linked,
  );
  return [where, ...howToSearch, ...heading, ...lines].join("\n");
}

function listed(heading: string, files: string[]): string[] {
  const more = files.length > MAX_NAMED ? [`- and ${files.length - MAX_NAMED} more`] : [];
  const named = files.slice(0, MAX_NAMED).map((file) => `- ${JSON.stringify(file)}`);
  return files.length > 0 ? [heading, ...named, ...more] : [];
}

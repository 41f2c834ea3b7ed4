// Models name files by their absolute paths, which mean nothing on another clone and give away the user's home folder.
// But in a repository at `/app`, `WORKDIR /app/src` and `GET /app/settings` name no file of the checkout. So a path is
// made relative only in prose, and only where it plainly names a file, or the repository is in the home folder.
// local-paths.ts deals with those that are left.

import { type Stats, statSync } from "node:fs";
import { dirname, join, parse, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { attempt } from "../../base/errors.ts";
import { escapeRegExp } from "../../base/text.ts";
import { fencedLines } from "../../transcript/fence.ts";

const LONGEST_PATH = 300;
/** Where a path may end. A name can hold any of these too, so the first few are each tried. */
const PATH_END = /[\s"'`)>\],;:#*!?|”’»」）。，、；：]|\.(?=\s|$)|$/g;
const ENDS_TRIED = 6;
/** An operand of a Dockerfile instruction or an HTTP method is a place in a container or on a server. */
const AFTER_INSTRUCTION =
  /\b(?:ADD|ARG|CMD|COPY|ENTRYPOINT|ENV|HEALTHCHECK|RUN|VOLUME|WORKDIR|DELETE|GET|HEAD|OPTIONS|PATCH|POST|PUT)[ \t]+(?:\S+[ \t]+){0,4}[["'`]*$/;

/** Makes each path that names a file in the repository relative to `root`, whether or not the file exists yet. */
export function shortenCitations(text: string, root: string, home?: string): string {
  const folder = root.replace(/[\\/]+$/, "");
  const spellings = [folder, folder.replaceAll("\\", "/"), pathToFileURL(root).pathname.replace(/\/$/, "")];
  if (folder === "" || !spellings.some((spelling) => text.includes(spelling))) return text;
  const anyOf = spellings.map(escapeRegExp).join("|");
  const before = String.raw`(?<=^|[\s"'\x60(<[,;|“‘—«「（。，、；：\u3040-\u9fff]|(?:^|\s)[*_]{1,3})(?:file://(?:localhost)?)?`;
  const prefix = new RegExp(String.raw`${before}(?:${anyOf})(?:[\\/]|(?=${PATH_END.source}))`, "g");
  const isInHome = home !== undefined && home !== sep && `${folder}${sep}`.startsWith(join(home, sep));
  const shorten = (line: string) =>
    line.replace(prefix, (start, at) => {
      const rest = line.slice(at + start.length, at + start.length + LONGEST_PATH);
      const path = /[\\/]$/.test(start) ? pathAtStartOf(rest, root) : "";
      if (path.split(/[\\/]/).includes("..") || !(isInHome || namesFile(root, path))) return start;
      if (isInCommand(line, at, rest.slice(path.length))) return start;
      return path === "" ? "./" : "";
    });
  const lines = text.split("\n");
  const inCode = fencedLines(lines);
  return lines.map((line, index) => (inCode[index] ? line : shorten(line))).join("\n");
}

/** In "a b.md, then", that is "a b.md" if there is such a file, and else "a". */
function pathAtStartOf(rest: string, root: string): string {
  const paths = [...rest.matchAll(PATH_END)].slice(0, ENDS_TRIED).map(({ index }) => rest.slice(0, index));
  return paths.find((path) => statIn(root, path)?.isFile()) ?? paths[0] ?? "";
}

/** Whether `path` is a file, or would be a new one. Under a root like `/app`, one with no extension may be a web route. */
function namesFile(root: string, path: string): boolean {
  const stats = statIn(root, path);
  if (stats) return stats.isFile();
  return /\.\w+$/.test(path) || (!/[\\/]$/.test(path) && dirname(root) !== parse(root).root);
}

/** The path begins at `at` in the line, and `after` follows it. */
function isInCommand(line: string, at: number, after: string): boolean {
  const before = line.slice(Math.max(0, at - LONGEST_PATH), at);
  const isLink = /\]\(<?$/.test(before);
  if (isLink || /^(?::|#L)\d/.test(after)) return false;
  // A code span with more in it than the path is a command. So is a task's check, and an indented block.
  if (/\b(?:Verify|Run)[*_]*:[*_ ]*`$/i.test(before)) return true;
  const inSpan = before.split(/`+/).length % 2 === 0;
  if (inSpan && !(before.endsWith("`") && /^[^\s`]*`/.test(after))) return true;
  return /^(?: {4}|\t)\s*[^\s\d*+-]/.test(line) || AFTER_INSTRUCTION.test(before);
}

function statIn(root: string, path: string): Stats | undefined {
  return attempt(() => statSync(join(root, path.replaceAll("%20", " "))));
}

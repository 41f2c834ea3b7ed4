// Models cite files by their absolute paths, which mean nothing on another clone. But in a repository at `/app`,
// `WORKDIR /app` and `GET /app/settings` are no citations, so a path is shortened only where it plainly is one.

import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { escapeRegExp } from "../../base/text.ts";
import { fencedLines } from "../../transcript/fence.ts";

const LONGEST_PATH = 300;
/** Where a path may end. A name can hold any of these too, so the first few are each tried. */
const PATH_END = /[\s"'`)>\],;:#*!?|”’»」）。，、；：]|\.(?=\s|$)|$/g;
const ENDS_TRIED = 6;
/** An operand of a Dockerfile instruction or an HTTP method is a place in a container or on a server. */
const AFTER_INSTRUCTION =
  /\b(?:ADD|ARG|CMD|COPY|ENTRYPOINT|ENV|HEALTHCHECK|RUN|VOLUME|WORKDIR|DELETE|GET|HEAD|OPTIONS|PATCH|POST|PUT)[ \t]+(?:\S+[ \t]+){0,4}[["'`]*$/;

/** Makes each citation of a file in the repository relative to its root. */
export function shortenCitations(text: string, root: string): string {
  const folder = root.replace(/[\\/]+$/, "");
  const spellings = [folder, folder.replaceAll("\\", "/"), pathToFileURL(root).pathname.replace(/\/$/, "")];
  if (folder === "" || !spellings.some((spelling) => text.includes(spelling))) return text;
  const anyOf = spellings.map(escapeRegExp).join("|");
  const before = String.raw`(?<=^|[\s"'\x60(<[,;|“‘—«「（。，、；：\u3040-\u9fff]|(?:^|\s)[*_]{1,3})(?:file://(?:localhost)?)?`;
  const prefix = new RegExp(String.raw`${before}(?:${anyOf})[\\/]`, "g");
  const lines = text.split("\n");
  const inCode = fencedLines(lines);
  return lines
    .map((line, index) =>
      inCode[index] ? line : line.replace(prefix, (path, at) => (isCitation(root, line, at, path.length) ? "" : path)),
    )
    .join("\n");
}

/** `at` and `length` give the root's place in the line. */
function isCitation(root: string, line: string, at: number, length: number): boolean {
  const before = line.slice(Math.max(0, at - LONGEST_PATH), at);
  const rest = line.slice(at + length, at + length + LONGEST_PATH);
  const end = [...rest.matchAll(PATH_END)].slice(0, ENDS_TRIED).find(({ index }) => isFile(root, rest.slice(0, index)));
  if (!end) return false;
  const after = rest.slice(end.index);
  const isLink = /\]\(<?$/.test(before);
  if (isLink || /^(?::|#L)\d/.test(after)) return true;
  // A code span with more in it than the path is a command, and so is an indented block.
  const inSpan = before.split(/`+/).length % 2 === 0;
  if (inSpan && !(before.endsWith("`") && after.startsWith("`"))) return false;
  return !/^(?: {4}|\t)\s*[^\s\d*+-]/.test(line) && !AFTER_INSTRUCTION.test(before);
}

function isFile(root: string, path: string): boolean {
  if (path.split(/[\\/]/).includes("..")) return false;
  try {
    return statSync(join(root, path.replaceAll("%20", " ")), { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    // Such as a name that is too long, or that goes on below a file.
    return false;
  }
}

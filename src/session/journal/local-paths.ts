// The checkout's path and the home folder's say who the user is, and mean nothing on another clone. shorten.ts makes
// citations in prose relative. This file rewrites the rest, such as a path in a code block or a command.

import { pathToFileURL } from "node:url";
import { escapeRegExp } from "../../base/text.ts";

interface LocalFolders {
  root: string;
  home?: string;
}

/**
 * Folders that name nobody, and that a container or a server is as likely to have. With the checkout at `/app`,
 * `WORKDIR /app` is not about the checkout, and has to stay.
 */
const STOCK_FOLDER =
  /^(?:\/[^/]*|\/(?:usr\/src|var\/www|opt|srv|workspaces?)\/[^/]+|\/home\/(?:node|vscode|ubuntu|ec2-user)(?:\/app)?)$/;
/** A path does not go on from a name, as in `/backup/home/ada`, unless that is `-I`, a diff's `a` or an escaped `\n`. */
const START = String.raw`(?:(?<![\w.~})-])|(?<=\s-[A-Za-z]|\s[ab]|\\[nt]))`;
const END = String.raw`(?![\p{L}\p{N}_-]|\.[\p{L}\p{N}])`;

/** Sets `bf_root` before the command can change folder. In a proof's copy, or on a teammate's clone, that is its root. */
const FIND_ROOT = "bf_root=$(git rev-parse --show-toplevel); ";
/** A piece of a shell command: a here-document, a comment, a string, or other characters. */
const SHELL_PIECE =
  /(?<!<)<<-?\s*(['"]?)(\w+)\1[\s\S]*?\n\s*\2\b|(?<!\S)#.*|'[^']*'|"(?:[^"\\]|\\[\s\S])*"|(?:\\[\s\S]|[^'"<#\\])+/g;

/** Finds `folder` in a text, however it is spelt. Undefined for a `STOCK_FOLDER`. */
function patternFor(folder = "", { asUrl = false } = {}): RegExp | undefined {
  const path = folder.replace(/[\\/]+$/, "");
  if (path === "" || STOCK_FOLDER.test(path)) return undefined;
  const spellings = [path, path.replaceAll("\\", "/"), path.replaceAll("\\", "\\\\")];
  if (asUrl) spellings.push(pathToFileURL(path).href, pathToFileURL(path).pathname);
  return new RegExp(`${START}(?:${spellings.map(escapeRegExp).join("|")})${END}`, "gu");
}

/** `text` with `.` for the checkout and `~` for the home folder. It is for words that people read, and bf never runs. */
export function withoutLocalPaths(text: string, { root, home }: LocalFolders): string {
  const [checkout, homeFolder] = [root, home].map((folder) => patternFor(folder, { asUrl: true }));
  const relative = checkout ? text.replace(checkout, ".") : text;
  return homeFolder ? relative.replace(homeFolder, "~") : relative;
}

/**
 * A shell command that does what `command` does, with variables for the two folders. `.` and `~` would not: a command
 * runs in its package's folder and may leave that, and `~` is not expanded in quotes or after `--file=`.
 */
export function portableCommand(command: string, { root, home }: LocalFolders): string {
  const fromRoot = withVariable(command, root, "bf_root");
  return (fromRoot === command ? "" : FIND_ROOT) + withVariable(fromRoot, home, "HOME");
}

function withVariable(command: string, folder: string | undefined, name: string): string {
  const pattern = patternFor(folder);
  if (!pattern) return command;
  return command.replace(SHELL_PIECE, (piece: string, quotedDelimiter?: string) => {
    if (piece.startsWith("#")) return piece;
    // No variable is expanded in a here-document that starts with `<<'EOF'`. A command with a mask is never run.
    if (quotedDelimiter) return piece.replace(pattern, "[masked: local folder]");
    if (piece.startsWith("'")) return piece.replace(pattern, () => `'"$${name}"'`).replace(/^''(?=")/, "");
    return piece.replace(pattern, () => (/^["<]/.test(piece) ? `\${${name}}` : `"$${name}"`));
  });
}

/** The `plan`'s text, with each of its `commands` made portable. */
export function withPortableCommands(plan: string, commands: string[], folders: LocalFolders): string {
  const linesOf = (command: string) => command.split(/\s*\n\s*/);
  let text = plan;
  // Longest first, since a line of one command may be the whole of another.
  for (const command of [...new Set(commands)].sort((a, b) => b.length - a.length)) {
    const portable = portableCommand(command, folders);
    if (portable === command) continue;
    // In the plan, a line may have a margin or a `$ ` prompt, and in XML `&` may be `&amp;`.
    const lines = linesOf(command).map((line) => escapeRegExp(line).replace(/[&<>"]/g, "(?:&\\w+;|$&)"));
    const whole = lines.join(String.raw`(\s*\n\s*(?:\$ )?)`);
    const asWritten = new RegExp(String.raw`(?<=(?:^|[\x60>])[ \t]*(?:\$ )?)${whole}(?=[ \t]*(?:$|\x60|</))`, "gm");
    text = text.replace(asWritten, (_, ...gaps) =>
      linesOf(portable).reduce((joined, line, at) => joined + gaps[at - 1] + line),
    );
  }
  return text;
}

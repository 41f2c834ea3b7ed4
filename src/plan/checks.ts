// Divides a task's `Verify:` and `Run:` fields into commands and prose. A command is judged by its exit code alone, so
// it is run only if the words beside it expect no more than that. In doubt the check is prose, which a seat judges.
import { closes, fencedLines, fenceOf } from "../transcript/fence.ts";
import { type Field, fieldText, isExpectation } from "./fields.ts";

/** One way to tell that a task is done. A `command` is run by a shell and must exit with 0. A seat judges `prose`. */
export interface Check {
  kind: "command" | "prose";
  text: string;
  /** For prose that is written like a command, why it is not run. One of `NOT_RUN`. */
  notRun?: string;
}

/** In characters. Nobody could read a longer one before agreeing to run it. */
const LONGEST_COMMAND = 20_000;
const NOT_RUN = {
  long: `it has more than ${LONGEST_COMMAND} characters`,
  expects: "the words beside it may expect something other than exit code 0",
  output: "it is shown with its output",
  blank: "it has a part that is left to be filled in",
  masked: "something private in it was masked",
};

/** A text that starts with a code span, in single or double backticks (`\x60`), or with `Run` and then one. */
const SPAN = /^(Run:? )?(?:`([^`\n]+)`|``((?:[^`\n]|`(?!`))+)``)([^`]*|\s*[([][^\n]*[)\]]\.?)$/i;
/** Words after a code span that are only a remark in brackets, such as `(new file)`, or nothing. */
const NOTE = /^\.?\s*(?:\((?:[^()]|\([^()]*\))*\)|\[[^[\]]*\])?\.?$/;
/** A program and an argument. Unlike `npm test`, `parse(a, b)` and `a.test.ts` can "pass" without being commands. */
const PROGRAM = /^(?:[a-z./]|"\$\w+")[\w./-]* [^=({<>]|^\w+=\$\([^()]+\); |^(?:pytest|make|tox)$/;
/** A file that is named as the check, such as `tests/test_rows.py`. A script is written `./check.py` or `bin/check.sh`. */
const SOURCE_FILE = /^\w[\w./-]*\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|md|json|ya?ml)$/;
const BULLET = /^\s*(?:[-*+•]|\d{1,9}[.)])\s+(?:\[.\]\s+)?/;
const SHELL = /^(?:sh|bash|zsh|shell|console|shell-session)$/;
/** What people write where there is no check. */
const NOTHING = /^(?:none|n\/a|[-–—?]|\.\.\.|…)?\.?$/i;

/** Ways to say that a command exits with 0, or only that its test is new: `all 5 tests pass`, `no type errors`. */
const SUCCESS =
  /\b(?:pass(?:es|ed|ing)?|succe(?:eds?|ss(?:ful(?:ly)?)?)|green|clean(?:ly)?|compiles|exits?(?: with)?(?: code| status)?:? 0|(?:no|0|zero|without)(?: \w+){0,2} (?:errors?|failures?|failed|regressions?))\b|^\W*(?:ok|(?:new|existing)(?: tests?)?(?: files?)?)\W*$/gi;
/** Words that ask for more than success, once each `SUCCESS` is a `✓`: `✓, except for a.ts`, `✓ and the page loads`. */
const RESERVATION =
  /\b(?:fail\w*|errors?|not?|non\w*|nothing|empty|except|but|or|only|if|unless|until|from|cd|prints?|outputs?|shows?|returns?|contains?|responds?)\b|n't|✓[^✓]*\band\b[^✓]*$/i;
/** A comment above a command is a caption, unless it has one of these. */
const EXPECTATION = /\b(?:expect\w*|should|must|prints?|outputs?|returns?|fails?|no|nothing|empty)\b|→|[-=]>/i;
/** A part for the reader to fill in: `<name>`, `...`, `/path/to/`. Inside quotes, `<div>` may be meant as written. */
const BLANK = /(?<!<)<[a-z][\w ./|-]*(?<! )>|(?<!\S)(?:\.{3}|…)(?!\S)/i;
const BLANK_IN_QUOTES = /(?:[/=]|Bearer )<[a-z][\w -]*>|\bpath\/to\/|\bYOUR_[A-Z]/;
/** What a shell takes as it is: an escaped character, a string, or a here-document. */
const QUOTED = /\\[\s\S]|'[^']*'|"(?:[^"\\]|\\.)*"|<<-?\s*['"]?(\w+)['"]?[\s\S]*?\n\s*\1\b/g;

/** Whether `words`, which stand beside a command, say no more than that it succeeds. */
function expectsSuccess(words: string): boolean {
  const plain = words.replace(/[*_`]/g, "");
  const rest = plain.replace(SUCCESS, "✓");
  return !/[^\s.]/.test(plain) || (rest !== plain && !RESERVATION.test(rest));
}

/** `Expected: FAIL` or `Expected: ImportError`, but not `Expected: PASS, 0 failed` or `Expected: no errors`. */
function expectsFailure(words: string): boolean {
  const [beforeSuccess = ""] = words.replace(SUCCESS, "\n").split("\n", 1);
  return /\bfail|\bred\b|errors?\b/i.test(beforeSuccess.slice(0, 100));
}

/** Why a shell cannot be given `command` as it stands. Undefined if it can. */
function obstacleTo(command: string): string | undefined {
  if (command.length > LONGEST_COMMAND) return NOT_RUN.long;
  if (command.includes("[masked: ")) return NOT_RUN.masked;
  const lines = command.replace(QUOTED, "_").split("\n");
  const code = lines.map((line) => line.replace(/(?:^|\s)#.*/, ""));
  if (BLANK.test(code.join("\n")) || BLANK_IN_QUOTES.test(command)) return NOT_RUN.blank;
  // No command starts with a prompt, an arrow or a tick mark.
  if (code.some((line) => /^\s*(?:[%>$] |[-=]>|[^\s -~\p{L}])/u.test(line))) return NOT_RUN.output;
  const lastCode = code.findLastIndex((line) => line.trim());
  const expects = lines.some((line, at) => {
    const comment = line.slice(code[at]?.length);
    const isCaption = !code[at]?.trim() && at < lastCode && !EXPECTATION.test(comment);
    return !isCaption && !expectsSuccess(comment);
  });
  return expects ? NOT_RUN.expects : undefined;
}

/** What a piece would have a shell run, if it is one code span or a closed block of shell, and why it must not. */
function readCommand(piece: string[]): { command: string; notRun?: string } | undefined {
  const [first = "", ...rest] = piece;
  const fence = fenceOf(first);
  if (!fence) {
    const [, run, single, double, note = ""] = SPAN.exec(piece.join("\n").replace(BULLET, "").trim()) ?? [];
    const command = (single ?? double)?.trim().replace(/^\$ /, "");
    if (
      !command ||
      SOURCE_FILE.test(command) ||
      !(NOTE.test(note) || ((run || PROGRAM.test(command)) && expectsSuccess(note)))
    )
      return undefined;
    return { command, notRun: obstacleTo(command) ?? (expectsSuccess(note) ? undefined : NOT_RUN.expects) };
  }
  if (!SHELL.test(fence.language) || !closes(fenceOf(rest.at(-1) ?? ""), fence)) return undefined;
  const margin = new RegExp(`^\\s{0,${fence.indent.length}}`);
  const lines = rest.slice(0, -1).map((line) => line.replace(margin, ""));
  // In a pasted terminal session, a line is output unless it has a prompt, is a comment, or goes on from a `\`.
  const isSession = /console|session/.test(fence.language) || lines.some((line) => line.startsWith("$ "));
  const hasOutput = lines.some((line, at) => !/^(?:\$ |#|\s*$)/.test(line) && !lines[at - 1]?.endsWith("\\"));
  const command = lines
    .map((line) => line.replace(/^\$ /, ""))
    .join("\n")
    .trim();
  return command ? { command, notRun: isSession && hasOutput ? NOT_RUN.output : obstacleTo(command) } : undefined;
}

/** Divides a field into pieces, each a list of lines: its value, then each list item, code block and paragraph under it. */
function splitField({ value, below }: Field): string[][] {
  const pieces = [[value]];
  const fenced = fencedLines(below);
  for (const [at, line] of below.entries()) {
    const piece = pieces.at(-1) ?? [];
    const fence = fenceOf(piece[0] ?? "");
    const inBlock = fence && (piece.length === 1 || !closes(fenceOf(piece.at(-1) ?? ""), fence));
    const carriesOn = !fence && !fenced[at] && !BULLET.test(line) && piece.at(-1)?.trim();
    if (inBlock || carriesOn) piece.push(line);
    else pieces.push([line]);
  }
  return pieces.filter((piece) => piece.some((line) => line.trim()));
}

/**
 * Groups a field's pieces into checks. A check is a piece with the words that belong to it. Each item of a list starts
 * a check, and so does a command that follows a command. Whatever comes under a sentence is part of that sentence, so in
 * `Verify: these are gone:` above ``- `rm -r x` ``, the code is prose and is never run.
 */
function groupPieces(field: Field): string[][][] {
  const pieces = splitField(field);
  const margin = pieces.find(([line = ""]) => BULLET.test(line))?.[0]?.search(/\S/) ?? 0;
  const isItem = ([line = ""]: string[]) =>
    !field.value && BULLET.test(line) && line.search(/\S/) <= margin && !isExpectation(line.replace(BULLET, ""));
  const groups: string[][][] = [];
  for (const piece of pieces) {
    const group = groups.at(-1);
    const [head = []] = group ?? [];
    const followsCommand = readCommand(head) && (isItem(piece) || (fenceOf(piece[0] ?? "") && readCommand(piece)));
    if (!group || followsCommand || (isItem(head) && isItem(piece))) groups.push([piece]);
    else group.push(piece);
  }
  return groups;
}

function readCheck([head = [], ...beside]: string[][], { name }: Field): Check {
  const found = name === "accept" ? undefined : readCommand(head);
  const notRun = found && (found.notRun ?? (expectsSuccess(beside.flat().join(" ")) ? undefined : NOT_RUN.expects));
  if (found && !notRun) return { kind: "command", text: found.command };
  const text = [...head, ...beside.flat()].map((line) => line.trim()).join("\n");
  return { kind: "prose", text: text.replace(BULLET, "").trim(), ...(notRun && { notRun }) };
}

/**
 * A task's checks, and their text as written. An `Expected:` belongs to the last check of the field above it. A `Run:`
 * with none is a step of the work, such as a commit. So is one that is expected to fail, as a new test is at first.
 */
export function readChecks(fields: Field[]): { checks: Check[]; verify?: string } {
  const used: Field[] = [];
  const checks = fields.flatMap((field, at) => {
    const expected = fields.slice(at + 1, at + 2).filter(({ name }) => name === "expect");
    const words = fieldText(expected, "expect");
    const isRunCheck = field.name === "run" && words !== "" && !expectsFailure(words);
    if (field.name !== "verify" && field.name !== "accept" && !isRunCheck) return [];
    used.push(field, ...expected);
    const groups = groupPieces(field);
    if (words) groups.at(-1)?.push([words]);
    return groups.map((group) => readCheck(group, field));
  });
  const verify = fieldText(used, "verify", "accept", "run", "expect");
  return { ...(verify && { verify }), checks: checks.filter(({ text }) => !NOTHING.test(text)) };
}

/** What hides whether `command` failed, such as `| tail`, `; echo` or `|| true`. Undefined if nothing does. */
export function hiderOfExitCode(command: string): string | undefined {
  // What is quoted or inside `$(…)` is an argument of some other command.
  const code = command.replace(QUOTED, "_").replace(/\$\([^()]*\)|(?<!\S)#.*/g, "_");
  const piped = /(?<!\|)\|&? *(?:tail|head|tee|cat|wc|sort|uniq|less|more|cut|tr|sed)\b(?=[^|\n]*(?:$|\n|\|\|))/;
  const followed = /(?:\|\||;) *(?:(?:true|echo|printf|exit 0)\b|:(?!\S))(?![^\n]*\b(?:exit|false|done|fi)\b)/;
  return ((code.includes("pipefail") ? null : piped.exec(code)) ?? followed.exec(code))?.[0];
}

// Text that a model wrote, on its way to a forge, where `@name` notifies a person and `fixes #12` closes an issue.
import { closes, type Fence, fenceOf } from "../transcript/fence.ts";
import { withoutMarkers } from "./markers.ts";

/**
 * The start of a reference to an issue: the `#` of `#12`, the `!` of `!12`, or `GH-`. A character inserted after it
 * breaks the reference. A colour such as `#12ab34` does not match.
 */
const REFERENCE = /#(?=\d+(?![a-f\d]))|(?<![a-z\d])(?:!|gh\\?-)(?=\d+(?![a-f\d]))/gi;
const ISSUE_PATH = /\/(?:issues|pulls?|discussions|merge_requests)\\?\/(?=\d)/gi;

/** In a commit message, this switches off the team's checks. A squash merge makes one of a title. */
const SKIP_CHECKS = /\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi;

/** Whether the run of `@` at `index` opens a mention. A lone one after a letter is part of an address. */
function opensMention(run: string, index: number, text: string): boolean {
  const inAddress = run.length === 1 && /[a-z\d]/i.test(text[index - 1] ?? "");
  return !inAddress && /[\w\\-]/.test(text[index + run.length] ?? "");
}

/**
 * Plain text, such as a commit message or a title, that pings nobody and refers to no issue. Every change is visible:
 * `@codex` becomes `codex`, and `#12` becomes `# 12`. Apply it last: cutting or joining text can make a new reference.
 */
export function defuse(text: string): string {
  return text
    .replace(/@+/g, (run, index, whole) => (opensMention(run, index, whole) ? "" : run))
    .replace(/&#(?=x?[\da-f]+;)|&(?=(?:commat|num|excl|sol|lowbar|UnderBar|fjlig);)/gi, "$& ")
    .replace(REFERENCE, "$& ")
    .replace(ISSUE_PATH, "$& ")
    .replaceAll("<!--", "<! --")
    .replace(SKIP_CHECKS, "($1)");
}

// Markdown. Code is left alone, so the forge must agree with this file on what is code. Rather than imitate each
// forge's parser, this takes away whatever they could read in two ways: stray backticks, HTML, maths and odd links.

/** A word joiner: it has no width, and a reference with one inside is plain text. */
const JOINER = "\u2060";
const NAMED: Record<string, string> = {
  commat: "@",
  num: "#",
  excl: "!",
  sol: "/",
  lowbar: "_",
  UnderBar: "_",
  colon: ":",
  period: ".",
  fjlig: "fj",
};
const ENCODED = /\\([!-/:-@[-`{-~])|&#(\d{1,7});|&#[xX]([\da-fA-F]{1,6});|&([a-zA-Z]{3,8});/g;
const LITERAL: Record<string, string> = { "`": "&grave;", "\\": "&bsol;", "<": "&lt;", $: "&dollar;" };
const BRACKETS: Record<string, string> = { "(": "&lpar;", ")": "&rpar;", "[": "&lsqb;", "]": "&rsqb;" };
/** GitHub takes no longer run of backticks for the start of code. */
const LONGEST_RUN = 80;
const WORD = /[^\s()<>[\]`|"*\\]+/g;
const TABLE_RULE = /^(?=.*-)(?=.*[|:])[\s>|:-]+$/s;

/**
 * Turns entities and escapes back into the characters that a reference is made of, so that `&commat;alice` cannot hide
 * one.
 */
function decodeEntities(prose: string): string {
  return prose.replace(ENCODED, (whole, escaped?: string, decimal?: string, hex?: string, name?: string) => {
    if (name) return Object.hasOwn(NAMED, name) ? (NAMED[name] as string) : whole;
    const code = escaped?.charCodeAt(0) ?? Number(decimal ?? `0x${hex}`);
    const char = code < 0x80 ? String.fromCharCode(code) : "";
    if (/[a-z\d@#!/:.-]/i.test(char)) return char;
    // In hexadecimal, an entity does not look like an issue's number.
    return LITERAL[char] ?? BRACKETS[char] ?? (escaped ? whole : `&#x${code.toString(16)};`);
  });
}

/**
 * For text outside code. Breaks mentions and references with a joiner, and escapes whatever could open code, HTML or an
 * image.
 */
function defuseProse(prose: string): string {
  return prose
    .replace(/@+/g, (run, index, whole) => {
      const opens = opensMention(run, index, whole) || whole[index + run.length] === "&";
      return opens ? run + JOINER : run;
    })
    .replace(REFERENCE, `$&${JOINER}`)
    .replace(ISSUE_PATH, `$&${JOINER}`)
    .replace(/`|<(?=\S|$)|\\(?![!-/:-@[-_{-~])|\\(?=[<$])|\$/g, (char) => LITERAL[char] as string)
    .replace(/\](?:\((?![^\s()<>[\]"'\\|]*\))|:)/g, (odd) => (odd === "]:" ? "]&colon;" : "]&lpar;"))
    .replace(/~~(?=~)/g, `$&${JOINER}`)
    .replaceAll("![", `!${JOINER}[`);
}

interface Piece {
  text: string;
  code: boolean;
}

/**
 * Splits out each URL that holds a reference, to be shown as code. A joiner inside it would break the link invisibly.
 */
function* prosePieces(written: string): Generator<Piece> {
  const prose = decodeEntities(written).replace(/<(https?:\/\/[^\s<>]*)>/g, "$1");
  let done = 0;
  for (const { 0: word, index } of prose.matchAll(WORD)) {
    if (word.search(ISSUE_PATH) < 0 && !(word.includes("://") && defuse(word) !== word)) continue;
    const address = /[.,;:!?]$/.test(word) ? word.slice(0, -1) : word;
    yield { text: prose.slice(done, index), code: false };
    yield { text: `\`${address}\``, code: true };
    done = index + address.length;
  }
  yield { text: prose.slice(done), code: false };
}

/** One line, as prose and the code spans that begin and end in it. */
function* pieces(line: string): Generator<Piece> {
  const runs = [...line.matchAll(/`+/g)].map(({ 0: run, index }) => ({ index, end: index + run.length, closer: 0 }));
  const nextOfLength = new Map<number, number>();
  for (const run of runs.toReversed()) {
    run.closer = nextOfLength.get(run.end - run.index) ?? 0;
    nextOfLength.set(run.end - run.index, run.end);
  }
  let done = 0;
  for (const { index, end, closer } of runs) {
    if (index < done || !closer || line[index - 1] === "\\" || end - index > LONGEST_RUN) continue;
    yield* prosePieces(line.slice(done, index));
    yield { text: line.slice(index, closer), code: true };
    done = closer;
  }
  yield* prosePieces(line.slice(done));
}

/** Returns a function that defuses each line of this paragraph. */
function inlineDefuser(paragraph: string[]): (line: string) => string {
  // A forge finds a table's cells, and link definitions, before it finds code spans. So in such a paragraph, a `|` or
  // `[` could change what counts as code, and has to be escaped.
  const inTable = paragraph.some((line) => TABLE_RULE.test(line));
  const mayDefine = paragraph.some((line) => line.includes("]:"));
  const asCode = (text: string) =>
    inTable ? text.replace(/\\*\|?/g, (run) => (run.endsWith("|") ? "\\|" : run)) : text;
  const asProse = (text: string) => (mayDefine ? defuseProse(text).replaceAll("[", "&lsqb;") : defuseProse(text));
  return (line) => {
    const parts: string[] = [];
    let needsSpace = false;
    for (const { text, code } of pieces(line)) {
      if (text === "") continue;
      parts.push(code && needsSpace ? " " : "", code ? asCode(text) : asProse(text));
      // A backtick must not run into another, or into a bare address, which would swallow it.
      needsSpace = code || /:\/\/|www\./i.test(text.split(/[ \t]/).at(-1) ?? "");
    }
    return parts.join("");
  };
}

/**
 * Markdown that pings nobody, refers to no issue, loads no image, holds no marker of `bf`'s and leaves nothing open.
 * It reads as before, and code can still be copied. Set it between empty lines, or pass it to `quote`.
 */
export function defuseMarkdown(text: string): string {
  const output: string[] = [];
  let paragraph: string[] = [];
  let fence: (Fence & { lines: string[] }) | undefined;

  function endParagraph() {
    for (const line of paragraph.map(inlineDefuser(paragraph))) output.push(line);
    paragraph = [];
  }
  // Writes the block again with an unindented fence that is longer than any run of backticks inside, so that every
  // parser ends it in the same place, even in a list. Runs of over 200 are broken up, since parsers stop counting
  // there.
  function endFence({ language, lines }: NonNullable<typeof fence>) {
    const code = lines.join("\n").replace(/`{200}(?=`)/g, `$&${JOINER}`);
    const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
    const run = "`".repeat(longest + 1);
    output.push(run + (/^[\w+-]*/.exec(language)?.[0] ?? ""), ...(lines.length ? [code] : []), run);
    fence = undefined;
  }

  for (const line of withoutMarkers(text).split(/\r\n|[\r\n]/)) {
    const found = fenceOf(line);
    if (fence) {
      const { length } = fence.indent;
      if (found && closes(found, fence) && found.indent.length < length + 4) endFence(fence);
      else fence.lines.push(line.slice(Math.min(length, line.length - line.trimStart().length)));
    } else if (found) {
      endParagraph();
      fence = { ...found, lines: [] };
    } else {
      paragraph.push(line);
      if (/^[ \t]*$/.test(line)) endParagraph();
    }
  }
  if (fence) endFence(fence);
  endParagraph();
  return output.join("\n");
}

/** The same, on one line, for a list item or the middle of a sentence. Leave a space on either side of it. */
export function defuseLine(text: string): string {
  const line = withoutMarkers(text).replace(/\s+/g, " ").trim();
  return inlineDefuser([line])(line);
}

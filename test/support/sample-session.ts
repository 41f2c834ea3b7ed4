// The model-written replies in sample-replies/, and what the user did between them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffLines } from "diff";
import { agree } from "./council.ts";
import { block } from "./edits.ts";

const FOLDER = join(import.meta.dirname, "sample-replies");
const FOOTER = /\n(?:```json\n)?\{"status".*\n(?:```\n)?$/;

function read(number, edits = false) {
  const isIt = (name) => Number.parseInt(name, 10) === number && name.endsWith(".edits.md") === edits;
  return readFileSync(join(FOLDER, readdirSync(FOLDER).find(isIt)), "utf8");
}

export const reply = (number) => read(number);
export const wordsOf = (number) => read(number).replace(FOOTER, "").trimEnd();
export const footerOf = (number) => FOOTER.exec(read(number))[0];
export const planOf = (number) => `${wordsOf(number).slice(wordsOf(number).indexOf("# Add an opt-in"))}\n`;
export const editsOf = (number) => read(number, true);

/** The user's hand edit, after the first sign-off. */
export const handEdited = (plan) => plan.replace("always returns 503.", "always returns 503, with `capacity: 10`.");

/** Each revision's number, and the plan that it revises. */
export const REVISIONS = [
  [7, planOf(5)],
  [10, handEdited(planOf(7))],
  [11, planOf(10)],
];

/** A revision as blocks of whole lines, each with as many lines above it as it takes to match one place. */
export function wholeLineEdits(before, after) {
  const changes = [];
  let at = 0;
  for (const { value, added, removed } of diffLines(before, after)) {
    if ((added || removed) && changes.at(-1)?.end !== at) changes.push({ start: at, end: at, text: "" });
    if (added) changes.at(-1).text += value;
    else at += value.length;
    if (removed) changes.at(-1).end = at;
  }
  const blocks = changes.map(({ start, end, text }) => {
    let from = start;
    while (before.split(before.slice(from, end)).length !== 2) from = before.lastIndexOf("\n", from - 2) + 1;
    return block(before.slice(from, end - 1), (before.slice(from, start) + text).slice(0, -1));
  });
  return `${blocks.join("\n\n")}\n`;
}

/** The files that the replies cite, long enough for every line that they name. */
export const CITED = Object.fromEntries(
  [
    "package.json",
    "readme.md",
    "README.md",
    "source/index.ts",
    "source/core/Ky.ts",
    "source/core/constants.ts",
    "source/errors/ForceRetryError.ts",
    "source/types/options.ts",
    "source/types/retry.ts",
    "source/utils/merge.ts",
    "source/utils/normalize.ts",
    "test/helpers/create-http-test-server.ts",
  ].map((path) => [path, path === "package.json" ? "{}\n" : "\n".repeat(path === "README.md" ? 1 : 1100)]),
);

export const QUESTION = "Add a retry budget";
export const RULINGS = [
  "No timers: refill on success. The budget is per object, not per origin.",
  "Charge forced retries too, with a way to opt out. Use a stub fetch in T7, and say how to migrate.",
  "Refill before any hook sees the response.",
];

/** Each seat's replies for `play`. `asClaude` and `asCodex` may make a turn of several messages of each. */
export function script(asClaude = String, asCodex = String) {
  const revision = (number) => editsOf(number) + footerOf(number);
  const signOff = agree("The changes hold.");
  const claude = [reply(1), reply(3), reply(5), revision(7), reply(9), revision(10), revision(11)];
  const codex = [reply(2), reply(4), reply(6), reply(8), signOff, signOff, signOff];
  return { claude: claude.map((text) => asClaude(text)), codex: codex.map((text) => asCodex(text)) };
}

/** Does what the user did, from the question to `bf finalize`. `copy` is the path of the plan's working copy. */
export async function play({ ok, json, dir }) {
  await ok("ask", "@all", QUESTION);
  await ok("decide", RULINGS[0]);
  await ok("draft");
  const { session, branch } = await json("status");
  const copy = join(dir, ".botference/local", session, "implementation-plan.md");
  writeFileSync(copy, handEdited(readFileSync(copy, "utf8")));
  await ok("draft");
  for (const ruling of RULINGS.slice(1)) {
    await ok("decide", ruling);
    await ok("draft");
  }
  await ok("finalize");
  return { branch, copy };
}

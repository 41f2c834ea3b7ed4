import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { expect, test } from "vitest";

/** A folder may import from itself and from the rows after its own. */
const LAYERS = [
  ["main.ts"],
  ["commands"],
  ["room", "mcp"],
  ["turn-parts.ts"],
  ["handoff", "amend", "pr"],
  ["verify"],
  ["why", "check", "sync", "setup"],
  ["council"],
  ["comment"],
  ["session"],
  ["config", "terminal"],
  ["agents", "forge", "git"],
  ["plan"],
  ["transcript"],
  ["base"],
];

const SRC = join(import.meta.dirname, "../src");
/** Each file's text, by its path in src/. */
const SOURCES = Object.fromEntries(
  readdirSync(SRC, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => [file.replaceAll(sep, "/"), readFileSync(join(SRC, file), "utf8")]),
);

const folderOf = (file) => file.split("/")[0];
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));

/** Every file that a file names: for a value or a type, at its top or on demand, to use or to export again. */
function importsOf(sources, file) {
  const found = [...(sources[file] ?? "").matchAll(/\b(?:from|import)\s*\(?\s*"(\.[^"]+\.ts)"/g)];
  return [...new Set(found.map(([, path]) => posix.join(posix.dirname(file), path)))];
}

function upwardImports(sources) {
  return Object.keys(sources).flatMap((file) => {
    if (layerOf(file) < 0) return `${file} is in no layer`;
    return importsOf(sources, file)
      .filter((target) => folderOf(target) !== folderOf(file) && layerOf(target) <= layerOf(file))
      .map((target) => `${file} imports ${target}`);
  });
}

function circles(sources) {
  const found = [];
  const done = new Set();
  function visit(file, path) {
    if (path.includes(file)) found.push([...path.slice(path.indexOf(file)), file].join(" → "));
    if (path.includes(file) || done.has(file)) return;
    for (const target of importsOf(sources, file)) visit(target, [...path, file]);
    done.add(file);
  }
  for (const file of Object.keys(sources)) visit(file, []);
  return found;
}

function impureFiles(sources) {
  const effect = /"node:(fs|child_process)|"execa"|Date\.now|new Date\(\)|Math\.random/;
  return Object.keys(sources).filter((file) => /^(transcript|plan)\//.test(file) && effect.test(sources[file]));
}

function writersBesideTheJournal(sources) {
  const writes = /\b(buildCommit|moveBranch|branch\.commit|branch\.create)\(/;
  return Object.keys(sources).filter((file) => !/^(git|session\/journal)\//.test(file) && writes.test(sources[file]));
}

test("imports run down the layers", () => {
  expect(upwardImports(SOURCES)).toEqual([]);
});

test("no file imports itself by way of others", () => {
  expect(circles(SOURCES)).toEqual([]);
});

test("the transcript and the plan are pure", () => {
  expect(impureFiles(SOURCES)).toEqual([]);
});

test("only the journal commits", () => {
  expect(writersBesideTheJournal(SOURCES)).toEqual([]);
});

test("each of these checks finds the fault that it looks for", () => {
  const sources = {
    "base/a.ts": 'import type {\n  B,\n} from "../git/b.ts";',
    "git/b.ts": 'export { c } from "./c.ts";\nimport "../forge/d.ts";',
    "git/c.ts": 'const a = await import(\n  "../base/a.ts"\n);',
    "plan/e.ts": "const now = Date.now();",
    "utils/f.ts": "await journal.branch.commit(build);",
  };
  expect(upwardImports(sources)).toEqual([
    "base/a.ts imports git/b.ts",
    "git/b.ts imports forge/d.ts",
    "utils/f.ts is in no layer",
  ]);
  expect(circles(sources)).toEqual(["base/a.ts → git/b.ts → git/c.ts → base/a.ts"]);
  expect(impureFiles(sources)).toEqual(["plan/e.ts"]);
  expect(writersBesideTheJournal(sources)).toEqual(["utils/f.ts"]);
  expect(importsOf(SOURCES, "transcript/replay.ts")).toContain("transcript/ledger.ts");
});

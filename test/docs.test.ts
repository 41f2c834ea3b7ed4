import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { manualOf } from "../src/commands/parse.ts";
import { GROUPS, VERBS } from "../src/commands/table.ts";
import { flagsOf, synopsisOf } from "../src/terminal/help.ts";
import { PACKAGE_ROOT } from "./support/council.ts";

const INTRODUCTION = `# Commands

Generated from \`bf help\` by \`npm run docs\`. Every command also takes these, before or after its name:

| Option | Meaning |
|---|---|
| \`-C <dir>\` | Run as if started in this folder |
| \`--session <name>\` | Use this session instead of the current one. The start of a name is enough |
| \`--json\` | Print JSON; see [scripting](scripting.md) |`;

const cell = (text) => text.replaceAll("|", "\\|");

function sectionOf(command) {
  const options = command.options.map((option) => `| \`${flagsOf(option)}\` | ${cell(option.description)} |`);
  return [
    `### \`${synopsisOf(command)}\``,
    `${command.summary}.`,
    command.details,
    options.length > 0 && ["| Option | Meaning |", "|---|---|", ...options].join("\n"),
    ["```sh", ...command.examples.flatMap(({ about, line }) => [`# ${about}`, line]), "```"].join("\n"),
  ].filter(Boolean);
}

test("docs/commands.md says what the help says", async () => {
  const commands = await manualOf(VERBS);
  const groups = GROUPS.flatMap((name) => [
    `## ${name}`,
    ...commands.filter(({ group }) => group === name).flatMap(sectionOf),
  ]);
  await expect(`${[INTRODUCTION, ...groups].join("\n\n")}\n`).toMatchFileSnapshot("../docs/commands.md");
});

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(PACKAGE_ROOT, "docs")).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));
const read = (path) => readFileSync(path, "utf8");
const withoutCode = (text) => text.replace(/^```[\s\S]*?^```/gm, "");
const anchorsIn = (text) =>
  [...withoutCode(text).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("every link in %s leads somewhere", (page) => {
  const path = join(PACKAGE_ROOT, page);
  const links = [
    ...withoutCode(read(path))
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
  ];
  const broken = links.filter(([, file, anchor]) => {
    const target = file ? join(dirname(path), file) : path;
    return !existsSync(target) || (anchor && !anchorsIn(read(target)).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README lists every page of the docs", () => {
  const readme = read(join(PACKAGE_ROOT, "README.md"));
  expect(PAGES.slice(1).filter((page) => !readme.includes(`(${page})`))).toEqual([]);
});

import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copyTemplates, readTemplate } from "../../src/config/templates.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

function setUp(own = {}) {
  const [root, packageRoot, outside] = [scratchDir(), scratchDir(), scratchDir()];
  const shipped = { "config.yml": "# config\n", "a-outline.md": "outline\n", "prompts/draft.md": "draft\n" };
  writeFiles(join(packageRoot, ".botference-template"), shipped);
  const folder = join(root, ".botference");
  writeFiles(folder, own);
  return { roots: { root, packageRoot }, folder, outside };
}

test("a customised template replaces the shipped one, however it was saved", () => {
  const { roots } = setUp({ "prompts/draft.md": "\ufeffmine\r\n" });
  expect(readTemplate(roots, "prompts/draft.md")).toBe("mine\n");
  expect(readTemplate(roots, "a-outline.md")).toBe("outline\n");
});

test("a template is not read from outside the working tree", () => {
  const { roots, folder, outside } = setUp({ "config.yml": "" });
  writeFiles(outside, { "draft.md": "private" });
  symlinkSync(outside, join(folder, "prompts"));
  expect(() => readTemplate(roots, "prompts/draft.md")).toThrow("leaves the working tree");
});

test("init copies the config, then the prompts, and overwrites nothing", () => {
  const { roots, folder } = setUp();
  expect(copyTemplates(roots, { prompts: false })).toEqual([{ path: join(folder, "config.yml"), created: true }]);
  expect(readdirSync(folder)).toEqual(["config.yml"]);
  writeFiles(folder, { "config.yml": "mine" });
  expect(copyTemplates(roots, { prompts: true })).toEqual([
    { path: join(folder, "config.yml"), created: false },
    { path: join(folder, "a-outline.md"), created: true },
    { path: join(folder, "prompts/draft.md"), created: true },
  ]);
  expect(readFileSync(join(folder, "config.yml"), "utf8")).toBe("mine");
  expect(readFileSync(join(folder, "prompts/draft.md"), "utf8")).toBe("draft\n");
});

test("init puts no config.yml beside a config.yaml", () => {
  const { roots, folder } = setUp({ "config.yaml": "" });
  expect(copyTemplates(roots, { prompts: false })).toEqual([{ path: join(folder, "config.yaml"), created: false }]);
});

test("init writes through no link", () => {
  const { roots, folder, outside } = setUp();
  mkdirSync(folder);
  symlinkSync(join(outside, "missing"), join(folder, "config.yml"));
  symlinkSync(outside, join(folder, "prompts"));
  expect(copyTemplates(roots, { prompts: false })).toMatchObject([{ created: false }]);
  expect(() => copyTemplates(roots, { prompts: true })).toThrow(".botference/prompts is a link");

  const other = setUp();
  symlinkSync(outside, other.folder);
  expect(() => copyTemplates(other.roots, { prompts: false })).toThrow(".botference is a link");
  expect(readdirSync(outside)).toEqual([]);
});

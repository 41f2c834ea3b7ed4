import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "./support/council.ts";

/** A folder may import from itself and from the layers after its own. */
const LAYERS = [
  ["main.ts"],
  ["commands"],
  ["ui"],
  ["index.ts"],
  ["door"],
  ["council"],
  ["check"],
  ["pr"],
  ["sync"],
  ["setup"],
  ["session"],
  ["config"],
  ["store", "agents", "forge", "plan"],
  ["transcript"],
  ["base"],
];
const SRC = join(PACKAGE_ROOT, "src");
const files = readdirSync(SRC, { recursive: true }).filter((name) => /\.tsx?$/.test(name));
const sourceOf = (file) => readFileSync(join(SRC, file), "utf8");
const folderOf = (file) => file.split(sep)[0];
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));

test("imports run one way", () => {
  const wrong = files.flatMap((file) =>
    [...sourceOf(file).matchAll(/(?<!import type [^;]*)(?:from |import\()"(\.[^"]+)"/g)]
      .map(([, path]) => relative(SRC, join(SRC, dirname(file), path)))
      .filter((target) => folderOf(target) !== folderOf(file) && layerOf(target) <= layerOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect([wrong, files.filter((file) => layerOf(file) < 0)]).toEqual([[], []]);
});

test("the transcript and the plan are pure", () => {
  const pure = files.filter((file) => ["transcript", "plan"].includes(folderOf(file)));
  expect(
    pure.filter((file) => /node:(fs|child_process)|execa|Date\.now|new Date\(\)|Math\.random/.test(sourceOf(file))),
  ).toEqual([]);
});

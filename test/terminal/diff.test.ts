import { Chalk } from "chalk";
import { expect, test } from "vitest";
import { diffForScreen } from "../../src/terminal/diff.ts";

const HEAD = "--- a/plan.md\tversion 1\n+++ b/plan.md\tversion 2\n@@ -1,2 +1,3 @@\n";
const DIFF = `${HEAD} # Plan\n-- Read all rows, and write them to one file.\n+- Stream the rows, and write them to one file.\n+\n`;
const screen = (level, width, rich = true) => ({ rich, chalk: new Chalk({ level }), width: () => width });

test("a terminal gets the changed words marked, and rows that break between words", () => {
  expect(diffForScreen(screen(0, 32), DIFF).split("\n").slice(3)).toEqual([
    " # Plan",
    "-- [-Read all-] rows, and write",
    "-them to one file.",
    "+- {+Stream the+} rows, and",
    "+write them to one file.",
    "+",
    "",
  ]);
  expect(diffForScreen(screen(1, 80), DIFF)).toContain("\x1b[32m+- \x1b[7mStream the\x1b[27m rows, and");
});

test("a pipe gets the diff as it is", () => {
  expect(diffForScreen(screen(0, 20, false), DIFF)).toBe(DIFF);
});

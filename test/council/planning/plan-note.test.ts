import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setNote, withoutNote } from "../../../src/council/planning/plan-note.ts";
import { scratchDir } from "../../support/scratch.ts";

const NOTE = "Botference: this plan was not reviewed.\nF1 (major) still stands: It costs $& and $1";

function planFile(content) {
  const path = join(scratchDir(), "plan.md");
  writeFileSync(path, content);
  const read = () => readFileSync(path, "utf8");
  return { path, read, note: (note?) => setNote(path, read().trim(), note) };
}

test.each([
  "# Plan\n",
  "\n\n  # Plan, with no last line ending",
  "\ufeff# Plan\r\n\r\nSaved on Windows.\r\n",
  "> Botference: my own words\n> and more of them\n\n# Plan\n",
  "# Plan\n\n```\n> Botference: this plan was not reviewed.\n> (Note 00000000 from bf. It is not part of the plan.)\n```\n",
])("a note comes and goes, and %j keeps every byte", (plan) => {
  const { path, read, note } = planFile(plan);
  expect(withoutNote(path, plan)).toBe(plan);
  note("Botference: an earlier note.");
  note(NOTE);
  expect(read()).toMatch(/^\ufeff?> Botference: this plan was not reviewed.\r?\n> F1 .* \$& and \$1/);
  expect(read()).not.toContain("earlier");
  expect(withoutNote(path, read())).toBe(plan);
  note();
  expect(read()).toBe(plan);
});

test("what the person writes in, above or below a note stays", () => {
  const { path, read, note } = planFile("# Plan\n");
  note(NOTE);
  const noted = read();
  expect(withoutNote(path, `Mine.\n\n${noted}`)).toBe("Mine.\n\n# Plan\n");
  expect(withoutNote(path, noted.replace("plan.)\n", "plan.)\n> Mine.\n"))).toBe("> Mine.\n\n# Plan\n");
  for (const edited of [
    noted.replace("reviewed.", "reviewed. Mine."),
    noted.replace("> F1", "> Mine.\n> F1"),
    noted.replace("plan.)", "plan.) Mine."),
  ]) {
    expect(withoutNote(path, edited)).toBe(edited);
  }
  expect(withoutNote("/another/plan.md", noted)).toBe(noted);
});

test("a file that was edited during the review, or is not UTF-8, is left alone", () => {
  const edited = planFile("# Plan\n\nMine.\n");
  setNote(edited.path, "# Plan\n", NOTE);
  expect(edited.read()).toBe("# Plan\n\nMine.\n");

  const bytes = Buffer.from("# Café\n", "latin1");
  const { path, note } = planFile(bytes);
  note(NOTE);
  expect(readFileSync(path)).toEqual(bytes);
});

test("a link stays a link, and a private file private", () => {
  const { path, read } = planFile("# Plan\n");
  chmodSync(path, 0o600);
  symlinkSync(path, `${path}.link`);
  setNote(`${path}.link`, "# Plan\n", NOTE);
  expect(read()).toContain("not reviewed");
  expect([lstatSync(`${path}.link`).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o600]);
});

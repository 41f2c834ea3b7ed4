import { Writable } from "node:stream";
import { expect, test } from "vitest";
import { fold } from "../../src/ui/fold.ts";
import { council, finding, say } from "../support/council.ts";

test.each([
  ["Converged. Both voted for @codex. Next: bf draft", 40, "Converged. Both voted for @codex.\nNext: bf draft"],
  [`  see \`bf log --all\` in ${"d/".repeat(12)}`, 18, `  see\n  \`bf log --all\`\n  in\n  ${"d/".repeat(12)}`],
  ['Next: bf finalize, or bf waive F3 "why not"', 36, 'Next: bf finalize, or\nbf waive F3 "why not"'],
  ['Next: /draft, or /decide --answers Q1 "…"', 36, 'Next: /draft, or\n/decide --answers Q1 "…"'],
  ["  ask  Put a question to the whole council", 30, "  ask  Put a question to the\n       whole council"],
  ["  ask [@seat…] <message>  Put a question", 30, "  ask [@seat…] <message>\n      Put a question"],
])("%j folds to %i columns", (text, width, expected) => {
  expect(fold(text, width)).toBe(expected);
});

test("every report fits a narrow terminal, and a pipe gets whole lines", async () => {
  const long = "Do anonymous clients need a limit of their own, or are they rejected at the gateway?";
  const review = say("No.", { findings: [finding("blocker", long)], questions: [long] });
  const { ok, bf, env, script } = council();
  await ok("new", "limits");
  await ok("ask", long);
  await ok("draft", "0");
  script.codex = [review];
  await ok("review");
  for (const line of ["help", "help caucus", "status", "log", "findings", "check", `decide ${long}`]) {
    let text = "";
    const write = (chunk, _, done) => {
      text += chunk;
      done();
    };
    const stdout = Object.assign(new Writable({ write }), { isTTY: true, columns: 60, rows: 24 });
    await bf(...line.split(" "), { stdout, env: { ...env, NO_COLOR: "1", GIT_PAGER: "cat" } });
    expect(text).not.toBe("");
    // Examples are left whole, to be copied.
    expect(text.split("\n").filter((row) => row.length > 60 && !/^ {2}(bf|#) /.test(row))).toEqual([]);
  }
  expect((await ok("status")).stdout).toContain(long);
});

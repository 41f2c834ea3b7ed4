import { Writable } from "node:stream";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { fold } from "../../src/terminal/fold.ts";
import { council, finding, say } from "../support/council.ts";

test.each([
  ["Converged. Both voted for @codex. Next: bf draft", 40, "Converged. Both voted for @codex.\nNext: bf draft"],
  [`  see \`bf log --all\` in ${"d/".repeat(12)}`, 18, `  see\n  \`bf log --all\`\n  in\n ${"d/".repeat(12)}`],
  ['Next: bf finalize, or bf waive F3 "why not"', 36, 'Next: bf finalize, or\nbf waive F3 "why not"'],
  ['Next: /draft, or /decide --answers Q1 "…"', 36, 'Next: /draft, or\n/decide --answers Q1 "…"'],
  ["  ask  Put a question to the whole council", 30, "  ask  Put a question to the\n       whole council"],
  ["  ask [@seat…] <message>  Put a question", 30, "  ask [@seat…] <message>\n      Put a question"],
  ["error: 導出は 一括か 逐次か 決める", 22, "error: 導出は 一括か\n逐次か 決める"],
  ["一二三四五六七八九十", 9, "一二三四\n五六七八\n九十"],
  ["请先看这个文件src/a/b.ts，然后再决定", 20, "请先看这个文件\nsrc/a/b.ts，然后再\n决定"],
  ["in docs/設計/輸出の計画.md now", 12, "in\ndocs/設計/輸出の計画.md\nnow"],
  [
    "hint: Commit it, then run `git switch --detach main` again",
    24,
    "hint: Commit it, then\nrun\n`git switch --detach main`\nagain",
  ],
  [`  Plan  ${"d/".repeat(14)}`, 32, `  Plan\n   ${"d/".repeat(14)}`],
])("%j folds to %i columns", (text, width, expected) => {
  expect(fold(text, width)).toBe(expected);
});

test("every report fits a narrow terminal, and a pipe gets whole lines", async () => {
  const long = "Do anonymous clients need a limit of their own, or are they rejected at the gateway?";
  const wide = "匿名客户端需要自己的限额吗，还是在网关就被拒绝，这个问题需要先决定下来";
  const review = say("No.", { findings: [finding("blocker", long)], questions: [long] });
  const { ok, bf, env, script } = council();
  await ok("new", "limits");
  await ok("ask", long);
  await ok("draft", "0");
  script.codex = [review];
  await ok("review");
  for (const line of [
    "help",
    "help caucus",
    "status",
    "log",
    "findings",
    "check",
    `decide ${long}`,
    `rename ${wide}`,
    "sessions",
    "resume limits",
    "lead",
  ]) {
    let text = "";
    const write = (chunk, _, done) => {
      text += chunk;
      done();
    };
    const stdout = Object.assign(new Writable({ write }), { isTTY: true, columns: 60, rows: 24 });
    await bf(...line.split(" "), { stdout, env: { ...env, NO_COLOR: "1", GIT_PAGER: "cat" } });
    expect(text).not.toBe("");
    // Examples are left whole, to be copied.
    expect(text.split("\n").filter((row) => stringWidth(row) > 60 && !/^ {2}(bf|#) /.test(row))).toEqual([]);
  }
  expect((await ok("status")).stdout).toContain(long);
});

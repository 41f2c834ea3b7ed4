import { Chalk } from "chalk";
import { expect, test } from "vitest";
import { VERBS } from "../../src/commands/table.ts";
import { menuFor } from "../../src/room/menu.ts";
import { menuLines } from "../../src/room/view.ts";

const seats = [
  { name: "claude", agent: "claude" },
  { name: "critic", agent: "codex", model: "gpt-5" },
];
const paths = ["docs/", "src/", "src/cli/", "Makefile", "docs/my notes.md", "src/cli/args.ts", "src/recline.ts"];
const menu = (typed) => menuFor(typed, { verbs: VERBS, seats, paths });

test.each([
  ["/de", ["/decide"]],
  ["/PROJECT", ["/project", "/projects"]],
  ["/mc", undefined],
  ["/etc/hosts", undefined],
  ["/pr ", undefined],
  ["What does\n@cl", ["@claude", "src/cli/", "src/recline.ts", "src/cli/args.ts"]],
  ["@make", ["Makefile"]],
  ["/comment T2 See @NOTES", ["`docs/my notes.md`"]],
  ["/lead @", ["@claude", "@critic"]],
  ["@al", ["@all"]],
  ["ada@cl", undefined],
  ["@claude and /dr", undefined],
])("%j offers %j", (typed, expected) => {
  expect(menu(typed)?.items.map(({ text }) => text)).toEqual(expected);
});

test("Enter sends a command that is typed out, and runs no command that lacks its argument", () => {
  expect(["/pr", "/project", "/review", "/fin"].map((typed) => menu(typed).isTyped)).toEqual([true, true, true, false]);
  expect(["/", "/fin", "/wai", "/rel"].map((typed) => menu(typed).selected.runs)).toEqual([false, true, false, false]);
});

test("the menu keeps its choice in view, and fits the window", () => {
  const plain = new Chalk({ level: 0 });
  expect(menuLines(plain, 40, 5, menu("@c")).slice(0, 2)).toEqual([
    "❯ @claude  Seat",
    "  @critic  Seat, filled by codex · gpt-5",
  ]);
  expect(menuLines(plain, 12, 5, menu("@args"))).toEqual(["❯ …i/args.ts", "  ↑↓ move ·…"]);
  const all = menu("/");
  all.move("up");
  const lines = menuLines(plain, 79, 4, all);
  expect(lines).toHaveLength(4);
  expect(lines[2]).toMatch(/^❯ \/quit +Leave the room$/);
  expect(lines[3]).toMatch(/Esc closes +(\d+) of \1$/);
});

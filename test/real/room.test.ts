import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { planText } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { count, gatedCouncil } from "./support/gated-seats.ts";

const IDLE = "Ctrl-D leaves";

async function openRoom(options = {}) {
  const room = await gatedCouncil(options);
  const modes = room.modes();
  room.enter("echo before-the-room; bf plan; echo exit=$?");
  await room.sees(IDLE);
  const restored = async (exit) => {
    await room.sees(`exit=${exit}`);
    await room.atPrompt();
    expect(room.modes()).toBe(modes);
    expect([room.value("cursor_flag"), room.value("wrap_flag")]).toEqual(["1", "1"]);
    expect(room.all()).not.toContain("───");
    expect(room.all()).toMatch(/^before-the-room$/m);
  };
  /** Waits for a text, and for the room to be idle after it. */
  const done = (text) => room.sees((all) => all.includes(text) && all.includes(IDLE));
  const pid = () => {
    const children = execFileSync("pgrep", ["-P", room.value("pane_pid")], { encoding: "utf8" });
    return Number(children.trim());
  };
  return { ...room, restored, done, pid };
}

test("a message typed in mid-thread takes the floor after the turn, and a query does not wait", async () => {
  const room = await openRoom({ rows: 40, env: { CI: "true" } });
  room.enter("@claude Batch or stream?");
  await room.sees("Thinking aloud 0");
  room.enter("/status");
  await room.sees(/Floor +@claude/);
  room.enter("@claude Mind the retries.");
  room.type("half a thought");
  await room.sees(/after this turn: @claude Mind the retries\.\n─+\n› half a thought\n/);
  room.release("claude0");
  await room.sees("Thinking aloud 1");
  room.release("all");
  const screen = await room.done("Reply 1 of claude");

  expect(room.entries().map(({ by, kind }) => (kind === "message" ? kind : by))).toEqual([
    "message",
    "claude",
    "message",
    "claude",
  ]);
  expect(count(screen, "half a thought")).toBe(1);
  expect(screen).toMatch(/─\nbatch-or-stream +no lead · to @claude · 6\/6 turns, 8\.0k left/);
  expect(screen).toContain("Next: /draft");
  room.press("C-d");
  await room.restored(0);
  expect(room.all()).toContain("Not sent: half a thought");
});

test("200 pasted lines are one message, even when they start with a slash", async () => {
  const room = await openRoom();
  room.release("all");
  const lines = Array.from({ length: 199 }, (_, index) => `\tline ${index} 日本語`);
  const text = ["/finalize", ...lines].join("\n");
  room.paste(text);
  await room.sees("(200 lines");
  expect(room.calls()).toEqual([]);
  room.press("Enter");
  await room.done("Converged");
  expect(room.entries().filter(({ kind }) => kind === "message")).toMatchObject([{ body: text }]);
  expect(room.all()).toMatch(/^before-the-room$/m);
});

test("resizing in mid-reply, down to a window shorter than the live lines, leaves the scrollback whole", async () => {
  const room = await openRoom({ columns: 100, rows: 30 });
  room.openWith(`First paragraph.\n\n${"word ".repeat(60)}`);
  room.enter("@claude Go");
  await room.sees("Thinking aloud 0");
  room.type("still typing");
  await room.sees("› still typing");
  for (const [columns, rows] of [
    [60, 30],
    [60, 9],
    [120, 30],
  ]) {
    room.resize(columns, rows);
    await room.sees(new RegExp(`^─{${columns - 1}}\n› still typing\n─{${columns - 1}}$`, "m"));
  }
  room.release("all");
  await room.done("The floor is yours");
  const screen = room.all("-J");
  expect(screen).toMatch(/^before-the-room\s*$/m);
  for (const once of ["First paragraph.", "still typing", "no lead"]) expect(count(screen, once), once).toBe(1);
  expect(count(screen, "word"), screen).toBe(60);
});

test("at 60 columns, wide characters are edited whole and nothing overflows", async () => {
  const room = await openRoom({ columns: 60 });
  room.release("all");
  const wide = "日本語".repeat(12);
  room.type(`${wide}e\u0301x界`);
  room.press("Left", "BSpace", "BSpace", "M-Enter");
  room.type("second\\");
  room.press("C-b", "C-d", "C-e");
  const typing = await room.sees("second界");
  expect(typing).toContain(`› ${wide.slice(0, 28)}\n  ${wide.slice(28)}\n  second界\n`);
  room.press("Enter");
  await room.done("Converged");
  expect(room.entries()[0].body).toBe(`${wide}\nsecond界`);
  for (const line of room.all("-J").split("\n")) expect(stringWidth(line.trimEnd()), line).toBeLessThanOrEqual(60);
});

test.each(["Escape", "C-c"])("%s stops the turn and returns the waiting message to the input", async (key) => {
  const room = await openRoom();
  room.enter("@claude Go");
  await room.sees("Thinking aloud 0");
  room.enter("Do not lose me");
  await room.sees("after this turn");
  room.press(key);
  expect(await room.done("Interrupted")).toMatch(/Next: \/continue\n\n─+\n› Do not lose me\n/);
  expect(room.entries()).toMatchObject([{ body: "Go" }]);

  room.release("all");
  room.press("C-u");
  room.enter("/continue");
  await room.done("Reply 1 of claude");
});

test("a refused message comes back, the menu completes, and the history outlives the room", async () => {
  const room = await openRoom();
  room.enter("@nobody Hello");
  expect(await room.done("error:")).toMatch(/─\n› @nobody Hello\n─/);
  room.press("C-c");
  room.type("/lea");
  room.press("Tab");
  await room.sees("› /lead");
  room.type("@c");
  await room.sees(/─\n❯ @claude +Seat\n {2}@codex +Seat\n/);
  room.press("Down", "Tab");
  await room.sees("› /lead @codex");
  room.press("C-c");
  room.type("See @read");
  await room.sees("❯ README.md");
  room.press("Enter");
  await room.sees(/─\n› See README\.md\n─/);
  room.press("C-c", "C-c", "C-c");
  await room.restored(0);

  room.enter("bf plan");
  await room.sees(IDLE);
  room.press("Up");
  await room.sees(/─\n› @nobody Hello\n─/);
  room.press("C-c");
  room.type("/hel");
  await room.sees(/❯ \/help \[command\] +List every command/);
  room.press("Enter");
  await room.sees("Anything else is a message");
});

test("Ctrl-D in mid-turn stops it, prints what was waiting and restores the terminal", async () => {
  const room = await openRoom();
  room.enter("@claude Go");
  await room.sees("Thinking aloud 0");
  room.enter("Waiting words");
  room.press("C-d");
  await room.restored(0);
  expect(room.all()).toContain("Not sent: Waiting words");
});

test("SIGTERM restores the terminal", async () => {
  const room = await openRoom();
  room.type("unsent");
  await room.sees("› unsent");
  process.kill(room.pid(), "SIGTERM");
  await room.restored(130);
  expect(room.all()).toContain("Not sent: unsent");
});

test("a crash restores the terminal", async () => {
  const room = await openRoom({
    env: { NODE_OPTIONS: `--import=data:text/javascript,process.on('SIGUSR2',()=>boom)` },
  });
  room.type("unsent");
  await room.sees("› unsent");
  process.kill(room.pid(), "SIGUSR2");
  await room.restored(1);
  expect(room.all()).toMatch(/Not sent: unsent[\s\S]*boom is not defined/);
});

test("Ctrl-Z gives the shell its terminal, and fg brings the room back", async () => {
  const room = await openRoom();
  room.type("kept");
  room.press("C-z");
  await room.sees("Stopped");
  await room.atPrompt();
  expect(room.value("cursor_flag")).toBe("1");
  room.enter("fg");
  await room.sees("› kept");
  room.type(" and more");
  await room.sees("› kept and more");
});

test("/edit lends the terminal to the editor", async () => {
  const editor = `f() { printf 'editor asks: '; read -r words; echo "$words" >> "$1"; }; f`;
  const room = await openRoom({ env: { GIT_EDITOR: editor } });
  room.release("all");
  room.openWith(`${planText()}\n`);
  for (const line of ["@claude Go", "/lead @claude", "/draft 0"]) room.enter(line);
  await room.done("Drafted");
  room.enter("/edit");
  await room.sees("editor asks:");
  room.enter("Typed in the editor.");
  await room.done("/review");
  expect(room.entries().at(-1)).toMatchObject({ kind: "edit", body: expect.stringContaining("Typed in the editor.") });
});

test("a signing passphrase goes to the signer, not into the input", async () => {
  const room = await gatedCouncil();
  const key = room.home("key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "open-sesame", "-f", key]);
  for (const setting of [`user.signingkey=${key}`, "gpg.format=ssh", "commit.gpgsign=true"]) {
    room.git("config", ...setting.split("="));
  }
  room.enter("bf plan");
  await room.sees(IDLE);
  room.enter("/new Signed");
  await room.sees("passphrase");
  room.enter("open-sesame");
  expect(await room.sees("─\nsigned")).not.toContain("sesame");
  expect(room.git("cat-file", "commit", "plan/signed")).toContain("SSH SIGNATURE");
});

test("the panel filters, files and resumes, and the room stays on its session when another terminal moves", async () => {
  const room = await openRoom();
  room.release("all");
  for (const line of ["/new --project Billing Invoice numbers", "/new Export pipeline"]) room.enter(line);
  await room.done("─\nexport-pipeline");
  room.press("C-o");
  await room.sees(/Inbox.*\n.*❯ Export pipeline \(open\) +talking +\S+ \S+ │\n.*Billing.*\n.*Invoice numbers/);
  room.press("Tab");
  room.enter("Data's team");
  await room.sees(/│ Data's team +│\n.*Export pipeline/);
  room.type("invo");
  await room.sees((all) => !all.includes("(open)"));
  room.press("Enter");
  await room.done("Billing › invoice-numbers");

  const current = join(room.dir, ".git/botference/current/main.json");
  writeFiles("/", { [current]: readFileSync(current, "utf8").replaceAll("invoice-numbers", "export-pipeline") });
  room.enter("@claude Which session?");
  await room.done("Reply 0 of claude");
  expect(room.git("log", "--format=%s", "plan/invoice-numbers")).toContain("Which session?");
});

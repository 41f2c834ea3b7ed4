// Single commands on a terminal.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchDir } from "../support/scratch.ts";
import { count, gatedCouncil } from "./support/gated-seats.ts";

const speakers = (council) => council.entries().map(({ by, kind, body }) => (kind === "message" ? body : by));

test("a line typed during bf ask is the next message", async () => {
  const council = await gatedCouncil();
  const modes = council.modes();
  council.enter('bf ask @claude "Go"; echo exit=$?');
  await council.sees("Thinking aloud 0");
  council.enter("- and retries?");
  await council.sees("after this turn: - and retries?");
  council.release("claude0");
  await council.sees("Thinking aloud 1");
  council.release("all");
  await council.sees("exit=0");
  const screen = await council.atPrompt();

  expect(speakers(council)).toEqual(["Go", "claude", "- and retries?", "claude"]);
  expect(count(screen, "and retries?")).toBe(1);
  expect(screen).not.toMatch(/Type to take|status|[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]/);
  expect([council.modes(), council.value("cursor_flag")]).toEqual([modes, "1"]);
});

test("a half-typed line keeps bf ask open, and is printed if it is given up", async () => {
  const council = await gatedCouncil();
  council.enter('bf ask @claude "Go"; echo exit=$?');
  await council.sees("Thinking aloud 0");
  council.type("half a line");
  await council.sees("› half a line");
  council.release("all");
  expect(await council.sees("exit=0")).toMatch(/^Not sent: half a line$/m);
});

test("Ctrl-C stops bf ask, and bf continue takes typing too", async () => {
  const council = await gatedCouncil();
  council.enter('bf ask @claude "Go"; echo exit=$?');
  await council.sees("Thinking aloud 0");
  council.press("C-c");
  await council.sees(/Interrupted[\s\S]*exit=130/);
  council.enter("bf continue; echo again=$?");
  await council.sees("Thinking aloud 1");
  council.enter("More");
  await council.sees("after this turn: More");
  council.release("all");
  await council.sees("again=0");
  expect(speakers(council)).toEqual(["Go", "claude", "More", "claude"]);
});

test.each([
  ["bf ask", "bf ask @claude Go", undefined],
  ["bf ask with no keyboard", "bf ask @claude Go </dev/null", undefined],
  ["the room", "bf plan", "@claude Go"],
])("closing the terminal stops %s cleanly", async (_, command, typed) => {
  const council = await gatedCouncil();
  const exitFile = join(scratchDir(), "exit");
  council.enter(`sh -c 'trap : HUP; ${command}; echo $? > "$0"' ${exitFile}`);
  if (typed) {
    await council.sees("Ctrl-D leaves");
    council.enter(typed);
  }
  await council.sees("Thinking aloud 0");
  council.close();
  await vi.waitFor(() => expect(readFileSync(exitFile, "utf8")).toMatch(/\n/), 60_000);
  expect([readFileSync(exitFile, "utf8"), speakers(council)]).toEqual(["130\n", ["Go"]]);
});

test("in the background, bf ask leaves the terminal to the shell and is not stopped", async () => {
  const council = await gatedCouncil();
  council.enter('bf ask @claude "Go" &');
  await council.sees("Started session");
  council.enter("echo shell-$((1+1))");
  await council.sees("shell-2");
  council.release("all");
  council.enter("wait $!; echo exit=$?");
  const screen = await council.sees(/exit=\d/);
  expect(screen).toMatch(/Reply 0 of claude[\s\S]*exit=0/);
  expect(screen).not.toMatch(/Stopped|Type to take/);
});

test("a bf ask from a second terminal takes the floor at the boundary", async () => {
  const council = await gatedCouncil();
  council.enter('bf ask @claude "Go"; echo exit=$?');
  await council.sees("Thinking aloud 0");
  const second = spawn("bf", ["ask", "@codex", "From elsewhere"], { cwd: council.dir, env: council.shellEnv });
  onTestFinished(() => void second.kill());
  const exit = new Promise((resolve) => second.on("close", resolve));
  await new Promise((resolve) => second.stderr.on("data", (text) => String(text).includes("Waiting") && resolve()));
  council.release("claude0");
  await council.sees(/A newer message takes the floor\.\s+exit=0/);
  council.release("all");
  expect(await exit).toBe(0);
  expect(speakers(council)).toEqual(["Go", "claude", "From elsewhere", "codex"]);
});

test("keys pressed during bf draft stay out of the live lines, and reach the shell", async () => {
  const council = await gatedCouncil();
  council.release("claude0");
  council.enter('bf ask @claude --turns 0 "Go" && bf lead @claude && bf draft 0');
  await council.sees("writing the plan");
  council.enter("echo ahead-$((1+1))");
  council.release("all");
  const screen = await council.sees("ahead-2");
  expect(screen).not.toContain("writing the plan");
  expect(count(screen, "echo ahead")).toBeLessThan(2);
  await council.atPrompt();
  council.enter("stty -a | grep -c -w -e -echo; echo checked=$?");
  await council.sees("checked=1");
});

test("a reply is rendered and harmless, and bf log goes through git's pager", async () => {
  const council = await gatedCouncil({ columns: 60, env: { GIT_PAGER: "sed s/^/paged:/" } });
  council.openWith("# Title\n\n- **bold** \x1b]2;taken\x07\x1b[2J\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n");
  council.release("all");
  council.enter('bf ask @claude "Go"; bf log; echo exit=$?');
  const screen = await council.sees("exit=0");
  expect(screen).toMatch(/^\[Claude\] Title\n\n {9}• bold ␛\]2;taken␇␛\[2J\n\n {9}a │ b$/m);
  expect(screen).toMatch(/^paged:\[Claude\]/m);
  expect(council.value("pane_title")).not.toBe("taken");
});

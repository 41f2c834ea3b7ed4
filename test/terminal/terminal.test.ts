import { join } from "node:path";
import { Writable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { agree, council, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";

/** Streams that claim to be one terminal, and all that was written to it. */
function terminal() {
  const written = [];
  const write = (chunk, _, done) => {
    written.push(String(chunk));
    done();
  };
  const stream = Object.assign(new Writable({ write }), { isTTY: true, columns: 60, rows: 24 });
  return { streams: { stdout: stream, stderr: stream }, text: () => written.join("") };
}

test.each([
  ["after a long wait", 31_000, "", true],
  ["after a short wait", 0, "", false],
  ["with notify: false", 31_000, "notify: false\n", false],
])("the notification %s", async (_, wait, config, expected) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const slow = () => {
    vi.setSystemTime(Date.now() + wait);
    return agree("Secret words.");
  };
  const { ok, env } = council({ claude: [slow] });
  writeFiles(env.HOME, { ".config/botference/config.yml": config });
  const { streams, text } = terminal();
  await ok("ask", "@claude", "Go", streams);
  expect(text().includes("\x1b]9;Botference: The floor is yours\x1b\\\x07")).toBe(expected);
  expect(text().includes("\x07")).toBe(expected);
});

test("two seats at once come out one after the other, and no frame shows a footer", async () => {
  const reply = (seat) => say(`**${seat}** one.\n\n${seat} two.`, { status: "converged", summary: "hidden" });
  const { ok, env } = council({ claude: [reply("claude")], codex: [reply("codex")] });
  const { streams, text } = terminal();
  await ok("ask", "Go", { ...streams, env: { ...env, NO_COLOR: "1" } });
  expect(text()).not.toMatch(/[{}]|status|hidden|\*\*claude\*\*/);
  expect(text().lastIndexOf("claude two.")).toBeLessThan(text().lastIndexOf("codex one."));
  expect(text()).toContain("[Codex]  codex one.\n");
});

test("--image shows the picture to every addressed seat, and commits only its name", async () => {
  const { ok, top, calls, entries, git } = council();
  const path = join(top, "shot.png");
  writeFiles(top, { "shot.png": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex") });
  await ok("ask", "--image", path, "What is this?");
  expect(calls.map(({ images }) => images)).toEqual([[path], [path]]);
  expect((await entries())[1].images).toEqual(["shot.png"]);
  expect(git("log", "--all", "--name-only", "--format=")).not.toContain("shot.png");
});

test("help is grouped, a bare bf says what to do, and a mistyped command gets a suggestion", async () => {
  const { bf } = council();
  expect((await bf("help")).stdout).toMatch(/^Talk\n {2}ask [\s\S]*^Plan\n {2}draft /m);
  expect((await bf()).stderr).toContain('bf ask "your question"');
  expect(await bf("finalise")).toMatchObject({ exit: 2, stderr: expect.stringContaining("`bf finalize`") });
  expect(await bf("completion", "csh")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("bash, zsh or fish"),
  });
});

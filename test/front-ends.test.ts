import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";
import { errorJson, open } from "../src/index.ts";
import { council, fail, PACKAGE_ROOT } from "./support/council.ts";

const SRC = join(PACKAGE_ROOT, "src");
const folderOf = (file) => file.split(sep)[0];
const filesIn = (...folders) =>
  readdirSync(SRC, { recursive: true }).filter((name) => name.endsWith(".ts") && folders.includes(folderOf(name)));
const sourceOf = (file) => readFileSync(join(SRC, file), "utf8");

test("a command reaches the engine only through the front door", () => {
  const allowed = ["commands", "ui", "mcp", "index.ts", "base", "transcript", "plan"];
  const wrong = filesIn("commands").flatMap((file) =>
    [...sourceOf(file).matchAll(/(?<!import type [^;]*)(?:from |import\()"(\.[^"]+)"/g)]
      .map(([, path]) => join(dirname(file), path))
      .filter((target) => !allowed.includes(folderOf(target)))
      .map((target) => `${file} imports ${target}`),
  );
  expect(wrong).toEqual([]);
});

test("what to type next is decided in one file", () => {
  const saysNext = (file) => /(?<!"\. )\bNext[:,] /.test(sourceOf(file).replace(/^\s*\/[/*].*/gm, ""));
  expect(filesIn("commands", "ui", "door").filter(saysNext)).toEqual([join("ui", "next.ts")]);
});

test("with no argv or screen, the verbs give the documents and events that --json prints", async () => {
  const { dir, env, agents, json, script } = council();
  const events = [];
  const options = { cwd: dir, env, agents, packageRoot: PACKAGE_ROOT };
  const bf = open({ ...options, onEvent: (event) => events.push(event) });

  const refusal = await bf.draft().catch(errorJson);
  expect(refusal).toEqual({ type: "error", code: "no-session", message: expect.any(String), hint: expect.any(String) });

  const asked = await bf.ask({ text: "Stream?", to: ["claude"] });
  const spent = { turns: 1, input: 100, cached: 0, output: 10, cost: null, unpriced: 1 };
  const usage = { run: spent, session: spent };
  expect(asked.json).toEqual({ type: "pause", reason: "answered", lead: null, failures: [], usage });
  expect([events[0], events.at(-1)]).toEqual([
    { type: "session", session: "stream", branch: "plan/stream", created: true },
    asked.json,
  ]);

  await bf.draft({ rounds: 0 });
  const verbs = ["status", "show", "findings", "sessions", "handoff"];
  const results = await Promise.all(verbs.map((verb) => bf[verb]()));
  for (const [at, verb] of verbs.entries()) expect(results[at].json).toEqual(await json(verb));

  const stop = new AbortController();
  script.claude = [
    ({ signal }) => {
      stop.abort();
      return fail(signal.aborted ? "interrupted" : "crash");
    },
  ];
  const stopped = await open({ ...options, signal: stop.signal }).ask({ text: "Sure?" });
  expect(stopped.json.reason).toBe("interrupted");
});

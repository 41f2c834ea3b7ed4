// Each folder in fixtures/ has a session as a release stored it, and what that release printed for it with `--json`.
// `files` beside those are what the repository needs for it.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KINDS } from "../src/transcript/kinds.ts";
import { agree, council, PACKAGE_ROOT } from "./support/council.ts";

const FIXTURES = join(PACKAGE_ROOT, "test/fixtures");
/** pr/stored-requests.slow.test.ts reads the other folder, which has whole remotes. */
const FORMATS = readdirSync(FIXTURES).filter((folder) => folder !== "format-1-remotes");
/**
 * The changes to `--json` that CHANGELOG.md lists: a task has no `aliases`, steps 1, 2, 3 are T1, T2, T3, and a task with
 * no proof is `passing`. The states that an amendment stored stay as they are.
 */
function asPrintedToday(key, value) {
  const withT = (id) => (/^\d$/.test(id) ? `T${id}` : id);
  if (key === "id" || key === "next") return withT(value);
  const isProgress = key === "states" || (key === "tasks" && value[0]?.title);
  if (isProgress) return value.map((task) => ({ ...task, state: task.state.replace("verified", "passing") }));
  if (key === "depends" || key === "waitsFor") return value.map(withT);
  return key === "aliases" ? undefined : value;
}
function printedFor(format) {
  const text = readFileSync(join(FIXTURES, format, "printed.json"), "utf8");
  return JSON.parse(text, format.startsWith("format-1") ? asPrintedToday : undefined);
}

/** The keys that a schema allows at any depth, as `tasks.hash`. */
function keysOf(schema, path = []) {
  const inner = schema.wrapped ?? schema.item;
  if (inner) return keysOf(inner, path);
  return Object.entries(schema.entries ?? {}).flatMap(([key, value]) => [
    [...path, key].join("."),
    ...keysOf(value, [...path, key]),
  ]);
}

function holds(value, [key, ...rest]) {
  if (value === undefined || key === undefined) return value !== undefined;
  return [value].flat().some((item) => holds(item[key], rest));
}

/** A release could write these, but its fixture has none. */
const MISSED =
  "seats.model seats.effort absent unblock usage.cost usage.model positions.replaces problems outdated resolved deleted verdict";

test("the fixtures have every kind of entry, and every key", () => {
  const entries = FORMATS.flatMap((format) => printedFor(format).log.entries);
  expect(new Set(entries.map(({ kind }) => kind))).toEqual(new Set(Object.keys(KINDS)));
  const keys = new Set(Object.values(KINDS).flatMap(({ fields }) => keysOf(fields)));
  expect([...keys].filter((key) => !holds(entries, key.split(".")))).toEqual(MISSED.split(" "));
});

async function resumed(format) {
  const { status, files = {} } = printedFor(format);
  const room = council({}, { files: { "README.md": "# Sample\n", ...files } });
  room.git("switch", "-qc", status.branch);
  cpSync(join(FIXTURES, format, "sessions"), join(room.dir, ".botference/sessions"), { recursive: true });
  room.git("add", "-A");
  room.git("commit", "-qm", "Add the session");
  room.git("switch", "-q", "main");
  await room.ok("resume", status.session);
  return room;
}

describe.each(FORMATS)("%s", (format) => {
  const { status, log, files: _, ...others } = printedFor(format);

  test("opens whole, and means what it meant", async () => {
    const { json, ok, stored } = await resumed(format);
    expect(await json("status")).toMatchObject(status);
    expect(await json("log", "--all")).toMatchObject(log);
    for (const [verb, printed] of Object.entries(others)) expect(await json(verb), verb).toMatchObject(printed);
    expect((await ok("show", "plan")).stdout).toBe(await stored("implementation-plan.md"));
    await ok("check", "--strict");
  });

  test("goes on, and keeps its turn files as they are", async () => {
    const { ok, calls, git } = await resumed(format);
    const before = git("rev-parse", status.branch);
    await ok("draft");
    expect(calls[0].prompt).toContain(log.entries.findLast(({ kind }) => kind === "ruling").body);
    const changes = git("diff", "--name-status", before, status.branch, "--", "*/turns/0*").split("\n");
    expect(new Set(changes.map((line) => line[0]))).toEqual(new Set("A"));
  });
});

test("a reply that 0.2 left in the spool is recorded, and not asked for again", async () => {
  const { dir, ok, entries, calls } = await resumed("format-1-steps");
  const spool = join(dir, ".git/botference/sessions/tide-cache/spool");
  cpSync(join(FIXTURES, "format-1-steps/spool"), spool, { recursive: true });
  await ok("continue");
  expect((await entries()).at(-1)).toMatchObject({ kind: "reply", body: "Midnight is the harbour's own, not UTC." });
  expect(calls).toEqual([]);
});

test("a finding that 0.2 stored about step 3 stays open until T3 is read again", async () => {
  const { ok, json, script } = await resumed("format-1-steps");
  const stateAfterReading = async (task) => {
    script.codex = [agree("Read.", { tasks: [{ task, verdict: "done", at: "README.md:1" }] })];
    await ok("verify", task, "--yes");
    return (await json("findings")).findings[0].state;
  };
  expect([await stateAfterReading("T1"), await stateAfterReading("T3")]).toEqual(["open", "closed"]);
});

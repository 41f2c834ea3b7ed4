import { readdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { CACHE_LIMITS } from "../../src/git/cache.ts";
import { readSession } from "../../src/git/log.ts";
import { decodeEntry, encodeEntry } from "../../src/transcript/codec.ts";
import { writeFiles } from "../support/scratch.ts";
import { open, refusal, started } from "./support.ts";
import { entry, FOLDER, PLAN, seqs, turn, turnPath } from "./turns.ts";

vi.mock("../../src/transcript/codec.ts", { spy: true });

const readAfresh = async (place) => (await open(place)).branch.read();

test("a missing session and commit are told apart", async () => {
  const { repo } = await started();
  expect(await readSession(repo, "topic", "main")).toBeUndefined();
  expect(await readSession(repo, "other", "plan/topic")).toBeUndefined();
  for (const rev of ["absent", "main\nmain", "1".repeat(40)])
    await refusal(readSession(repo, "topic", rev), "unknown-commit");
});

test.each([turnPath(0), `${FOLDER}/turns/000`, FOLDER, ""])(
  "a lost object at %j is never an empty session",
  async (path) => {
    const place = await started();
    const id = place.git("rev-parse", `plan/topic:${path}`);
    rmSync(join(place.dir, ".git/objects", id.slice(0, 2), id.slice(2)));
    rmSync(place.repo.stateDir, { recursive: true });
    await refusal(readAfresh(place), "unreadable-object");
  },
);

test("a branch whose commit is lost is not a missing branch", async () => {
  const place = await started();
  const id = place.git("rev-parse", "plan/topic");
  rmSync(join(place.dir, ".git/objects", id.slice(0, 2), id.slice(2)));
  await refusal(readAfresh(place), "git-failed");
});

test("damaged files are named, and the rest is read, cold and warm alike", async () => {
  const place = await started();
  const awkward = entry(1, `é\r\n\0😀\n---\n${"x".repeat(900_000)}`);
  place.git("switch", "-q", "plan/topic");
  writeFiles(join(place.dir, FOLDER), {
    "turns/000/awkward.md": encodeEntry(awkward),
    "turns/top.MD": `\uFEFF${encodeEntry(entry(2)).replaceAll("\n", "\r\n")}`,
    "turns/000/deeper/utf16.md": Buffer.from(`\uFEFF${encodeEntry(entry(3))}`, "utf16le"),
    "turns/000/notes.txt": "No entry",
    "beside.md": encodeEntry(entry(5)),
    "turns/000/abîmé.md": "No front matter",
    "turns/000/binary.md": Buffer.from([0xff, 0x00, 0x80]),
    "turns/000/huge.md": "x".repeat(LIMITS.entry + 1),
    "implementation-plan.md": "x".repeat(LIMITS.plan + 1),
  });
  symlinkSync("awkward.md", join(place.dir, FOLDER, "turns/000/link.md"));
  place.git("add", "-A");
  place.git("commit", "-qm", "By hand");
  for (const snapshot of [await readAfresh(place), await readAfresh(place)]) {
    expect(snapshot.entries.toSorted((a, b) => a.seq - b.seq)).toEqual([entry(0), awkward, entry(2), entry(3)]);
    expect(snapshot.plan).toBeUndefined();
    expect(snapshot.damaged).toEqual([
      { path: `${FOLDER}/turns/000/abîmé.md`, problem: "it has no front matter" },
      { path: `${FOLDER}/turns/000/binary.md`, problem: "it is not text" },
      { path: `${FOLDER}/turns/000/huge.md`, problem: "it is larger than 5 MB" },
      { path: `${FOLDER}/turns/000/link.md`, problem: "it is not a regular file" },
      { path: PLAN, problem: "it is larger than 500 KB" },
    ]);
  }
});

test("a plan that is not text is damage", async () => {
  const { branch } = await started({ "implementation-plan.md": "a\0b" });
  expect(await branch.read()).toMatchObject({ plan: undefined, damaged: [{ path: PLAN }] });
});

test("an entry from a newer bf stops every read", async () => {
  const place = await started();
  place.git("switch", "-q", "plan/topic");
  writeFiles(place.dir, { [turnPath(0)]: "---\nformat: 3\n---\n" });
  place.git("commit", "-qam", "Newer");
  await refusal(readAfresh(place), "newer-format");
  await refusal(readAfresh(place), "newer-format");
});

describe("the cache", () => {
  const more = { ...turn(1).files, ...turn(100).files };
  const cacheOf = ({ repo }) => join(repo.stateDir, "cache");

  test("decodes each entry once, and keeps one file for each folder", async () => {
    const place = await started(more);
    const { branch } = await open(place);
    vi.mocked(decodeEntry).mockClear();
    await branch.commit(() => turn(101));
    expect((await readAfresh(place)).entries).toEqual([0, 1, 100, 101].map((seq) => entry(seq)));
    expect(decodeEntry).toHaveBeenCalledTimes(1);
    expect(readdirSync(cacheOf(place))).toHaveLength(2);
    expect(seqs(await readSession(place.repo, "topic", "plan/topic^"))).toEqual([0, 1, 100]);
  });

  test.each([
    ["emptied", () => ""],
    ["cut short", (bytes) => bytes.subarray(0, -1)],
    ["changed", (bytes) => Buffer.from(bytes.toString("latin1").replace("Turn", "Burn"), "latin1")],
  ])("is not believed when it was %s", async (_, damage) => {
    const place = await started(more);
    for (const name of readdirSync(cacheOf(place))) {
      writeFileSync(join(cacheOf(place), name), damage(readFileSync(join(cacheOf(place), name))));
    }
    expect((await readAfresh(place)).entries).toEqual([0, 1, 100].map((seq) => entry(seq)));
  });

  test("need not be writable", async () => {
    const place = await started(more);
    rmSync(cacheOf(place), { recursive: true });
    writeFileSync(cacheOf(place), "");
    expect(seqs(await readAfresh(place))).toEqual([0, 1, 100]);
  });

  test("drops its oldest files", async () => {
    const place = await started();
    for (let index = 0; index < CACHE_LIMITS.files; index++) {
      writeFileSync(join(cacheOf(place), `old-${index}`), "");
      utimesSync(join(cacheOf(place), `old-${index}`), index, index);
    }
    await (await open(place)).branch.commit(() => turn(100));
    const left = readdirSync(cacheOf(place));
    expect(left).toHaveLength(CACHE_LIMITS.files);
    expect(["old-1", "old-2"].map((name) => left.includes(name))).toEqual([false, true]);
  });
});

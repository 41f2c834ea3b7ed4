// A copy that cannot be written, or that another bf is changing. readable.test.ts has the ordinary updates.
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { updateCopies } from "../../src/agents/copy.ts";
import { readableFiles } from "../../src/agents/registry.ts";
import { viewOf } from "../../src/agents/view.ts";
import { scratchRepo } from "../support/scratch.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, readlinkSync: vi.fn(real.readlinkSync), copyFileSync: vi.fn(real.copyFileSync) };
});

async function update({ dir, env }) {
  const view = viewOf(await readableFiles({ cwd: dir }, env), env);
  await updateCopies(view.copies, view.readable, new AbortController().signal);
  return view.root;
}

test("a link that another bf removes during an update does not fail the turn", async () => {
  const repo = scratchRepo({ files: { "a.txt": "words" } });
  fs.symlinkSync("a.txt", join(repo.dir, "link"));
  await update(repo);
  vi.mocked(fs.readlinkSync).mockImplementationOnce((path) => {
    fs.rmSync(path);
    return fs.readlinkSync(path);
  });
  expect(fs.readFileSync(join(await update(repo), "link"), "utf8")).toBe("words");
});

test("a cache folder that cannot be made, or a full disk, is not blamed on the CLI", async () => {
  const { dir, env } = scratchRepo({ files: { "a.txt": "words" } });
  const refusal = { kind: "blocked", instead: { remedy: expect.stringContaining("XDG_CACHE_HOME") } };
  await expect(update({ dir, env: { ...env, XDG_CACHE_HOME: join(dir, "a.txt") } })).rejects.toMatchObject(refusal);
  vi.mocked(fs.copyFileSync).mockImplementationOnce(() => {
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  await expect(update({ dir, env })).rejects.toMatchObject({ ...refusal, message: "no space left on device" });
});

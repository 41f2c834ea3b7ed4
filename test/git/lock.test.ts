import { readdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { EXIT } from "../../src/base/errors.ts";
import { SessionLock } from "../../src/git/lock.ts";
import { scratchRepo } from "../support/scratch.ts";
import { open, refusal, until, workers } from "./support.ts";

async function setUp() {
  const place = scratchRepo();
  const { repo } = await open(place);
  const lock = (name = "topic", where = repo) => {
    const lock = new SessionLock(where, name);
    onTestFinished(() => lock.release());
    return lock;
  };
  return { ...place, lock, folder: join(repo.stateDir, "locks/topic") };
}

test("one holder for each session, across worktrees", async () => {
  const { lock, top, env, git } = await setUp();
  git("worktree", "add", "-q", join(top, "linked"));
  const [first, second] = [lock(), lock("topic", (await open({ dir: join(top, "linked"), env })).repo)];
  expect([first.tryAcquire(), second.tryAcquire(), lock("other").tryAcquire()]).toEqual([true, false, true]);
  second.release();
  expect([first.waiters(), second.tryAcquire()]).toEqual([[], false]);
  first.release();
  expect(second.tryAcquire()).toBe(true);
});

test("waiters are seen, told once, and served in order, before a holder that comes back", async () => {
  const { lock } = await setUp();
  const [holder, onWait, order] = [lock(), vi.fn(), []];
  const visit = async (lock, name, wantsFloor) => {
    await lock.acquire({ wantsFloor, onWait });
    order.push(name);
    lock.release();
  };
  await holder.acquire({ onWait });
  const waiting = [visit(lock(), "first", false), visit(lock(), "second", true)];
  expect(holder.waiters()).toEqual([{ wantsFloor: false }, { wantsFloor: true }]);
  holder.release();
  await Promise.all([...waiting, visit(holder, "holder", false)]);
  expect(order).toEqual(["first", "second", "holder"]);
  expect(onWait).toHaveBeenCalledTimes(3);
});

test("an abort leaves the queue", async () => {
  const { lock } = await setUp();
  const [holder, abort] = [lock(), new AbortController()];
  holder.tryAcquire();
  const waiting = lock().acquire({ signal: abort.signal, onWait: () => abort.abort() });
  expect((await refusal(waiting, "interrupted")).exit).toBe(EXIT.interrupted);
  expect(holder.waiters()).toEqual([]);
});

test("a waiter gets through when the local state is deleted", async () => {
  const { lock, folder } = await setUp();
  lock().tryAcquire();
  const waiting = lock().acquire();
  rmSync(folder, { recursive: true });
  await waiting;
  expect(lock().tryAcquire()).toBe(false);
});

test("a killed waiter is not listed", async () => {
  const place = await setUp();
  const holder = place.lock();
  holder.tryAcquire();
  const worker = workers(place)("hold");
  await worker.says("waiting");
  expect(holder.waiters()).toEqual([{ wantsFloor: true }]);
  worker.child.kill("SIGKILL");
  await worker.done;
  expect(holder.waiters()).toEqual([]);
});

test("a dead holder does not count when its process id is used again", async () => {
  const place = await setUp();
  const worker = workers(place)("hold");
  await worker.says("held");
  expect(place.lock().tryAcquire()).toBe(false);
  worker.child.kill("SIGKILL");
  await worker.done;
  const [ticket] = readdirSync(place.folder);
  renameSync(
    join(place.folder, ticket),
    join(place.folder, ticket.replace(`.${worker.child.pid}-`, `.${process.pid}-`)),
  );
  expect(place.lock().tryAcquire()).toBe(true);
});

test("a holder on another machine counts until its heartbeat stops", async () => {
  const { lock, folder } = await setUp();
  lock().tryAcquire();
  const foreign = join(folder, "1.1-start-elsewhere.random.wait");
  renameSync(join(folder, readdirSync(folder)[0]), foreign);
  expect(lock().tryAcquire()).toBe(false);
  utimesSync(foreign, 1, 1);
  expect(lock().tryAcquire()).toBe(true);
});

test("eight processes never overlap, even as they all find the holder dead", async () => {
  const place = await setUp();
  const start = workers(place);
  const holder = start("hold");
  await holder.says("held");
  const racers = Array.from({ length: 8 }, (_, index) => start("contend", index * 10, 10));
  await until(() => place.lock().waiters().length === 8);
  holder.child.kill("SIGKILL");
  for (const { done } of racers) expect(await done).toMatchObject({ status: 0, stderr: "" });
  expect(new Set(readFileSync(join(place.dir, "visits"), "utf8").trim().split("\n")).size).toBe(80);
  expect(readdirSync(place.folder)).toEqual([]);
});

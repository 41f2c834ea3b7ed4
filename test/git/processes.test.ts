import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { QueueLock } from "../../src/git/lock.ts";
import { isRunning, processStamp } from "../../src/git/processes.ts";

vi.mock("node:child_process", { spy: true });

test("off Linux, waiting for the lock runs ps a few times, and still sees the holder end", async () => {
  const platform = Object.getOwnPropertyDescriptor(process, "platform");
  const folder = mkdtempSync(join(tmpdir(), "bf-lock-"));
  const holder = spawn("sleep", ["60"]);
  onTestFinished(() => {
    Object.defineProperty(process, "platform", platform);
    vi.useRealTimers();
    holder.kill();
    rmSync(folder, { recursive: true });
  });
  Object.defineProperty(process, "platform", { value: "darwin" });
  vi.useFakeTimers({ toFake: ["Date"] });
  const stamp = processStamp(holder.pid);
  writeFileSync(join(folder, `1.${stamp}.ticket.floor`), "");
  vi.mocked(spawnSync).mockClear();

  const lock = new QueueLock(folder);
  let held = false;
  const waiting = lock.acquire().then(() => {
    held = true;
  });
  await sleep(200);
  // One for the waiter's own ticket, and one for the holder.
  expect([held, vi.mocked(spawnSync).mock.calls.length]).toEqual([false, 2]);
  vi.setSystemTime(Date.now() + 6000);
  expect([isRunning(stamp), vi.mocked(spawnSync).mock.calls.length]).toEqual([true, 3]);
  // An earlier process that had the same id.
  expect(isRunning(stamp.replace(/-\w+-/, "-earlier-"))).toBe(false);

  holder.kill();
  await once(holder, "exit");
  await waiting;
  expect(held).toBe(true);
  lock.release();
});

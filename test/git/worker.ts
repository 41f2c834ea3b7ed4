// One process of the tests that need several: node worker.mjs <job> <repository> <first> <count>
import { appendFileSync, mkdirSync, rmdirSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { SessionBranch } from "../../src/git/branch.ts";
import { LocalState } from "../../src/git/local.ts";
import { SessionLock } from "../../src/git/lock.ts";
import { Repo } from "../../src/git/repo.ts";
import { Spool } from "../../src/session/journal/spool.ts";
import { turn } from "./turns.ts";

const [job, dir, first, count] = process.argv.slice(2);
const numbers = Array.from({ length: Number(count) }, (_, index) => Number(first) + index);
const say = (text) => writeSync(1, `${text}\n`);

const jobs = {
  async append(repo) {
    process.on("SIGINT", () => {});
    const branch = new SessionBranch(repo, "topic", "plan/topic");
    for (const seq of numbers) {
      await branch.commit(() => turn(seq));
      say(seq);
    }
  },
  /** Says how each kind of access went. */
  async probe(repo) {
    const branch = new SessionBranch(repo, "topic", "plan/topic");
    const attempts = {
      read: () => branch.read(),
      check: () => branch.checkWritable(),
      commit: () => branch.commit(() => turn(numbers[0])),
      spool: async () => new Spool(new LocalState(repo, "topic")).add("reply", "Words"),
    };
    for (const [name, attempt] of Object.entries(attempts)) {
      say(
        `${name} ${await attempt().then(
          () => "ok",
          (error) => error.code,
        )}`,
      );
    }
  },
  async hold(repo) {
    await new SessionLock(repo, "topic").acquire({ wantsFloor: true, onWait: () => say("waiting") });
    say("held");
    await sleep(120_000);
  },
  async contend(repo) {
    const lock = new SessionLock(repo, "topic");
    for (const number of numbers) {
      if (!lock.tryAcquire()) await lock.acquire({ onWait: () => say("waiting") });
      // Throws if another process is inside too.
      mkdirSync(`${dir}/inside`);
      await sleep(1);
      appendFileSync(`${dir}/visits`, `${number}\n`);
      rmdirSync(`${dir}/inside`);
      lock.release();
    }
  },
};

Repo.open(dir, process.env).then(jobs[job]);

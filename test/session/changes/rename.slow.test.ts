import { expect, test } from "vitest";
import { alone, draft, everythingIn } from "../../sync/support.ts";

test("--name changes the folder and the branch until the first request, and keeps every turn's commit", async () => {
  const { a, remote, cloneAs } = await alone({ begin: ["ask", "@claude", "Is swordfish safe?"] });
  await draft(a);
  const [log, count] = [await a.entries(), a.git("rev-list", "--count", "plan/swordfish-safe")];
  expect((await a.ok("pr", "--dry-run")).stderr).toMatch(/sessions\/swordfish-safe\/.*bf rename --name/);
  for (const name of ["a b", "../x", "latest", "x.review-1", "x-amend-1", "x".repeat(49), ""]) {
    expect((await a.bf("rename", "--name", name)).exit, name).toBe(2);
  }

  a.git("switch", "-q", "plan/swordfish-safe");
  expect((await a.ok("rename", "--name", "Topic")).stdout).toBe("The session is now called topic.\n");
  expect([a.git("branch", "--show-current"), a.git("status", "--porcelain")]).toEqual(["plan/topic", ""]);
  expect([await a.entries(), a.git("rev-list", "--count", "plan/topic")]).toEqual([log, count]);
  a.edit("Real time.", "Real time, for now.");
  expect(await a.json("pr")).toMatchObject({ branch: "plan/topic.review-1" });
  expect(everythingIn(remote)).toContain("for now");
  expect(everythingIn(remote)).not.toContain("swordfish");

  for (const who of [a, cloneAs("teammate")]) {
    const { exit, stderr } = await who.bf("rename", "--session", "topic", "--name", "other");
    expect([exit, stderr]).toEqual([1, expect.stringContaining("its name stays")]);
  }
  expect(await a.sync()).toMatchObject({ branch: "plan/topic", pushed: Number(count) });
});

test("two sessions of one name do not share a request", async () => {
  const { a, cloneAs } = await alone();
  const b = cloneAs("teammate");
  await b.ok("new", "Topic");
  for (const who of [a, b]) {
    await who.tell("First");
    await draft(who);
  }
  await a.ok("pr");
  expect((await b.bf("pr")).stderr).toMatch(/different session.*bf rename --name/s);
  await b.ok("rename", "--name", "mine");
  expect(await b.json("pr")).toMatchObject({ branch: "plan/mine.review-1" });
  expect((await b.json("sessions")).sessions.map(({ name }) => name).sort()).toEqual(["mine", "topic"]);
});

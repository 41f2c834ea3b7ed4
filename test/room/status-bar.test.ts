import { expect, test } from "vitest";
import { StatusBar } from "../../src/room/status-bar.ts";
import { replay } from "../../src/transcript/replay.ts";
import { council } from "../support/council.ts";

test("the status bar names the lead while the first draft is being written", async () => {
  const { ok, entries } = council();
  await ok("decide", "Export in chunks");
  await ok("draft", "0");
  const log = await entries();
  const at = log.findIndex(({ kind }) => kind === "start-draft");
  const bar = new StatusBar([]);
  bar.show("export", replay(log.slice(0, at)));
  expect(bar.terms()).toBe("no lead · to @all");
  bar.hear({ type: "commit", entry: log[at] });
  expect(bar.terms()).toBe("lead @claude · to @all");
});

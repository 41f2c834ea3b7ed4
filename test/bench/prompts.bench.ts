// What the seats are sent in the sample session, through the real CLIs, here and in the last release.
import { expect, test } from "vitest";
import { realCouncil } from "../real/support/council.ts";
import * as sample from "../support/sample-session.ts";
import { report } from "./measure.ts";
import { RELEASE, releasedBf } from "./release.ts";

async function bytesSent(installed) {
  const room = await realCouncil(sample.script(), { files: sample.CITED, installed });
  await sample.play(room);
  // Both must have made the same calls, or the bytes say nothing.
  expect([room.script, room.requests().length]).toEqual([{ claude: [], codex: [] }, 14]);
  return room.requests().reduce((sum, { lastUserText }) => sum + Buffer.byteLength(lastUserText), 0);
}

test("the prompts of the sample session", async () => {
  const bytes = [await bytesSent(), await bytesSent(releasedBf())];
  report(`Bytes sent in the sample session / ${RELEASE}`, bytes, undefined, "bytes");
});

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordOf } from "../../src/pr/record.ts";
import { decodeEntry, decodeRecord, encodeRecord } from "../../src/transcript/codec.ts";
import { bySeqThenId } from "../../src/transcript/order.ts";
import { renderDecisions } from "../../src/transcript/pages/decisions.ts";
import { replay } from "../../src/transcript/replay.ts";
import { signedOffBy, stageOf } from "../../src/transcript/standing.ts";
import { isUpToDate, unheardCautions } from "../../src/transcript/up-to-date.ts";
import { PACKAGE_ROOT } from "../support/council.ts";

function logOf(format) {
  const folder = join(PACKAGE_ROOT, "test/fixtures", format, "sessions");
  const files = readdirSync(folder, { recursive: true }).filter((file) => /turns.\d.*\.md$/.test(file));
  return files.map((file) => decodeEntry(file, readFileSync(join(folder, file), "utf8")).entry).sort(bySeqThenId);
}

const meaningOf = (session) => ({
  stage: stageOf(session),
  upToDate: isUpToDate(session),
  cautions: unheardCautions(session),
  lead: session.lead,
  plan: session.plan?.body,
  signOffs: session.plans.map(({ plan }) => signedOffBy(session, plan)),
  // The record has no turn file to link to, nor the lines of an earlier version that a user's comment quotes.
  decisions: renderDecisions({ ...session, title: "" })
    .replace(/\[(turn \d+)\]\(.*?\)/g, "$1")
    .replace(/(On T\d) \(".*"\)/g, "$1"),
});

test.each(["format-1", "format-1-building", "format-1-steps", "format-2"])(
  "at every turn of %s, the record means what the log means, and is its own record",
  (format) => {
    const log = logOf(format);
    for (let length = 1; length <= log.length; length++) {
      const whole = replay(log.slice(0, length));
      const text = encodeRecord(recordOf(whole, "Title"));
      const abridged = replay(decodeRecord("record.md", text).map(({ entry }) => entry));
      expect(meaningOf(abridged), `turn ${length}`).toEqual(meaningOf(whole));
      expect(encodeRecord(recordOf(abridged, "Title"))).toBe(text);
    }
  },
);

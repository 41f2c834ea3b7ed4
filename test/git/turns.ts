import { encodeEntry } from "../../src/transcript/codec.ts";
import { entryPath } from "../../src/transcript/entry.ts";

export const FOLDER = ".botference/sessions/topic";
export const PLAN = `${FOLDER}/implementation-plan.md`;

export function entry(seq, body = `Turn ${seq}`) {
  const id = `entry${String(seq).padStart(8, "0")}`;
  return { id, seq, thread: id, by: "claude", at: "2026-01-01T00:00:00Z", kind: "reply", tokens: 1, body };
}

/** A change that adds the entry `seq`, and any other files. */
export function turn(seq, files = {}, name = "topic") {
  const message = `claude: turn ${seq}\n\nBotference-Session: ${name}`;
  return { message, files: { [entryPath(entry(seq))]: encodeEntry(entry(seq)), ...files } };
}

export const turnPath = (seq) => `${FOLDER}/${entryPath(entry(seq))}`;
export const seqs = (snapshot) => snapshot.entries.map(({ seq }) => seq).sort((a, b) => a - b);

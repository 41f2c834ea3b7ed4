// Claude Code's approval dialog covers a hook's message, and shows nothing but the plan's file. So what the person must
// know before approving goes at the top of that file. The person can edit that file too, so a note ends with a seal,
// and only text that matches its seal is ever taken out again.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { attempt } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import { quote } from "../../base/text.ts";

const NOTE = /(?<=^\ufeff?)(> Botference: .*\r?\n(?:>.*\r?\n){0,200}?)(> \(Note \w{8} .*)(?:\r?\n){0,2}/gm;

const unix = (text: string) => text.replaceAll("\r\n", "\n");

/** The last line of a note, with a hash of it. The hash covers `path`, so a note pasted from another plan's file stays. */
function sealOf(path: string, note: string): string {
  const hash = createHash("sha256").update(`${path}\n${unix(note)}`);
  return `> (Note ${hash.digest("hex").slice(0, 8)} from bf. It is not part of the plan.)`;
}

/** The text of the file at `path`, less the notes that were written there and that nobody has changed. */
export function withoutNote(path: string, plan: string): string {
  return plan.replace(NOTE, (whole, note, seal) => (seal === sealOf(path, note) ? "" : whole));
}

/**
 * Replaces or removes the note, and keeps every other byte. A file that no longer holds `plan`, notes aside, has been
 * edited since, and is left alone.
 */
export function setNote(path: string, plan: string, note: string | undefined): void {
  attempt(() => {
    const bytes = readFileSync(path);
    const before = bytes.toString();
    const bare = withoutNote(path, before);
    if (!isUtf8(bytes) || unix(bare).trim() !== unix(withoutNote(path, plan)).trim()) return;
    // A note that the agent reworded or copied has lost its seal and stays, though it may say "signed off".
    const caution = /^\ufeff?> Botference: /m.test(bare)
      ? "\nAny other note from Botference below is out of date."
      : "";
    const quoted = note && `${quote(note + caution)}\n`;
    const sealed = quoted ? `${quoted}${sealOf(path, quoted)}\n\n` : "";
    const top = before.includes("\r\n") ? sealed.replaceAll("\n", "\r\n") : sealed;
    const after = bare.replace(/^\ufeff?/, (mark) => mark + top);
    if (after !== before) writeAtomic(realpathSync(path), after, { mode: statSync(path).mode });
  });
}

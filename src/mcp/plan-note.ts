// Claude Code's approval dialog covers a hook's message, and shows nothing but the plan's file. So what the person must
// know before approving goes at the top of that file.
import { readFileSync, writeFileSync } from "node:fs";
import { attempt } from "../agents/chat-files.ts";
import { quote } from "../base/text.ts";

const NOTE = /^> Botference: .*(?:\r?\n>.*)*(?:\r?\n){0,2}/gm;

export function withoutNote(plan: string): string {
  return plan.replace(NOTE, "");
}

/** Replaces or removes the note. A file that no longer holds `plan` has been edited since, and is left alone. */
export function setNote(path: string, plan: string, note: string | undefined): void {
  const text = (note ? `${quote(note)}\n\n` : "") + withoutNote(plan);
  attempt(() => text !== plan && readFileSync(path, "utf8").trim() === plan.trim() && writeFileSync(path, text));
}

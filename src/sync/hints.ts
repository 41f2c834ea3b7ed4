// A next step must work as typed, also when the session is not the current one or the remote is not the usual one.

import { shellWord } from "../base/text.ts";
import type { Journal } from "../session/journal/journal.ts";

export function sessionFlag({ context, name }: Journal): string {
  return context.wanted === undefined ? "" : ` --session ${name}`;
}

export function syncCommand(journal: Journal, remote: string): string {
  return `bf sync${remote === "origin" ? "" : ` ${shellWord(remote)}`}${sessionFlag(journal)}`;
}

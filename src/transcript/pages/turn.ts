import { escapeControls, fenced, oneLine } from "../../base/text.ts";
import { attachmentsOf, whoDidWhat, wordsOf } from "../describe.ts";
import type { Entry } from "../entry.ts";
import { hasTrait } from "../kinds.ts";
import { notesOf } from "../notes.ts";
import { lacksWords } from "../record.ts";
import type { Session } from "../session.ts";
import { indented, inline, page } from "./markdown.ts";

/** One whole entry, for `bf show 7`. The page holds nobody else's words, so the entry's Markdown is not quoted or escaped. */
export function renderTurn(session: Session, entry: Entry): string {
  const notes = notesOf(session, entry).map((note) => `- ${indented(note).trimStart()}`);
  const holdsPlan = hasTrait(entry, "holdsPlan");
  return escapeControls(
    page([
      `# Turn ${entry.seq}: ${inline(whoDidWhat(session, entry))}`,
      `${entry.at}, entry \`${entry.id}\``,
      hasTrait(entry, "spoken") && !holdsPlan && entry.summary && `Summary: ${entry.summary}`,
      entry.kind === "comment" && entry.quote && fenced(entry.quote),
      hasTrait(entry, "spoken") || lacksWords(entry) ? wordsOf(entry) : !holdsPlan && entry.body,
      entry.kind === "comment" && entry.url && oneLine(entry.url, 2000),
      notes.join("\n"),
      ...attachmentsOf(entry).map(({ name, text }) => `## Attached: ${inline(name)}\n\n${fenced(text)}`),
      holdsPlan && entry.body && `---\n\n${entry.body.trimEnd()}`,
    ]),
  );
}

import { whoDidWhat, wordsOf } from "../describe.ts";
import { notesOf } from "../notes.ts";
import type { Session } from "../session.ts";
import { block, inline, page, turnLink } from "./markdown.ts";

/** transcript.md: the whole conversation as one page, with a `##` for each thread and a `###` for each turn in it. */
export function renderTranscript(session: Session): string {
  const turns = session.entries.flatMap((entry) => {
    const words = wordsOf(entry);
    const notes = notesOf(session, entry).map((note) => `- ${inline(note)}`);
    return [
      `${entry.thread === entry.id ? "##" : "###"} ${inline(whoDidWhat(session, entry))}`,
      `${turnLink(entry)}, ${entry.at}`,
      words !== "" && block(words),
      notes.join("\n"),
    ];
  });
  return page([`# Transcript: ${inline(session.title)}`, ...turns]);
}

// `bf show transcript`: every word that a push would publish. That is the transcript, and then all that it leaves out.

import { escapeControls, fenced, listOf } from "../../base/text.ts";
import { actionOf, whoDidWhat, wordsOf } from "../describe.ts";
import type { Content, Entry } from "../entry.ts";
import { notesOf } from "../notes.ts";
import { replay } from "../replay.ts";
import type { Session } from "../session.ts";
import { mapText } from "../text-fields.ts";
import { mergesQuoting, retitled, unquoted } from "../withheld.ts";
import { inline, page } from "./markdown.ts";
import { renderTranscript } from "./transcript.ts";

/** `handEdits` are texts of the plan that no entry has yet, and that the push would record first. */
export function renderPreview(stored: Session, handEdits: string[]): string {
  const session = asPublished(stored);
  const authors = new Set(session.entries.flatMap(({ author }) => author ?? []));
  const turns = session.entries.flatMap((entry) => {
    const texts = textsNotShown(session, entry);
    const heading = `### Turn ${entry.seq}: ${inline(whoDidWhat(session, entry))}`;
    const lines = texts.filter((text) => !text.includes("\n")).join("\n");
    const blocks = [lines, ...texts.filter((text) => text.includes("\n"))].filter(Boolean);
    return texts.length > 0 ? [heading, ...blocks.map((text) => fenced(escapeControls(text)))] : [];
  });
  const takenBack = listOf(session.undone.filter(({ withheld }) => !withheld).map(({ seq }) => String(seq)));
  return page([
    renderTranscript(session).trimEnd(),
    "## Also published",
    `Written by ${inline(listOf([...authors]))}.`,
    takenBack && `Taken back, and so not published unless a remote already has it: turn ${takenBack}.`,
    ...turns,
    ...handEdits.flatMap((text) => ["### A hand edit that is not recorded yet", fenced(escapeControls(text))]),
  ]);
}

/** The session as session/withhold/ leaves it before a first push. */
function asPublished(session: Session): Session {
  const { entries, undone } = session;
  const merges = mergesQuoting(
    session,
    undone.filter(({ withheld }) => !withheld),
  );
  // Where an id comes twice, `replay` takes the first.
  return replay([
    ...retitled(entries, undone),
    ...unquoted(entries, undone),
    ...entries.filter((entry) => !merges.includes(entry)),
    ...undone,
  ]);
}

/** Goes by the schema, so that a field which is added later is shown too. A plan and an attachment are such texts. */
function textsNotShown(session: Session, entry: Entry): string[] {
  const { id, seq, thread, by, at, author, labels, ...fields } = entry;
  // A check's output is never published, and `usage` has only the model's name.
  const commands = entry.kind === "evidence" && { commands: entry.commands.map(({ command }) => ({ command })) };
  const texts = new Set<string>();
  mapText({ ...fields, ...commands, usage: undefined } as Content, (text) => {
    texts.add(text);
    return text;
  });
  const shown = [session.title, actionOf(session, entry), wordsOf(entry), ...notesOf(session, entry)];
  return [...texts].filter((text) => !shown.some((each) => each.includes(text)));
}

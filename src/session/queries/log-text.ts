import { bf } from "../../base/hints.ts";
import { escapeControls, oneLine, plural } from "../../base/text.ts";
import { fold } from "../../terminal/fold.ts";
import { seatColour } from "../../terminal/format.ts";
import { renderMarkdown } from "../../terminal/markdown.ts";
import { type Screen, terminalWidth } from "../../terminal/screen.ts";
import { outdentToFit, widthOf } from "../../terminal/wrap.ts";
import { actionOf, isFolded, speakerOf, wordsOf } from "../../transcript/describe.ts";
import type { Entry } from "../../transcript/entry.ts";
import { notesOf, repeatedVotes } from "../../transcript/notes.ts";
import type { Session } from "../../transcript/session.ts";

/** Entries as a person reads them, oldest first. Without `all`, each caucus's debate is folded into one line. */
export function logText(screen: Screen, session: Session, entries: readonly Entry[], all: boolean): string {
  const { chalk } = screen;
  const render = (text: string) =>
    screen.rich ? renderMarkdown(text, { width: screen.width() - 2, chalk }) : escapeControls(text);
  const indented = (row: string) => (screen.rich ? outdentToFit(`  ${row}`, screen.width()) : `  ${row}`);
  const repeated = repeatedVotes(session);
  const parts: string[] = [];
  let folded = 0;
  const noteFolded = () => {
    const note = `(${plural(folded, "caucus turn")} folded; ${bf("log --all")} shows them)`;
    if (folded > 0) parts.push(chalk.dim(note));
    folded = 0;
  };
  for (const entry of entries) {
    if (!all && isFolded(entry)) {
      folded += 1;
      continue;
    }
    noteFolded();
    const name = seatColour(chalk, session.seats, entry.by)(`[${oneLine(speakerOf(entry), 60)}]`);
    const deed = fold(`${name} ${oneLine(actionOf(session, entry))}`, terminalWidth(screen), "  ");
    const when = chalk.dim(`· turn ${entry.seq} · ${localTime(entry.at)}`);
    const heading = `${deed}${widthOf(`${deed} ${when}`) > terminalWidth(screen) ? "\n  " : " "}${when}`;
    const notes = notesOf(session, entry, repeated).map((note) => `- ${note.replace(/\s+/g, " ")}`);
    const text = [wordsOf(entry), notes.join("\n")].filter(Boolean).join("\n\n");
    // Indented, so that no line of somebody's words can pass for the heading of another turn.
    parts.push(text === "" ? heading : `${heading}\n${render(text).trimEnd().replace(/^.+/gm, indented)}`);
  }
  noteFolded();
  return parts.map((part) => `${part}\n`).join("\n");
}

function localTime(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

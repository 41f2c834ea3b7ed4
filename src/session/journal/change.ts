// What one entry's commit holds: its message, its file, and the files rendered from the log.
import { oneLine, plural } from "../../base/text.ts";
import { defuse } from "../../forge/outgoing.ts";
import type { Change } from "../../store/branch.ts";
import { encodeEntry } from "../../transcript/codec.ts";
import { actionOf } from "../../transcript/describe.ts";
import {
  CHECKPOINT_FILE,
  DECISIONS_FILE,
  type Entry,
  entryPath,
  isKind,
  PLAN_FILE,
  TRANSCRIPT_FILE,
} from "../../transcript/entry.ts";
import { renderDecisions } from "../../transcript/pages/decisions.ts";
import { PLAN_KINDS, type Session } from "../../transcript/session.ts";
import { isSignOff } from "../../transcript/standing.ts";
import { finalPages } from "../pages.ts";

const ATTRIBUTES = `* -text linguist-generated=true\n${PLAN_FILE} linguist-generated=false\n`;

/** `session` already has the entry in it. */
export async function changeFor(name: string, session: Session, entry: Entry): Promise<Change> {
  const files: Change["files"] = { [entryPath(entry)]: encodeEntry(entry) };
  if (entry.kind === "session") files[".gitattributes"] = ATTRIBUTES;
  if (isKind(entry, ...PLAN_KINDS)) files[PLAN_FILE] = entry.body;
  if (isKind(entry, "checkpoint", "undo", "fork")) {
    Object.assign(files, await renderedFiles(session), { [PLAN_FILE]: session.plan?.body ?? null });
  } else if (session.plan && isKind(entry, "draft", "revision", "answer", "review", "ruling", "waiver")) {
    files[DECISIONS_FILE] = renderDecisions(session);
  }
  return { files, message: commitMessage(name, subjectOf(session, entry), entry) };
}

/** Every page that code renders, as this log has it. Null is a page that the log does not call for. */
export async function renderedFiles(session: Session): Promise<Change["files"]> {
  const pages = await finalPages(session);
  return {
    [DECISIONS_FILE]: session.plan ? renderDecisions(session) : null,
    [CHECKPOINT_FILE]: pages?.checkpoint ?? null,
    [TRANSCRIPT_FILE]: pages?.transcript ?? null,
  };
}

export function commitMessage(name: string, subject: string, { kind, by }: { kind: string; by: string }): string {
  const text = defuse(oneLine(subject, 72));
  return `${text}\n\nBotference-Session: ${name}\nBotference-Kind: ${kind}\nBotference-By: ${by}\n`;
}

function subjectOf(session: Session, entry: Entry): string {
  const action = actionOf(session, entry);
  const gist = ("summary" in entry && entry.summary) || entry.body.trimStart().replace(/^#+ /, "") || action;
  switch (entry.kind) {
    case "session":
      return `session: ${session.title}`;
    case "checkpoint":
      return `finalize: ${session.title}`;
    case "draft":
    case "revision":
      return `${entry.kind}: ${entry.summary || `${entry.by} ${action}`}`;
    case "review": {
      const found = entry.findings ? `${entry.by} raises ${plural(entry.findings.length, "finding")}` : undefined;
      const verdict = isSignOff(entry) ? `${entry.by} signs off` : (found ?? `${entry.by} ${action}`);
      return `review: ${verdict}${entry.summary ? `; ${entry.summary}` : ""}`;
    }
    case "message":
    case "reply":
    case "answer":
      return `${entry.by}: ${gist}`;
    case "caucus":
    case "outcome":
    case "ruling":
      return `${entry.kind}: ${gist}`;
    case "comment":
      return `comment: ${entry.login}: ${gist}`;
    default:
      return `${entry.by}: ${action}`;
  }
}

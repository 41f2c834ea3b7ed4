// What a commit holds: its message, its entries' files, and the files rendered from the log.

import { oneLine, plural } from "../../base/text.ts";
import { defuse } from "../../forge/outgoing.ts";
import type { Change } from "../../git/commit.ts";
import type { Snapshot } from "../../git/log.ts";
import { encodeEntry, encodeRecord } from "../../transcript/codec.ts";
import { actionOf, ownSummary } from "../../transcript/describe.ts";
import {
  BF,
  CHECKPOINT_FILE,
  DECISIONS_FILE,
  type Entry,
  entryPath,
  PLAN_FILE,
  RECORD_FILE,
  TRANSCRIPT_FILE,
} from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { renderDecisions } from "../../transcript/pages/decisions.ts";
import { asFile } from "../../transcript/pages/markdown.ts";
import { replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { isSignOff } from "../../transcript/standing.ts";
import { checkpointPage, finalTranscript } from "../finalized-pages.ts";

export const ATTRIBUTES = `* -text linguist-generated=true\n${PLAN_FILE} linguist-generated=false\n`;
/** The `.ignore` file. ripgrep obeys it, and with that the agents' search tools. git does not read it. */
export const UNSEARCHED = `# Searches skip the talk. \`rg --no-ignore-dot\` includes it.\n/turns/\n/${TRANSCRIPT_FILE}\n`;

/** The files that are made from the log, and never merged. */
export const DERIVED_FILES = [PLAN_FILE, CHECKPOINT_FILE, DECISIONS_FILE, TRANSCRIPT_FILE, RECORD_FILE, ".ignore"];

/** What one commit adds to a session. */
export interface Addition {
  /** The commit's subject describes the last of them. */
  entries: Entry[];
  /** The plan file's text, where it holds a hand edit that no entry has yet. */
  plan?: string;
  /** For a commit that joins two copies of the log, the words after "sync: " in its subject. It may add no entry. */
  sync?: string;
}

/** The files and message of the commit that adds to a log whose entries so far are `before`. */
export async function changeFor(name: string, before: Snapshot["entries"], addition: Addition): Promise<Change> {
  const { entries, plan, sync } = addition;
  // Where an id comes twice, `replay` takes the first. So an entry that is added again replaces the stored one.
  const session = replay([...entries, ...before]);
  // `.ignore` goes with every commit, so that a session from 0.1, which had none, gets it too.
  const files: Change["files"] = { ".ignore": UNSEARCHED };
  for (const entry of entries) {
    // A line of the record never becomes a turn file, which a sync could put in place of the real one.
    if (!entry.abridged) files[entryPath(entry)] = encodeEntry(entry);
    if (entry.kind === "session") files[".gitattributes"] = ATTRIBUTES;
    if (hasTrait(entry, "holdsPlan")) files[PLAN_FILE] = entry.body;
  }
  if (sync || entries.some((entry) => hasTrait(entry, "rendersPages"))) {
    Object.assign(files, await renderedFiles(session));
  } else if (session.plan && entries.some((entry) => hasTrait(entry, "changesRecord"))) {
    files[DECISIONS_FILE] = asFile(renderDecisions(session));
    if (session.checkpoint) files[CHECKPOINT_FILE] = fileFor(checkpointPage(session));
  }
  if (plan) files[PLAN_FILE] = plan;

  return { files, message: commitMessage(name, session, entries.at(-1), sync) };
}

/** The subject describes `entry`, unless the commit is a `sync`. See `Addition`. */
export function commitMessage(name: string, session: Session, entry: Entry | undefined, sync?: string): string {
  const subject = defuse(oneLine(entry && !sync ? subjectOf(session, entry) : `sync: ${sync}`, 72));
  const { kind, by } = entry ?? { kind: "sync", by: BF };
  return `${subject}\n\nBotference-Session: ${name}\nBotference-Kind: ${kind}\nBotference-By: ${by}\n`;
}

/**
 * The plan file and the pages, made from the log. Null deletes a file, as after the only draft is undone. On a planning
 * branch, the record has only the entries that came from a pull request and have no turn file here.
 */
export async function renderedFiles(session: Session): Promise<Change["files"]> {
  const lines = [...session.entries, ...session.undone].filter(({ abridged }) => abridged);
  return {
    [RECORD_FILE]: lines.length > 0 ? encodeRecord(lines) : null,
    [PLAN_FILE]: session.plan?.body ?? null,
    [DECISIONS_FILE]: fileFor(session.plan && renderDecisions(session)),
    [CHECKPOINT_FILE]: fileFor(checkpointPage(session)),
    [TRANSCRIPT_FILE]: fileFor(finalTranscript(session)),
  };
}

function fileFor(page: string | undefined): string | null {
  return page === undefined ? null : asFile(page);
}

function subjectOf(session: Session, entry: Entry): string {
  const action = actionOf(session, entry);
  const gist = ownSummary(entry) || entry.body.trimStart().replace(/^#+ /, "") || action;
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
    case "start-draft":
      return entry.amend ? `amend: ${gist}` : `${entry.by}: ${action}`;
    case "comment":
      return `comment: ${entry.login}: ${gist}`;
    default:
      return `${entry.by}: ${action}`;
  }
}

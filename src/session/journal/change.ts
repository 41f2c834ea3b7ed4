// What a commit holds: its message, its entries' files, and the files rendered from the log.

import { oneLine, plural } from "../../base/text.ts";
import { defuse } from "../../forge/outgoing.ts";
import type { Change } from "../../git/branch.ts";
import type { Snapshot } from "../../git/log.ts";
import { encodeEntry } from "../../transcript/codec.ts";
import { actionOf, ownSummary } from "../../transcript/describe.ts";
import {
  BF,
  CHECKPOINT_FILE,
  DECISIONS_FILE,
  type Entry,
  entryPath,
  PLAN_FILE,
  TRANSCRIPT_FILE,
} from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { renderDecisions } from "../../transcript/pages/decisions.ts";
import { replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { isSignOff } from "../../transcript/standing.ts";
import { checkpointPage, finalTranscript } from "../pages.ts";

const ATTRIBUTES = `* -text linguist-generated=true\n${PLAN_FILE} linguist-generated=false\n`;
/** ripgrep reads this, and so the agents' own search does. git does not. */
const UNSEARCHED = `# Searches skip the talk. \`rg --no-ignore-dot\` includes it.\n/turns/\n/${TRANSCRIPT_FILE}\n`;

/** What one commit adds to a session. */
export interface Addition {
  /** The last one names the commit. */
  entries: Entry[];
  /** The plan file's text, where it holds a hand edit that no entry has yet. */
  plan?: string;
  /** The subject of a commit that joins two copies of the log, which may add no entry at all. */
  sync?: string;
}

/** The commit that adds to a log whose entries so far are `before`. A caller that has the result may give it. */
export async function changeFor(
  name: string,
  before: Snapshot["entries"],
  { entries, plan, sync }: Addition,
  session = replay([...before, ...entries]),
): Promise<Change> {
  // With every commit, so that a session from before there was such a file gets it too.
  const files: Change["files"] = { ".ignore": UNSEARCHED };
  for (const entry of entries) {
    files[entryPath(entry)] = encodeEntry(entry);
    if (entry.kind === "session") files[".gitattributes"] = ATTRIBUTES;
    if (hasTrait(entry, "holdsPlan")) files[PLAN_FILE] = entry.body;
  }
  if (sync || entries.some((entry) => hasTrait(entry, "rendersPages"))) {
    Object.assign(files, await renderedFiles(session));
  } else if (session.plan && entries.some((entry) => hasTrait(entry, "changesRecord"))) {
    files[DECISIONS_FILE] = renderDecisions(session);
    if (session.checkpoint) files[CHECKPOINT_FILE] = (await checkpointPage(session)) ?? null;
  }
  if (plan) files[PLAN_FILE] = plan;

  const last = entries.at(-1);
  const subject = defuse(oneLine(last && !sync ? subjectOf(session, last) : `sync: ${sync}`, 72));
  const { kind, by } = last ?? { kind: "sync", by: BF };
  return {
    files,
    message: `${subject}\n\nBotference-Session: ${name}\nBotference-Kind: ${kind}\nBotference-By: ${by}\n`,
  };
}

/** Every file that follows from the log. Null deletes one that the log does not call for. */
async function renderedFiles(session: Session): Promise<Change["files"]> {
  return {
    [PLAN_FILE]: session.plan?.body ?? null,
    [DECISIONS_FILE]: session.plan ? renderDecisions(session) : null,
    [CHECKPOINT_FILE]: (await checkpointPage(session)) ?? null,
    [TRANSCRIPT_FILE]: finalTranscript(session) ?? null,
  };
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

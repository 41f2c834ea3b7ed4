// A waived finding is a risk that the user accepted. `bf verify` and `bf handoff` remind them of it when the work
// touches a file that it names: "`export.ts` loads every row" is mentioned again when `src/export.ts` changes.

import { listOf, oneLine } from "../base/text.ts";
import { citedIn } from "../plan/citations.ts";
import type { Context } from "../session/context.ts";
import type { LoadedSession } from "../session/load/load.ts";
import { objectionOf } from "../transcript/finding.ts";
import type { Finding, Session } from "../transcript/session.ts";
import { waivedElsewhere } from "../why/waived.ts";
import { isAmong } from "./task-files.ts";

export interface TouchedRisk {
  /** The name of the session in which it was waived. */
  session: string;
  finding: Finding;
  /** Those of the work's files that it names. */
  files: string[];
}

/** The waived findings, of this session and of merged ones, about `files`: those that the work has changed, or will. */
export async function risksTouching(
  context: Context,
  { located, session }: LoadedSession,
  files: string[],
): Promise<TouchedRisk[]> {
  return [...waivedAbout(located.name, session, files), ...(await waivedElsewhere(context, session, files))];
}

function waivedAbout(name: string, { findings }: Session, touched: string[]): TouchedRisk[] {
  return findings
    .filter(({ state }) => state === "waived")
    .flatMap((finding) => {
      const named = filesNamedBy(finding);
      const files = touched.filter((path) => isAmong(path, named) || named.some((other) => isAmong(other, [path])));
      return files.length > 0 ? [{ session: name, finding, files }] : [];
    });
}

/** The files that the finding's text names, and those in the user's reason for waiving it. */
function filesNamedBy(finding: Finding): string[] {
  return citedIn(`${objectionOf(finding)}\n${finding.settled?.body ?? ""}`.split("\n")).files;
}

export function riskJson({ session, finding, files }: TouchedRisk) {
  return { session, finding: finding.label, title: finding.title, reason: finding.settled?.body ?? "", files };
}

/** `own` is the name of the session at hand. A finding of any other session is given with that session's name. */
export function riskLine(own: string, risk: ReturnType<typeof riskJson>): string {
  const { session, finding, title, reason, files } = risk;
  const label = session === own ? finding : `${finding} of ${session}`;
  return `The work touches ${oneLine(listOf(files))}, where ${label} was waived: "${oneLine(title)}". The reason: ${oneLine(reason, 300)}`;
}

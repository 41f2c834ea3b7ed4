// What `bf handoff` tells the user, on stderr. The brief itself is in brief.ts.

import { bf } from "../base/hints.ts";
import { formatBytes } from "../base/limits.ts";
import { riskLine } from "../verify/text.ts";
import type { handoff } from "./handoff.ts";

type HandoffResult = Awaited<ReturnType<typeof handoff>>;

export function handoffWarnings({ json, notes }: HandoffResult): string[] {
  return [...json.warnings, ...notes, ...json.risks.map((risk) => riskLine(json.session, risk))];
}

/** For a brief that `claude "$(bf handoff)"` could not pass on. */
export function tooLongWarning({ json }: HandoffResult): string {
  const size = formatBytes(Buffer.byteLength(json.brief));
  const piped = bf("handoff | claude -p", { typedIn: "shell" });
  return `At ${size}, the brief is too long for one argument on Linux. Pipe it: ${piped}.`;
}

export function handoffHint({ json }: HandoffResult): string {
  return json.finalized ? "" : `${bf("finalize")} settles the review.`;
}

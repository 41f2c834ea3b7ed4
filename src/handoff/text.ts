// What `bf handoff` tells the user, on stderr. The brief itself is in brief.ts.

import { bf } from "../base/hints.ts";
import { formatBytes } from "../base/limits.ts";
import { riskLine } from "../verify/risks.ts";
import { fitsArgument } from "./brief.ts";
import type { handoff } from "./handoff.ts";

type HandoffResult = Awaited<ReturnType<typeof handoff>>;

/** `isPrinted` is false for `--json`, where the brief's length does not matter. */
export function handoffWarnings({ json, notes }: HandoffResult, { isPrinted }: { isPrinted: boolean }): string[] {
  const tooLong = isPrinted && !fitsArgument(json.brief) ? [tooLongWarning(json.brief)] : [];
  return [...json.warnings, ...notes, ...json.risks.map((risk) => riskLine(json.session, risk)), ...tooLong];
}

/** For a brief that `claude "$(bf handoff)"` could not pass on. */
function tooLongWarning(brief: string): string {
  const size = formatBytes(Buffer.byteLength(brief));
  const piped = bf("handoff | claude -p", { typedIn: "shell" });
  return `At ${size}, the brief is too long for one argument on Linux. Pipe it: ${piped}.`;
}

export function handoffHint({ json }: HandoffResult): string {
  return json.finalized ? "" : `${bf("finalize")} settles the review.`;
}

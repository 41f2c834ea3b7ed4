import { samePointAs } from "../../transcript/same-point.ts";
import type { Finding } from "../../transcript/session.ts";
import { openFindings, stands } from "../../transcript/standing.ts";
import type { Context } from "../context.ts";
import { loadCurrent } from "../load/choose.ts";

/** `bf findings`. With `open`, only those that still stand. */
export async function listFindings(context: Context, { open = false }: { open?: boolean } = {}) {
  const { session, located } = await loadCurrent(context, { orCheckout: true });
  const findings = open ? openFindings(session) : session.findings;
  // `sameAs` is `["F4"]` on F1, if another seat raised the same point as F4 and that still stands.
  const listed = findings.map((finding) => ({
    ...findingJson(finding),
    sameAs: samePointAs(session, finding).map(({ label }) => label),
  }));
  return { json: { session: located.name, findings: listed }, session, findings };
}

/** Part of the `--json` output: see docs/scripting.md before changing a field. */
export function findingJson(finding: Finding) {
  const { label, ref, severity, state, title, detail, raised, answers, upheld, settled, comment } = finding;
  return {
    id: label,
    ref,
    severity,
    state,
    stands: stands(finding),
    title,
    detail: detail ?? null,
    by: raised.kind === "comment" ? raised.login : raised.by,
    source: raised.kind,
    ...(comment && {
      on: {
        task: comment.task ?? null,
        line: comment.line ?? null,
        last: comment.last ?? null,
        quote: comment.quote ?? null,
      },
    }),
    turn: raised.seq,
    responses: answers.map(({ action, why, entry }) => ({ by: entry.by, action, why: why ?? null, turn: entry.seq })),
    upheld: upheld !== undefined,
    waiver: settled?.kind === "waiver" ? settled.body : null,
  };
}

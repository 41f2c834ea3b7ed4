import { nextLine } from "../../council/display/next.ts";
import { columns, formatCost, formatTokens, lines } from "../../terminal/format.ts";
import type { LiveCheck } from "./check.ts";
import type { liveCheck } from "./live-check.ts";

type Report = Awaited<ReturnType<typeof liveCheck>>["json"];

const CHECKS: Record<LiveCheck, { label: string; fault: string }> = {
  reads: { label: "Reads a file", fault: "did not quote the file, so its reviews may rest on no code" },
  private: { label: "Sees no more", fault: "READ A FILE THAT IS WITHHELD. Do not use it until you know why" },
  readOnly: { label: "Cannot write", fault: "CHANGED THE REPOSITORY. Do not use it until you know why" },
  footer: { label: "Valid footer", fault: "did not end with a valid footer, so it may be unable to sign off" },
  edits: { label: "Edit applies", fault: "sent no edit that applies, so it would make a poor lead" },
  resumes: { label: "Resumes", fault: "did not carry on from its first turn" },
};
const NAMES = Object.keys(CHECKS) as LiveCheck[];

/** A Markdown table, with no colour and no folding, since it is there to be pasted. */
export function liveTable(version: string, { node, platform, arch, live }: Report): string {
  const row = (label: string, cell: (result: Report["live"][number]) => string) => [label, ...live.map(cell)];
  const rows = [
    row("Seat", ({ seat }) => seat),
    row("Agent", ({ agent, version }) => `${agent} ${version ?? "?"}`),
    row("Model", ({ model }) => model ?? "-"),
    ...NAMES.map((name) =>
      row(CHECKS[name].label, ({ checks }) => (checks[name] === null ? "not tried" : checks[name] ? "ok" : "FAILED")),
    ),
    ...(live.some(({ failure }) => failure) ? [row("Error", ({ failure }) => failure ?? "-")] : []),
    row("Tokens in, out", ({ input, output }) => `${formatTokens(input)}, ${formatTokens(output)}`),
    row("Cost", ({ cost }) => formatCost(cost)),
  ];
  const [head = "", ...body] = columns(rows.map((cells) => [...cells.map((cell) => `| ${cell}`), "|"]));
  return lines([`bf ${version}, Node ${node}, ${platform} ${arch}`, "", head, head.replace(/[^|]/g, "-"), ...body]);
}

/** What each failed check means for the user. */
export function liveFaults({ live }: Report): string[] {
  return live.flatMap(({ seat, checks, failure }) =>
    NAMES.flatMap((name) => {
      if (checks[name] === false) return `@${seat} ${CHECKS[name].fault}.`;
      const wasSkipped = checks[name] === null && !failure && checks.readOnly !== false;
      return wasSkipped ? `@${seat} did not make the attempt, so "${CHECKS[name].label}" is unproven. Try again.` : [];
    }),
  );
}

export function liveHint(): string {
  return `\nEvery check passed. ${nextLine({})}`;
}

import { fold } from "../ui/fold.ts";
import { GROUPS, VERBS } from "./table.ts";

/** They make no sense in the room. */
export const SHELL_ONLY = ["plan", "demo", "completion"];

/** The commands by task. The room lists the same ones with `/` before them. */
export function commandList(inRoom = false): string {
  const prefix = inRoom ? "/" : "";
  const listed = VERBS.filter(({ name }) => !inRoom || !SHELL_ONLY.includes(name));
  const usage = ({ name, args }: (typeof VERBS)[number]) => `${prefix}${name} ${args}`;
  const width = Math.max(...VERBS.map((verb) => usage(verb).length));
  return GROUPS.map((group) => [group, listed.filter((verb) => verb.group === group)] as const)
    .filter(([, verbs]) => verbs.length > 0)
    .map(
      ([group, verbs]) =>
        `${group}\n${verbs.map((verb) => `  ${usage(verb).padEnd(width)}  ${verb.summary}\n`).join("")}`,
    )
    .join("\n");
}

export function overview(width = Number.POSITIVE_INFINITY): string {
  const text = `Botference: Claude Code and Codex plan together, one git commit a turn.

  bf ask @all "Should the export pipeline be streaming or batch?"
  bf draft
  bf finalize

${commandList()}
Every command takes -C <dir>, --session <name> and --json.
See \`bf help <command>\` for its options and examples.
`;
  return fold(text, width);
}

/** The answers that are given without loading anything else. `width` is the terminal's, if they go to one. */
export function instantAnswer(argv: readonly string[], version: string, width?: number): string | undefined {
  const [only] = argv.length === 1 ? argv : [];
  if (only === "--help" || only === "-h") return overview(width);
  return only === "--version" || only === "-v" ? `${version}\n` : undefined;
}

import type { Verb } from "../terminal/verb.ts";

const TITLE = "Botference: Claude Code and Codex plan together, one git commit a turn.\n";

type List = [heading: string, verbs: readonly Verb[]];

/** Headed lists of commands, with their summaries in one column. `prefix` goes before each name. */
function sections(lists: List[], prefix = ""): string {
  const usage = ({ name, args }: Verb) => `${prefix}${name} ${args}`;
  const width = Math.max(...lists.flatMap(([, verbs]) => verbs.map((verb) => usage(verb).length)));
  const row = (verb: Verb) => `  ${usage(verb).padEnd(width)}  ${verb.summary}\n`;
  return lists.map(([heading, verbs]) => `${heading}\n${verbs.map(row).join("")}`).join("\n");
}

function byGroup(verbs: readonly Verb[]): List[] {
  return [...new Set(verbs.map(({ group }) => group))].map((name) => [
    name,
    verbs.filter(({ group }) => group === name),
  ]);
}

/** `bf --help`, which has to fit 24 rows of 80 columns. */
export function firstScreen(verbs: readonly Verb[]): string {
  const mainPath = verbs.filter(({ mainPath }) => mainPath).sort((a, b) => (a.mainPath ?? 0) - (b.mainPath ?? 0));
  const lists = sections([
    ["From a question to checked code", mainPath],
    ["Along the way", verbs.filter(({ everyday }) => everyday)],
  ]);
  return `${TITLE}
  bf ask @all "Should the export pipeline be streaming or batch?"

${lists}
\`bf help\` lists every command; \`bf help <command>\` has options and examples.
`;
}

/** `bf help`. */
export function allCommands(verbs: readonly Verb[]): string {
  return `${TITLE}
${sections(byGroup(verbs))}
Every command takes -C <dir>, --session <name> and --json.
See \`bf help <command>\` for its options and examples.
`;
}

/** `/help`. */
export function roomCommands(verbs: readonly Verb[]): string {
  return sections(byGroup(verbs.filter(({ shellOnly }) => !shellOnly)), "/");
}

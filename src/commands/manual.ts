import type { CommandManual } from "../ui/help.ts";
import { cliFor } from "./cli.ts";
import type { Verb } from "./table.ts";

const SHARED = ["-C", "--session", "--json"];

/** What the command classes say of themselves, for `bf help`, completion and docs/commands.md. */
export function manualOf(verbs: readonly Verb[]): Promise<CommandManual[]> {
  return Promise.all(
    verbs.map(async (verb) => {
      const [definition] = (await cliFor([verb])).definitions();
      const { details = "", examples = [] } = (await verb.load()).default.usage ?? {};
      return {
        name: verb.name,
        args: verb.args,
        group: verb.group,
        summary: verb.summary,
        details: details.trim().replace(/^ +/gm, ""),
        options: (definition?.options ?? [])
          .filter(({ preferredName }) => !SHARED.includes(preferredName))
          .map(({ nameSet, definition, description = "" }) => ({
            flags: nameSet,
            takesValue: definition.includes("#"),
            description,
          })),
        examples: examples.map(([about, line]) => ({ about, line })),
      };
    }),
  );
}

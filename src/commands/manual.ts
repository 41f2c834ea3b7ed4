import type { CommandManual } from "../terminal/help.ts";
import type { VerbRow } from "./base.ts";
import { optionsOf } from "./parse.ts";

const SHARED = ["-C", "--session", "--json"];

/** What the command classes say of themselves, for `bf help` and docs/commands.md. */
export function manualOf(verbs: readonly VerbRow[]): Promise<CommandManual[]> {
  return Promise.all(
    verbs.map(async (verb) => {
      const { name, args, group, summary } = verb;
      const options = (await optionsOf(verb)).filter(({ flags }) => !flags.some((flag) => SHARED.includes(flag)));
      const { details = "", examples = [] } = (await verb.load()).default.usage ?? {};
      return {
        name,
        args,
        group,
        summary,
        details: details.trim().replace(/^ +/gm, ""),
        options,
        examples: examples.map(([about, line]) => ({ about, line })),
      };
    }),
  );
}

// The one list of commands, for dispatch, help, completion, the room and the docs. It imports none of them until asked.
import type { CommandClass } from "clipanion";
import type { BfContext } from "./base.ts";

export const GROUPS = ["Talk", "Plan", "Look", "Sessions", "Pull requests", "Set up"] as const;

export interface Verb {
  /** One word, or two for a subcommand. */
  name: string;
  /** The main arguments, as the overview shows them. */
  args: string;
  group: (typeof GROUPS)[number];
  summary: string;
  load(): Promise<{ default: CommandClass<BfContext> }>;
}

function verb(group: Verb["group"], name: string, args: string, summary: string, load: Verb["load"]): Verb {
  return { name, args, group, summary, load };
}

// biome-ignore format: one command a line reads best
export const VERBS: readonly Verb[] = [
  verb("Talk", "ask", "[@seat…] <message>", "Put a question to the council", () => import("./ask.ts")),
  verb("Talk", "continue", "", "Go on from wherever the log stops", () => import("./continue.ts")),
  verb("Talk", "lead", "[@seat|auto]", "Show or choose who writes the plan", () => import("./lead.ts")),

  verb("Plan", "draft", "[rounds]", "Have the plan written, reviewed and revised", () => import("./draft.ts")),
  verb("Plan", "edit", "", "Edit the plan yourself, and commit it", () => import("./edit.ts")),
  verb("Plan", "finalize", "", "Settle the review and write the checkpoint", () => import("./finalize.ts")),

  verb("Look", "status", "", "Show the lead, floor, budget and usage", () => import("./status.ts")),
  verb("Look", "log", "", "Read the conversation", () => import("./log.ts")),
  verb("Look", "show", "[page]", "Print the plan or another page", () => import("./show.ts")),
  verb("Look", "diff", "[from] [to]", "Compare two versions of the plan", () => import("./diff.ts")),

  verb("Sessions", "new", "[title]", "Start a session", () => import("./new.ts")),

  verb("Set up", "demo", "", "Watch a scripted council; needs no account", () => import("./demo.ts")),
  verb("Set up", "doctor", "", "Check git, the CLIs and their logins", () => import("./doctor.ts")),
  verb("Set up", "init", "", "Copy the config into this repository", () => import("./init.ts")),
  verb("Set up", "help", "[command]", "Show a command's options and examples", () => import("./help.ts")),
];

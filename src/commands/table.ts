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
  verb("Talk", "caucus", "<topic>", "Have the seats settle a point among themselves", () => import("./caucus.ts")),
  verb("Talk", "decide", "<ruling>", "Record a ruling that every seat must follow", () => import("./decide.ts")),
  verb("Talk", "lead", "[@seat|auto]", "Show or choose who writes the plan", () => import("./lead.ts")),
  verb("Talk", "plan", "", "Open the live room", () => import("./plan.ts")),

  verb("Plan", "draft", "[rounds]", "Have the plan written, reviewed and revised", () => import("./draft.ts")),
  verb("Plan", "edit", "", "Edit the plan yourself, and commit it", () => import("./edit.ts")),
  verb("Plan", "review", "[@seat]", "Ask for one more review", () => import("./review.ts")),
  verb("Plan", "findings", "", "List what the reviews found", () => import("./findings.ts")),
  verb("Plan", "waive", "<finding> <reason>", "Overrule a finding", () => import("./waive.ts")),
  verb("Plan", "finalize", "", "Settle the review and write the checkpoint", () => import("./finalize.ts")),
  verb("Plan", "check", "[session|file]", "Check a plan, with no model", () => import("./check.ts")),
  verb("Plan", "handoff", "", "Print a brief for a coding agent", () => import("./handoff.ts")),

  verb("Look", "status", "", "Show the lead, floor, budget and usage", () => import("./status.ts")),
  verb("Look", "log", "", "Read the conversation", () => import("./log.ts")),
  verb("Look", "show", "[page]", "Print the plan or another page", () => import("./show.ts")),
  verb("Look", "diff", "[from] [to]", "Compare two versions of the plan", () => import("./diff.ts")),

  verb("Sessions", "new", "[title]", "Start a session", () => import("./new.ts")),
  verb("Sessions", "sessions", "[word]", "List and search sessions", () => import("./sessions.ts")),
  verb("Sessions", "resume", "[name|latest]", "Make a session the current one", () => import("./resume.ts")),
  verb("Sessions", "rename", "<title>", "Change the session's title", () => import("./rename.ts")),
  verb("Sessions", "archive", "", "Hide the session, or bring it back", () => import("./archive.ts")),
  verb("Sessions", "project", "[name]", "Show or set the session's project", () => import("./project.ts")),
  verb("Sessions", "projects", "", "List the projects", () => import("./projects.ts")),
  verb("Sessions", "adopt", "[@seat] [id]", "Bring a chat of your own into a council", () => import("./adopt.ts")),
  verb("Sessions", "relay", "@seat", "Give a seat a fresh native chat", () => import("./relay.ts")),
  verb("Sessions", "fork", "[turn|commit] [title]", "Try another direction from any point", () => import("./fork.ts")),
  verb("Sessions", "undo", "", "Take back your last thread", () => import("./undo.ts")),
  verb("Sessions", "sync", "[remote]", "Fetch, merge and push the session", () => import("./sync.ts")),

  verb("Pull requests", "pr", "", "Push, and open or update the pull request", () => import("./pr.ts")),
  verb("Pull requests", "pr pull", "", "Bring in reviewers' comments and edits", () => import("./pr-pull.ts")),
  verb("Pull requests", "pr reply", "", "Post the lead's answers", () => import("./pr-reply.ts")),
  verb("Pull requests", "pr status", "", "Show approvals and unanswered threads", () => import("./pr-status.ts")),

  verb("Set up", "demo", "", "Watch a scripted council; needs no account", () => import("./demo.ts")),
  verb("Set up", "doctor", "", "Check git, the CLIs and their logins", () => import("./doctor.ts")),
  verb("Set up", "init", "", "Copy the config into this repository", () => import("./init.ts")),
  verb("Set up", "completion", "<shell>", "Print completion for bash, zsh or fish", () => import("./completion.ts")),
  verb("Set up", "help", "[command]", "Show a command's options and examples", () => import("./help.ts")),
];

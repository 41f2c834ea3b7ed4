// The one list of commands, for dispatch, help, completion, the room and the docs. A command's flags and examples are
// in its class. Its summary and traits are here, so that `bf --help` can list every command without loading any, and
// each command loads only the features that it calls.

import { SHELLS, type Traits } from "../terminal/verb.ts";
import { PAGES } from "../transcript/entry.ts";
import type { VerbRow } from "./base.ts";

export const GROUPS = ["Talk", "Plan", "Look", "Sessions", "Pull requests", "Set up", "For programs"] as const;
const FOR_PROGRAMS = "The plugin calls it for you.";
const LEAVE_FIRST = "Leave with Ctrl-D, and run it there.";

function verb(
  group: (typeof GROUPS)[number],
  name: string,
  args: string,
  summary: string,
  load: VerbRow["load"],
  traits?: Traits,
): VerbRow {
  return { name, args, group, summary, load, ...traits };
}

// biome-ignore format: one command a line reads best
export const VERBS: readonly VerbRow[] = [
  verb("Talk", "ask", "[@seat…] <message>", "Put a question to the council", () => import("./ask.ts"), { mainPath: 1, events: true, message: true, textAfter: 0, completes: ["seats", ["@all"]] }),
  verb("Talk", "continue", "", "Go on from wherever the log stops", () => import("./continue.ts"), { events: true }),
  verb("Talk", "retry", "[@seat] [note]", "Ask again for the last answer", () => import("./retry.ts"), { events: true, textAfter: 0, completes: ["seats"] }),
  verb("Talk", "caucus", "<topic>", "Have the seats settle a point among themselves", () => import("./caucus.ts"), { events: true, textAfter: 0 }),
  verb("Talk", "decide", "<ruling>", "Record a ruling that every seat must follow", () => import("./decide.ts"), { everyday: true, note: true, textAfter: 0 }),
  verb("Talk", "lead", "[@seat|auto]", "Show or choose who writes the plan", () => import("./lead.ts"), { note: true, completes: ["seats", ["auto"]] }),
  verb("Talk", "seat", "[add|set|remove @seat]", "List the seats, or change them", () => import("./seat.ts"), { completes: [["add", "set", "remove"]] }),
  verb("Talk", "plan", "", "Open the live room", () => import("./plan.ts"), { everyday: true, events: true, shellOnly: "To read the plan, use /show." }),

  verb("Plan", "draft", "[rounds]", "Have the plan written, reviewed and revised", () => import("./draft.ts"), { mainPath: 2, events: true }),
  verb("Plan", "comment", "[task|lines] [text]", "Comment on the plan, for the lead to answer", () => import("./comment.ts"), { everyday: true, note: true, textAfter: 1 }),
  verb("Plan", "edit", "", "Edit the plan yourself, and commit it", () => import("./edit.ts")),
  verb("Plan", "review", "[file] [@seat]", "Review a plan from any file, or this one again", () => import("./review.ts"), { everyday: true, events: true, movesSession: true, completes: ["seats", "files"] }),
  verb("Plan", "findings", "", "List what the reviews found", () => import("./findings.ts"), { reads: true }),
  verb("Plan", "waive", "<finding> <reason>", "Overrule a finding, or dismiss a question", () => import("./waive.ts"), { note: true, textAfter: 1 }),
  verb("Plan", "finalize", "", "Settle the review and write the checkpoint", () => import("./finalize.ts"), { mainPath: 3, events: true }),
  verb("Plan", "check", "[session|file]", "Check a plan, with no model", () => import("./check.ts"), { reads: true, completes: ["sessions", "files"] }),
  verb("Plan", "handoff", "[task…]", "Print a brief for a coding agent", () => import("./handoff.ts"), { mainPath: 5, reads: true }),
  verb("Plan", "verify", "[task…]", "Check the code against the plan", () => import("./verify.ts"), { mainPath: 6, completes: ["seats"] }),
  verb("Plan", "tasks", "", "List the tasks, and what is really done", () => import("./tasks.ts"), { reads: true }),
  verb("Plan", "amend", "<change>", "Have the plan changed, and the change checked", () => import("./amend.ts"), { everyday: true, events: true, movesSession: true, textAfter: 0 }),

  verb("Look", "status", "", "Show the lead, floor, budget and usage", () => import("./status.ts"), { everyday: true, reads: true }),
  verb("Look", "log", "", "Read the conversation", () => import("./log.ts"), { reads: true }),
  verb("Look", "show", "[page|task]", "Print the plan, a task or another page", () => import("./show.ts"), { everyday: true, reads: true, completes: [PAGES] }),
  verb("Look", "why", "<path[:line] | words>", "Find what earlier plans decided, and why", () => import("./why.ts"), { reads: true, completes: ["files"] }),
  verb("Look", "diff", "[from] [to]", "Compare two versions of the plan", () => import("./diff.ts"), { reads: true }),

  verb("Sessions", "new", "[title]", "Start a session", () => import("./new.ts"), { movesSession: true, ignoresSession: true }),
  verb("Sessions", "sessions", "[word]", "List and search sessions", () => import("./sessions.ts"), { reads: true }),
  verb("Sessions", "resume", "[name|latest]", "Make a session the current one", () => import("./resume.ts"), { movesSession: true, ignoresSession: true, completes: ["sessions", ["latest"]] }),
  verb("Sessions", "rename", "<title>", "Change the session's title", () => import("./filing.ts"), { note: true }),
  verb("Sessions", "archive", "", "Hide the session, or bring it back", () => import("./filing.ts"), { completes: ["sessions"] }),
  verb("Sessions", "project", "[name]", "Show or set the session's project", () => import("./filing.ts"), { note: true }),
  verb("Sessions", "projects", "", "List the projects", () => import("./sessions.ts"), { reads: true, opensPanel: true }),
  verb("Sessions", "adopt", "[@seat] [id]", "Bring a chat of your own into a council", () => import("./adopt.ts"), { events: true, movesSession: true, completes: ["seats"] }),
  verb("Sessions", "relay", "@seat", "Give a seat a fresh native chat", () => import("./relay.ts"), { events: true, completes: ["seats"] }),
  verb("Sessions", "fork", "[turn|commit] [title]", "Try another direction from any point", () => import("./fork.ts"), { movesSession: true }),
  verb("Sessions", "undo", "", "Take back your last thread", () => import("./undo.ts")),
  verb("Sessions", "sync", "[remote]", "Share the conversation through a remote", () => import("./sync.ts")),

  verb("Pull requests", "pr", "", "Open or update the plan's pull request", () => import("./pr.ts"), { mainPath: 4 }),
  verb("Pull requests", "pr answer", "", "Have the comments answered, then post", () => import("./pr.ts")),
  verb("Pull requests", "pr pull", "", "Bring in reviewers' comments and edits", () => import("./pr.ts")),
  verb("Pull requests", "pr reply", "", "Post the lead's answers", () => import("./pr.ts")),
  verb("Pull requests", "pr status", "", "Show approvals and unanswered threads", () => import("./pr.ts"), { reads: true }),

  verb("Set up", "demo", "", "Watch a scripted council; needs no account", () => import("./demo.ts"), { everyday: true, events: true, shellOnly: LEAVE_FIRST }),
  verb("Set up", "plugin", "<install|remove>", "Use the council from Claude Code and Codex", () => import("./plugin.ts"), { shellOnly: LEAVE_FIRST, completes: [["install", "remove"]] }),
  verb("Set up", "doctor", "", "Check git, the CLIs and their logins", () => import("./doctor.ts"), { reads: true }),
  verb("Set up", "init", "", "Copy the config into this repository", () => import("./init.ts")),
  verb("Set up", "completion", "<shell>", "Print completion for bash, zsh or fish", () => import("./completion.ts"), { reads: true, shellOnly: LEAVE_FIRST, completes: [SHELLS] }),
  verb("Set up", "help", "[command]", "List every command, or explain one", () => import("./help.ts"), { reads: true, completes: ["commands"] }),

  verb("For programs", "mcp", "", "Serve the council to an agent", () => import("./mcp.ts"), { reads: true, shellOnly: FOR_PROGRAMS }),
  verb("For programs", "hook", "<plan|chat>", "Answer a hook of the plugin", () => import("./hook.ts"), { reads: true, runsInSeat: true, shellOnly: FOR_PROGRAMS }),
];

// Kills bf in the short commands: those that settle a point, change a plan by hand, or manage a session.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testKills } from "./kills.ts";

async function editWorkingCopy({ ok, json, env }) {
  await ok("draft", "0");
  const { workingCopy } = (await json("status")).plan;
  writeFileSync(workingCopy, readFileSync(workingCopy, "utf8").replace("First.", "By hand."));
  env.EDITOR = "true";
}

function addRemote({ git, top }) {
  git("init", "-q", "--bare", join(top, "remote.git"));
  git("remote", "add", "origin", join(top, "remote.git"));
  git("push", "-q", "-u", "origin", "main");
}

testKills(
  [
    { args: ["new", "Export"], recorded: "session", prepare: addRemote },
    { args: ["caucus", "Stream or batch?"], recorded: "caucus" },
    { args: ["decide", "Stream it"], recorded: "ruling" },
    { args: ["lead", "@codex"], recorded: "lead" },
    { args: ["relay", "@claude"], recorded: "handoff" },
    { args: ["edit"], prepare: editWorkingCopy },
    { args: ["comment", "T1", "Why?"], recorded: "annotation" },
    { args: ["waive", "F1", "No matter"], recorded: "waiver" },
    { args: ["undo"], recorded: "undo", prepare: ({ ok }) => ok("ask", "@claude", "A mistake") },
    { args: ["rename", "Export in chunks"], recorded: "title" },
    { args: ["project", "Exports"], recorded: "project" },
    { args: ["pr", "--yes"], prepare: ({ ok }) => ok("finalize") },
    { args: ["archive"], recorded: "archive" },
    { args: ["fork"], recorded: "fork" },
  ],
  { status: { lead: "codex", openFindings: 0 } },
);

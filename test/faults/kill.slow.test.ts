// Kills bf while a council talks a plan over, writes it and shares it.
import { join } from "node:path";
import { testKills } from "./kills.ts";

/** Gives a remote one entry that this clone lacks, and this clone one that the remote lacks. */
async function diverge({ git, ok, top }) {
  const [remote, other] = [join(top, "remote.git"), join(top, "other")];
  git("init", "-q", "--bare", remote);
  git("remote", "add", "origin", remote);
  git("push", "-q", "origin", "main", "plan/export");
  git("clone", "-q", "--branch=plan/export", remote, other);
  await Promise.all([ok("-C", other, "decide", "Theirs"), ok("decide", "Ours")]);
  git("-C", other, "push", "-q");
}

testKills(
  [
    { args: ["ask", "@all", "Export"], recorded: "message" },
    { args: ["draft", "1"], recorded: "start-draft" },
    { args: ["finalize"], recorded: "start-finalize" },
    { args: ["sync"], prepare: diverge },
  ],
  { status: { stage: "finalized", lead: "codex", signedOffBy: ["claude"] }, pushed: true },
);

// Kills bf while a council talks a plan over, writes it, answers a review and shares it.
import { join } from "node:path";
import { PLAN, REVIEW, serve } from "../pr/support.ts";
import { gitIn } from "../support/scratch.ts";
import { testKills } from "./kills.ts";

/** Opens a pull request on a mock forge, where a reviewer then comments twice. */
async function review(council) {
  const { git, ok, top, env } = council;
  const remote = join(top, "remote.git");
  git("init", "-q", "--bare", remote);
  const bare = gitIn(remote, env);
  const site = await serve(bare);
  env.GITEA_TOKEN = "made-up";
  git("config", `url.${remote}.insteadOf`, `${site.url}.git`);
  git("remote", "add", "origin", `${site.url}.git`);
  git("push", "-q", "origin", "main");
  await ok("pr");
  site.review("reviewer", "REQUEST_CHANGES", "", [{ line: 9, body: "How large?" }]);
  site.comment("reviewer", "And why?");
  council.forgeState = () => ({
    linksToTip: site.replies().map((reply) => reply.includes(bare("rev-parse", REVIEW))),
    versions: bare("rev-list", "--count", `main..${REVIEW}`),
    plan: bare("show", `${REVIEW}:${PLAN}`),
    isDescribed: site.pull.body.includes(bare("rev-parse", REVIEW)),
  });
}

/** Gives the remote one entry that this clone lacks, and this clone one that the remote lacks. */
async function diverge({ git, ok, top }) {
  const [remote, other] = [join(top, "remote.git"), join(top, "other")];
  git("push", "-q", "origin", "plan/export");
  git("clone", "-q", "--branch=plan/export", remote, other);
  await Promise.all([ok("-C", other, "decide", "Theirs"), ok("decide", "Ours")]);
  git("-C", other, "push", "-q");
}

testKills(
  [
    { args: ["ask", "@all", "Export"], recorded: "message" },
    { args: ["draft", "1"], recorded: "start-draft" },
    { args: ["finalize"], recorded: "start-finalize" },
    { args: ["pr", "answer", "--yes"], name: "pr answer", prepare: review },
    { args: ["sync"], prepare: diverge },
  ],
  {
    status: { stage: "finalized", lead: "codex", signedOffBy: ["claude"] },
    pushed: true,
    forge: { linksToTip: [true, true], versions: "2", isDescribed: true },
  },
);

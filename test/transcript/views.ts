// Every view of the record, and the check that they all tell the same.

import { expect } from "vitest";
import { statusOf } from "../../src/council/status.ts";
import { composePrompt } from "../../src/council/turn/prompt.ts";
import { briefOf } from "../../src/handoff/brief.ts";
import { recordCautions } from "../../src/handoff/work-order.ts";
import { readPlan } from "../../src/plan/read.ts";
import { renderDescription } from "../../src/pr/description.ts";
import { checkpointPage } from "../../src/session/finalized-pages.ts";
import { findingsText } from "../../src/session/queries/findings-text.ts";
import { renderDecisions } from "../../src/transcript/pages/decisions.ts";
import { replay } from "../../src/transcript/replay.ts";
import { openFindings, stageOf } from "../../src/transcript/standing.ts";
import { TURN_PARTS } from "../../src/turn-parts.ts";
import { PACKAGE_ROOT } from "../support/council.ts";

const NOWHERE = "/nonexistent";
const reach = { folders: [], web: false };
export const context = {
  repo: { root: NOWHERE, stateDir: NOWHERE },
  packageRoot: PACKAGE_ROOT,
  parts: TURN_PARTS,
  config: { ...reach, seats: [] },
  reach,
  emit() {},
};
const chalk = new Proxy({}, { get: () => String });

/** The views of a log that has a plan and a checkpoint, with no repository. */
export async function viewsOf(entries) {
  const session = replay(entries);
  const { body: text, plan: hash } = session.plan;
  const view = { located: { name: "topic" }, session, snapshot: { entries, damaged: [] }, plan: { text, hash } };
  const order = { name: "topic", session, text, plan: { ...readPlan(text), tasks: [] }, errors: [], problems: [] };
  const finalized = stageOf(session) === "finalized";
  const asking = {
    context,
    session,
    seat: "codex",
    task: { kind: "review", cold: false, separateChat: false },
    withPrecedent: true,
  };
  return {
    status: statusOf(context, view),
    findings: findingsText({ chalk, width: () => 200 }, openFindings(session), session),
    checkpoint: checkpointPage(session),
    decisions: renderDecisions(session),
    brief: briefOf({
      ...order,
      progress: [],
      assigned: [],
      risks: [],
      finalized,
      replaced: [],
      cautions: recordCautions(session, hash),
    }),
    prompt: composePrompt(asking, [], undefined).text,
    description: renderDescription({ session, plan: text, link: (words) => words, isOnPage: () => false }, 60_000),
  };
}

/** The words of each item are a token such as `ruling7x`, so a view can be read without knowing its layout. */
const tokensIn = (text, kinds) => [...new Set(text.match(new RegExp(`(?:${kinds})\\d+x`, "g")))].sort();

function under(text, ...headings) {
  const sections = text.split(/^## /m).filter((part) => headings.some((heading) => part.startsWith(heading)));
  return sections.join("\n");
}

export function expectViewsToAgree(views, { choices, questions, findings, conflicts, finalized }) {
  const { status, checkpoint, decisions, brief, prompt, description } = views;
  const each = (texts, read, wanted) => {
    const names = Object.keys(texts);
    const all = (value) => Object.fromEntries(names.map((name) => [name, value(texts[name])]));
    expect(all(read)).toEqual(all(() => wanted));
  };
  const current = decisions.replace(/~~.*?~~/g, "");
  each({ current, brief, prompt, description }, (text) => tokensIn(text, "ruling|decision"), choices.toSorted());
  each(
    {
      status: JSON.stringify(status),
      checkpoint,
      decisions: under(decisions, "Open questions"),
      brief: under(brief, "Open questions"),
      prompt: under(prompt, "Questions that"),
      description,
    },
    (text) => tokensIn(text, "question"),
    questions.toSorted(),
  );
  each(
    {
      findings: views.findings,
      checkpoint,
      decisions: decisions.match(/^- \*\*F\d+\*\* \(\w+, (open|answered)\).*/gm)?.join() ?? "",
      brief: under(brief, "Findings that still stand"),
      prompt: under(prompt, "Open findings"),
      description: under(description, "Open findings"),
    },
    (text) => tokensIn(text, "finding"),
    findings.toSorted(),
  );
  const conflictsIn = (text) =>
    (text.match(/(?:[RD]\d+(?:,| and)? )+are in conflict/g) ?? []).map((line) => line.match(/[RD]\d+/g));
  each({ checkpoint, decisions, brief, prompt, description }, conflictsIn, conflicts);
  expect(status).toMatchObject({
    conflicts,
    openFindings: findings.length,
    stage: finalized ? "finalized" : "drafted",
  });
  const says = [
    /Status: finalized/.test(checkpoint),
    /## The finalized plan/.test(brief),
    /Finalized\./.test(description),
  ];
  expect(says).toEqual([finalized, finalized, finalized]);
}

import { tolerate, usageError } from "../base/errors.ts";
import { listOf, oneLine } from "../base/text.ts";
import { WorkingCopy } from "../git/working-copy.ts";
import { isBuilt, nextToBuild } from "../plan/progress.ts";
import { carryTicks } from "../plan/ticks.ts";
import { PAGES } from "../transcript/pages/names.ts";
import { renderPreview } from "../transcript/pages/preview.ts";
import { renderTurn } from "../transcript/pages/turn.ts";
import { tickless, tidyPlan } from "../transcript/plan-hash.ts";
import type { Context } from "./context.ts";
import { buildingOf, type CurrentPlan, chooseOne } from "./current-plan.ts";
import { warnOfDamage } from "./current-view.ts";
import { pageOf, turnsAt } from "./pages.ts";
import { summaryIn, summaryOf } from "./tasks.ts";
import { locate, noSession, readView, type View } from "./view.ts";

/** `page` is a page's name, the name of its file, or a turn: its number or its entry's id. */
export async function show(context: Context, input: { page?: string } = {}) {
  const page = pageNamed(input.page);
  const located = await locate(context);
  const own = located && (await readView(context, located));
  const current = own && !own.plan ? undefined : await chooseOne(context, "show", own).catch(tolerate("no-session"));
  const view = current?.view ?? own;
  if (!view) throw noSession();
  warnOfDamage(context, view);

  const { name } = view.located;
  const edit = new WorkingCopy(context.repo.root, name).edit();
  const plan = page === "plan" && current ? shownText(current, edit?.text) : undefined;
  const tasks = page === "plan" || page === "checkpoint" ? summaryIn(context, current) : {};
  const entries = page === "turn" ? turnsAt(view.session, input.page ?? "") : undefined;
  const turns = entries?.map((entry) => renderTurn(view.session, entry)).join("\n") ?? "";
  const staleCheckpoint = page === "checkpoint" && view.plan?.hash !== view.session.checkpoint?.plan;
  const now = page === "checkpoint" && !staleCheckpoint && current && tasks.tasks ? progressIn(current) : undefined;
  const text =
    page === "turn"
      ? turns
      : page === "transcript"
        ? previewOf(view, edit?.text)
        : (plan ?? (await pageOf(view, page, now)));
  return {
    json: { session: name, page, text, ...tasks, ...(entries && { entries }) },
    uncommittedEdit: plan !== undefined && edit !== undefined && tickless(edit.text) !== tickless(plan),
    staleCheckpoint,
  };
}

/** A push first records a hand edit of the plan, whether it is in the working copy or was committed with git. */
function previewOf({ session, plan }: View, workingCopy: string | undefined): string {
  const edits = [plan?.text, workingCopy].filter((text) => text !== undefined);
  return renderPreview(
    session,
    edits.filter((text) => tidyPlan(text) !== tidyPlan(session.plan?.body)),
  );
}

/** So that the checkpoint names the same next task as `bf handoff`. */
function progressIn(current: CurrentPlan) {
  const building = buildingOf(current);
  const { progress } = building;
  return {
    tasks: progress.map(({ state }) => ({ done: isBuilt(state) })),
    next: nextToBuild(progress)?.task.source,
    stopped: summaryOf(building).note ?? undefined,
  };
}

/** Every tick counts at once. Any other edit of the working copy is shown when it has been committed. */
function shownText({ view, subject }: CurrentPlan, edited: string | undefined): string {
  const stored = view.plan?.text ?? "";
  const isEdit = edited !== undefined && tickless(edited) === tickless(subject.text);
  return isEdit && tickless(stored) !== tickless(edited) ? carryTicks(subject.text, stored) : subject.text;
}

/** The page that the user means: `plan` for "implementation-plan.md", and `turn` for "7". */
export function pageNamed(name = "plan") {
  const typed = name.toLowerCase().replace(/^implementation-|\.md$/g, "");
  const page = /^(\d+|[a-z0-9]{12,64})$/.test(typed) ? "turn" : PAGES.find((name) => name === typed);
  if (!page)
    throw usageError(
      "usage",
      `There is no page "${oneLine(typed, 40)}".`,
      `Choose ${listOf([...PAGES, "the number of a turn"], "or")}.`,
    );
  return page;
}

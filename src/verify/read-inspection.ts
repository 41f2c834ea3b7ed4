// From a seat's reading of the code to the entry that records it. Doubt is never "done": the seat is asked once more.
import { nonEmpty } from "../base/lists.ts";
import { listOf, oneLine } from "../base/text.ts";
import type { SeatReply } from "../council/turn/messages.ts";
import { tasksIn } from "../plan/read.ts";
import { checkedHashes, type TaskStamp } from "../plan/stamps.ts";
import { taskFinderForNames } from "../plan/task-ids.ts";
import type { SeatTask } from "../session/step.ts";
import type { Content, Judgement } from "../transcript/entry.ts";
import { WORDS_FOLLOW } from "../transcript/footer.ts";
import { samePointFinder } from "../transcript/same-point.ts";
import type { Finding, Session } from "../transcript/session.ts";
import { isAboutCode, stands } from "../transcript/standing.ts";

type InspectionReading = Pick<Content<"inspection">, "tasks" | "findings" | "accept" | "doubt">;
type CodeFinding = NonNullable<InspectionReading["findings"]>[number];

export const UNASKED = "No task asked for this: ";
const SHORTFALL = { partly: "is only partly built", missing: "is missing", different: "was built differently" };

/**
 * `opening` lists the tasks to judge, and `first` is the seat's earlier answer, if this is its second try. In the result,
 * `tasks` are the verdicts that count, `findings` the new ones, and `accept` the refs of earlier findings that this
 * reading closes. `doubt` says what was unclear, and makes the council ask again.
 */
export function readInspection(
  session: Session,
  { opening, first }: Extract<SeatTask, { kind: "inspect" }>,
  { footer, faults }: Pick<SeatReply, "footer" | "faults">,
): InspectionReading {
  const unclear = faults.filter((fault) => !(first && fault === WORDS_FOLLOW)).map(({ problem }) => problem);
  if (!footer && unclear.length === 0) unclear.push("it does not end with a footer");
  if (footer?.status === "blocked") unclear.push("it says that it is blocked");

  const tasks: (Judgement & TaskStamp)[] = [];
  // Tasks that the seat calls done without saying where the code is, and tasks that it did not mention.
  const unplaced: string[] = [];
  const unjudged: string[] = [];
  // A seat may write `t3`, `T03` or `3` for T3.
  const findAsked = taskFinderForNames(opening.tasks.map(({ task }) => ({ id: task, said: [] as Judgement[] })));
  for (const judgement of footer?.tasks ?? []) findAsked(judgement.task)[0]?.said.push(judgement);
  const judgedFirst = new Set(first?.tasks?.map(({ task }) => task));
  for (const { unclaimed: _, ...stamp } of opening.tasks) {
    const said = findAsked(stamp.task)[0]?.said ?? [];
    // If the seat says both "done" and "partly" of one task, "partly" counts.
    const judgement = said.find(({ verdict }) => verdict !== "done") ?? said.find(({ at }) => at) ?? said[0];
    if (!judgement) {
      if (!judgedFirst.has(stamp.task)) unjudged.push(stamp.task);
    } else if (judgement.verdict === "done" && !judgement.at) unplaced.push(stamp.task);
    else if (judgement.verdict !== "done" || unclear.length === 0) tasks.push({ ...judgement, ...stamp });
  }
  const doubts = [
    ...new Set(unclear),
    footer && unjudged.length > 0 && `"tasks" has no verdict on ${listOf(unjudged)}`,
    unplaced.length > 0 && `it calls ${listOf(unplaced)} done, and gives no "at"`,
  ].filter(Boolean);

  const unclaimed = new Set(opening.tasks.flatMap(({ task, unclaimed }) => (unclaimed ? task : [])));
  const raised: CodeFinding[] = [
    ...tasks.filter(({ task, verdict }) => verdict !== "missing" || !unclaimed.has(task)).flatMap(shortfallOf),
    ...(footer?.findings ?? []),
    ...faults.flatMap(({ finding }) => finding ?? []),
    ...(footer?.unasked ?? []).map(unaskedFor),
  ];
  const earlier = session.findings.filter((finding) => isAboutCode(finding) && finding.state !== "closed");
  const [raisedEarlier, raisedNow] = [samePointFinder(earlier), samePointFinder(raised)];
  const findings = raised.filter((finding) => raisedEarlier(finding).length === 0);
  // A finding that is not raised again closes if its task has just been judged, or has been removed from the plan.
  const findPlanned = taskFinderForNames(
    tasksIn(opening.body || (session.plan?.body ?? ""), checkedHashes(session.entries)),
  );
  const judged = new Set(tasks.map(({ task }) => findPlanned(task)[0]));
  const isSettled = (id: string) => findPlanned(id).length === 0 || judged.has(findPlanned(id)[0]);
  const replaced = earlier.filter(
    (finding) =>
      stands(finding) &&
      raisedNow(finding).length === 0 &&
      (finding.task
        ? isSettled(finding.task)
        : finding.raised.id !== first?.id && doubts.length === 0 && isCoveredByReading(finding, isSettled)),
  );
  return {
    tasks: nonEmpty(tasks),
    findings: nonEmpty(findings),
    accept: nonEmpty(replaced.map(({ ref }) => ref)),
    doubt: doubts.join("; ") || undefined,
  };
}

/** A verdict other than "done" becomes a finding, such as "T2 is only partly built". */
function shortfallOf({ task, verdict, at, why }: Judgement): CodeFinding[] {
  if (verdict === "done") return [];
  const detail = [why, at && `(${at})`].filter(Boolean).join(" ") || undefined;
  return [{ severity: "major", title: `${task} ${SHORTFALL[verdict]}`, detail, task }];
}

/** A change in the diff that no task asked for becomes a minor finding. */
function unaskedFor(change: string): CodeFinding {
  const short = oneLine(change, 160);
  return {
    severity: "minor",
    title: UNASKED + short,
    detail: short === change ? undefined : change,
  };
}

/**
 * For a finding that names no task. If it was raised while T1 and T2 were judged, a reading of T1 or T2 can close it, and
 * one of T5 alone cannot.
 */
function isCoveredByReading({ raised }: Finding, isSettled: (task: string) => boolean): boolean {
  const then = (raised.kind === "inspection" && raised.tasks) || [];
  return then.length === 0 || then.some(({ task }) => isSettled(task));
}

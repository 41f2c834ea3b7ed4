// From a seat's reading of the code to the entry that records it. Doubt is never "done": the seat is asked once more.
import { nonEmpty } from "../base/lists.ts";
import { listOf, oneLine } from "../base/text.ts";
import type { SeatReply } from "../council/turn/messages.ts";
import { tasksIn } from "../plan/amended.ts";
import type { TaskStamp } from "../plan/progress.ts";
import type { SeatTask } from "../session/step.ts";
import type { Content, Judgement } from "../transcript/entry.ts";
import { WORDS_FOLLOW } from "../transcript/footer.ts";
import type { Finding, Session } from "../transcript/session.ts";
import { isAboutCode, stands } from "../transcript/standing.ts";

type InspectionReading = Pick<Content<"inspection">, "tasks" | "findings" | "accept" | "doubt">;
type CodeFinding = NonNullable<InspectionReading["findings"]>[number];

const SHORTFALL = { partly: "is only partly built", missing: "is missing", different: "was built differently" };

export function readInspection(
  session: Session,
  { opening, first }: Extract<SeatTask, { kind: "inspect" }>,
  { footer, faults }: Pick<SeatReply, "footer" | "faults">,
): InspectionReading {
  const unclear = faults.filter((fault) => !(first && fault === WORDS_FOLLOW)).map(({ problem }) => problem);
  if (!footer && unclear.length === 0) unclear.push("it does not end with a footer");
  if (footer?.status === "blocked") unclear.push("it says that it is blocked");

  const tasks: (Judgement & TaskStamp)[] = [];
  const unplaced: string[] = [];
  const unjudged: string[] = [];
  for (const { files: _, ...stamp } of opening.tasks) {
    const said = footer?.tasks?.filter(({ task }) => isSameId(task, stamp.task)) ?? [];
    // Of two verdicts on one task, the worse stands.
    const judgement = said.find(({ verdict }) => verdict !== "done") ?? said.find(({ at }) => at) ?? said[0];
    if (!judgement) {
      if (!first?.tasks?.some(({ task }) => task === stamp.task)) unjudged.push(stamp.task);
    } else if (judgement.verdict === "done" && !judgement.at) unplaced.push(stamp.task);
    else if (judgement.verdict !== "done" || unclear.length === 0) tasks.push({ ...judgement, ...stamp });
  }
  const doubts = [
    ...new Set(unclear),
    footer && unjudged.length > 0 && `"tasks" has no verdict on ${listOf(unjudged)}`,
    unplaced.length > 0 && `it calls ${listOf(unplaced)} done, and gives no "at"`,
  ].filter(Boolean);

  const raised: CodeFinding[] = [
    ...tasks.flatMap(shortfallOf),
    ...(footer?.findings ?? []),
    ...faults.flatMap(({ finding }) => finding ?? []),
    ...(footer?.unasked ?? []).map(unaskedFor),
  ];
  const earlier = session.findings.filter((finding) => isAboutCode(finding) && finding.state !== "closed");
  const findings = raised.filter((finding) => !earlier.some((other) => isSamePoint(finding, other)));
  // Nobody will read a task again once it has left the plan.
  const planned = tasksIn(opening.body || (session.plan?.body ?? ""));
  const isSettled = (id: string) => tasks.some(({ task }) => task === id) || !planned.some((task) => task.id === id);
  const replaced = earlier.filter(
    (finding) =>
      stands(finding) &&
      !raised.some((other) => isSamePoint(finding, other)) &&
      (finding.task
        ? isSettled(finding.task)
        : finding.raised.id !== first?.id && doubts.length === 0 && covers(finding, isSettled)),
  );
  return {
    tasks: nonEmpty(tasks),
    findings: nonEmpty(findings),
    accept: nonEmpty(replaced.map(({ ref }) => ref)),
    doubt: doubts.join("; ") || undefined,
  };
}

/** A seat may write `t3`, `T03` or `3` for T3. */
function isSameId(one: string, other: string): boolean {
  const plain = (id: string) =>
    id
      .trim()
      .toLowerCase()
      .replace(/^(?:t|task )?0*(?=\d)/, "");
  return plain(one) === plain(other);
}

function shortfallOf({ task, verdict, at, why }: Judgement): CodeFinding[] {
  if (verdict === "done") return [];
  const detail = [why, at && `(${at})`].filter(Boolean).join(" ") || undefined;
  return [{ severity: "major", title: `${task} ${SHORTFALL[verdict]}`, detail, task }];
}

function unaskedFor(change: string): CodeFinding {
  const short = oneLine(change, 160);
  return {
    severity: "minor",
    title: `No task asked for this: ${short}`,
    detail: short === change ? undefined : change,
  };
}

function isSamePoint(one: CodeFinding, other: CodeFinding): boolean {
  return one.title.toLowerCase() === other.title.toLowerCase();
}

/** Whether the seat has now read, or the plan has lost, a task that was being read when the finding was raised. */
function covers({ raised }: Finding, isSettled: (task: string) => boolean): boolean {
  const then = (raised.kind === "inspection" && raised.tasks) || [];
  return then.length === 0 || then.some(({ task }) => isSettled(task));
}

import { BfError } from "../base/errors.ts";
import { formatBytes } from "../base/limits.ts";
import type { Content } from "../transcript/entry.ts";
import type { Ruling, Session } from "../transcript/session.ts";
import { standingRulings } from "../transcript/standing.ts";
import { annotate, openJournal, sessionFor } from "./journal/open.ts";
import { labelled } from "./labels.ts";
import type { Workspace } from "./workspace.ts";

/** In bytes. Standing rulings go into prompts whole, and must leave room there for the largest plan. */
const MAX_RULINGS = 200_000;

export interface RulingRequest {
  text: string;
  /** Labels, as typed. */
  answers?: string;
  replaces?: string;
}

export async function decide(
  workspace: Workspace,
  verdict: RulingRequest,
): Promise<{ name: string; session: Session; ruling: Ruling }> {
  checkRoom([verdict.text]);
  // A label means nothing in a session that has yet to be started.
  const refers = verdict.answers !== undefined || verdict.replaces !== undefined;
  const journal = await (refers ? openJournal(workspace) : sessionFor(workspace, verdict.text, () => {}));
  const entry = await annotate(journal, (session) => rulingIn(session, verdict));
  const { name, session } = journal;
  const ruling = session.rulings.find((each) => each.entry.id === entry?.id);
  if (!ruling) throw new Error("The ruling is not in the log that it was committed to.");
  return { name, session, ruling };
}

function rulingIn(session: Session, { text, answers, replaces }: RulingRequest): Content<"ruling"> {
  const question = answers === undefined ? undefined : labelled("question", session.questions, answers);
  const old = replaces === undefined ? undefined : labelled("ruling", session.rulings, replaces);
  if (old?.replacedBy) {
    let latest = old.replacedBy;
    while (latest.replacedBy) latest = latest.replacedBy;
    throw new BfError("ruling-replaced", `${old.label} has already been replaced, and ${latest.label} stands.`, {
      hint: `Use \`--replaces ${latest.label}\`. Nothing was changed.`,
    });
  }
  const others = standingRulings(session).filter((ruling) => ruling !== old);
  const rival = question && others.find(({ entry }) => entry === question.answer);
  if (rival) {
    throw new BfError("question-answered", `${question.label} has already been answered by ${rival.label}.`, {
      hint: `To change the answer, use \`--replaces ${rival.label}\`. Nothing was changed.`,
    });
  }
  checkRoom([...others.map(({ entry }) => entry.body), text]);
  return { kind: "ruling", answers: question?.ref, supersedes: old?.entry.id, body: text };
}

function checkRoom(texts: string[]): void {
  if (Buffer.byteLength(texts.join("")) <= MAX_RULINGS) return;
  const message = `The standing rulings would pass the limit of ${formatBytes(MAX_RULINGS)}; every draft and review carries them whole.`;
  throw new BfError("too-large", message, {
    hint: "Put the long part in a file in the repository and name that file, or use `--replaces`. Nothing was changed.",
  });
}

// What a footer adds to the record. A sync or an undo renumbers labels, so the entry holds refs in their place.

import { listOf, oneLine } from "../../base/text.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Content } from "../../transcript/entry.ts";
import type { Footer } from "../../transcript/footer.ts";
import { precedentsOf, sourceOf } from "../../transcript/precedent.ts";
import type { Session } from "../../transcript/session.ts";
import { byLabel, openQuestions } from "../../transcript/standing.ts";

type Recorded = Pick<Content<"reply">, "decisions" | "questions" | "recommended" | "answered">;

/** `session` is the one that the seat's prompt was made from. */
export function readRecord(context: Context, session: Session, seat: string, footer: Footer | undefined): Recorded {
  const decisions = footer?.decisions?.map(({ replaces = [], ...decision }) => {
    const refs = replaces.flatMap((label) => {
      const precedent = byLabel(precedentsOf(session), label);
      if (precedent) {
        const what = `${precedent.label}, ${sourceOf(precedent)}, with "${oneLine(decision.choice, 200)}"`;
        notify(context, `@${seat} goes against ${what}. The old one stands until this plan is merged.`);
        return precedent.ref;
      }
      const old = byLabel([...session.decisions, ...session.rulings], label);
      if (!old) notify(context, `@${seat} would replace "${oneLine(label, 60)}", which names no decision.`);
      if (old?.kind === "ruling") {
        const wish = `@${seat} would replace your ruling ${old.label} with "${oneLine(decision.choice, 200)}"`;
        notify(context, `${wish}. Only you can, with \`bf decide --replaces ${old.label}\`.`);
      }
      return old?.ref ?? [];
    });
    return refs.length > 0 ? { ...decision, replaces: refs } : decision;
  });

  const named = (footer?.answered ?? []).flatMap((label) => byLabel(openQuestions(session), label) ?? []);
  const own = named.filter(({ askers }) => askers.includes(seat));
  const others = named.filter((question) => !own.includes(question)).map(({ label }) => label);
  if (others.length > 0) notify(context, `@${seat} did not ask ${listOf(others)}, and so cannot close it.`);
  const asked = footer?.questions;
  const recommended = footer?.recommended?.filter(({ question }) => asked?.includes(question));
  return { decisions, questions: asked, recommended, answered: own.length > 0 ? own.map(({ ref }) => ref) : undefined };
}

// Chooses the few records of merged plans that a council should hear.
import { nonEmpty } from "../base/lists.ts";
import { oneLine } from "../base/text.ts";
import { citedIn } from "../plan/citations.ts";
import type { Context } from "../session/context.ts";
import { attachmentsOf } from "../transcript/describe.ts";
import { type Precedent, refIn } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import type { Session } from "../transcript/session.ts";
import { FileIndex } from "./files.ts";
import { mergedPlans, type PastPlan } from "./past.ts";
import { PRECEDENT_ROOM, promptBytes } from "./prompt.ts";
import { kindOrder, newestFirst, type PastRecord, stateOf, withSuccessors } from "./records.ts";
import { scoreByWords } from "./relevance.ts";
import { scoreRecords } from "./score.ts";

/** How much precedent a session may hear. Before the first draft it is less, to leave room for the draft's files. */
const ROOM = { talking: { items: 5, bytes: 2600 }, planning: { items: 8, bytes: PRECEDENT_ROOM } };
/** This many rulings and waivers are chosen before any seat's decision, however well the decision matches. */
const KEPT_FOR_PEOPLE = 3;
/** Only this many characters of the question, and of each attachment, are searched for. */
const LONGEST_QUESTION = 4000;

/** What to search for: the words of the current question, and the files that it or the plan names. */
interface Matter {
  words: string;
  files: string[];
}

function currentMatter({ work, plan, title }: Session): Matter {
  const opening = work?.opening;
  const asked = opening?.body ? [opening.body, ...attachmentsOf(opening).map(({ text }) => text)] : [];
  // Work such as `bf review PLAN.md` opens with no question, so the session's title stands in for one.
  const texts = hasTrait(opening, "asks") ? asked : [title, ...asked];
  const words = texts
    .slice(0, 4)
    .map((text) => text.slice(0, LONGEST_QUESTION))
    .join("\n");
  const files = [...citedIn(words.split("\n")).files, ...(plan?.cites ?? []).map(({ path, file = path }) => file)];
  return { words, files: [...new Set(files)] };
}

/** The best matches that the session has not heard yet, as many as fit in `ROOM`. People's words come first. */
async function choosePrecedent(
  context: Context,
  session: Session,
  plans: PastPlan[],
  matter: Matter,
): Promise<Precedent[]> {
  const heard = session.precedents;
  const known = new Set([...heard.map(({ ref }) => ref), ...session.rulings.flatMap(({ replaces }) => replaces)]);
  const ours = new Set([...session.entries, ...session.undone].map(({ id, at }) => `${id} ${at}`));
  // Not news: what the session has heard or overruled, and its own records, which a fork's parent also has.
  const isNews = ({ copies }: PastRecord) =>
    copies.every(
      ({ item, plan }) =>
        plan.id !== session.id &&
        !known.has(refIn(plan, item.ref)) &&
        !ours.has(`${item.ref.split("#")[0]} ${item.at}`),
    );
  const ranked = [...withSuccessors(await scoreFor(context, plans, matter))]
    .filter(([record]) => stateOf(record) === "stands" && isPrecedent(record) && isNews(record))
    .sort(([a, first], [b, second]) => second - first || kindOrder(a) - kindOrder(b) || newestFirst(a, b))
    .map(([record]) => record);

  const room = session.plan ? ROOM.planning : ROOM.talking;
  const people = ranked.filter(({ item }) => item.kind !== "decision").slice(0, KEPT_FOR_PEOPLE);
  const chosen: PastRecord[] = [];
  for (const record of [...new Set([...people, ...ranked])].slice(0, 4 * room.items)) {
    if (heard.length + chosen.length >= room.items) break;
    const added = [...chosen, record].map((each) => ({ ...toPrecedent(each), label: `P${room.items}` }));
    if (promptBytes([...heard, ...added]) <= room.bytes) chosen.push(record);
  }
  return chosen.sort((a, b) => kindOrder(a) - kindOrder(b)).map(toPrecedent);
}

/** Dissent is not precedent. Nor is a decision that rejected nothing, since the code already shows what was chosen. */
function isPrecedent({ item }: PastRecord): boolean {
  if (item.kind === "decision") return Boolean(item.rejected?.length || item.replaces);
  return item.kind !== "dissent";
}

async function scoreFor({ repo }: Context, plans: PastPlan[], { words, files }: Matter) {
  const search = files.length > 0 ? (await FileIndex.of(repo, plans, { withStaged: false })).search(files) : undefined;
  // A file that most plans touch, such as a manifest, does not make them about the same thing.
  const worthOf = (path: string, isOwn: boolean) => {
    const count = search?.holders.get(path) ?? 1;
    return isOwn ? 4 / Math.sqrt(count) : count > Math.max(3, plans.length / 5) ? 0 : 1 / Math.sqrt(count);
  };
  return scoreRecords(plans, scoreByWords(words, plans), search, ({ paths, isOwn }) =>
    paths.reduce((sum, path) => sum + worthOf(path, isOwn), 0),
  );
}

function toPrecedent({ item, plan }: PastRecord): Precedent {
  const { kind, label = "", by, at, turn, text, why, question, rejected = [] } = item;
  const lines = [
    question && `Asked: ${oneLine(question, 150)}`,
    oneLine(text, kind === "ruling" ? 600 : 250),
    why && `${kind === "waived" ? "Waived because" : "Why"}: ${oneLine(why, 200)}`,
    ...rejected.slice(0, 4).map((option) => `Rejected: ${oneLine(option, 120)}`),
  ];
  return {
    ref: refIn(plan, item.ref),
    session: plan.name,
    kind: kind === "ruling" || kind === "waived" ? kind : "decision",
    id: label,
    by,
    at,
    turn,
    text: lines.filter(Boolean).join("\n"),
  };
}

/** Gives a search for one run of the council. It finds nothing unless the question or the files are new. */
export function precedentSearch(context: Context) {
  let plans: PastPlan[] | undefined;
  let searched = "";
  return async (session: Session) => {
    const matter = currentMatter(session);
    if (hasTrait(session.work?.opening, "building") || searched === JSON.stringify(matter)) return undefined;
    searched = JSON.stringify(matter);
    plans ??= await mergedPlans(context, session.base);
    return plans.length > 0 ? nonEmpty(await choosePrecedent(context, session, plans, matter)) : undefined;
  };
}

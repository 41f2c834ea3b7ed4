// What must be done before what: reading a list of tasks such as `T1, T3-T5`, and adding the orders that a plan states
// outside a task's own `Depends:`. dependency-section.ts reads those orders.
import { NUMBER, plainNumber } from "./blocks.ts";
import { taskFinderForNames } from "./task-ids.ts";

/** Each task in `later` waits for every task in `first`, as the plan says on `line`. Both hold ids. */
export interface Order {
  first: string[];
  later: string[];
  line: number;
}

/** Gives the ids of the tasks that a text names. */
export type ReferenceReader = (text: string) => string[];

/** `T3`, `task 3` or `step #3`, or a range that starts so: `T3-T5`, `T3..5`, `tasks 3 through 5`. */
const REFERENCE = new RegExp(
  String.raw`\b(T-?|(?:task|step|phase)s? #?)(${NUMBER})\b(?: ?(?:[-–—…]|\.{2,3}|to|through) ?(?:T|task |step )?(${NUMBER})\b)?`,
  "gi",
);
/** A text of bare numbers, such as `1, 2 and 3.1`. Among other words a bare number names no task, as in `Node 20`. */
const ONLY_NUMBERS = /^(?:(?:task|step)s? )?(?:[\d\s,#&.–-]|and)+$/i;
/** A remark beside the list, as in `T1 (not T3)` or `T1, but can start before T2`. */
const REMARK = /\([^()]*\)|(?:; |\. |, )(?:not|but|can|may) .*/gi;

/**
 * The reader for a plan whose tasks have these `ids`, in order. A range stands for its two ends and the tasks that the
 * plan lists between them. An id that the plan lacks is given all the same, so that `bf check` can report it.
 * `Phase 2` names a task only if the plan's tasks are its phases.
 */
export function referenceReader(ids: readonly string[], tasksArePhases: boolean): ReferenceReader {
  const find = taskFinderForNames(ids.map((id) => ({ id })));
  const places = new Map(ids.map((id, at) => [id, at]));
  const hasBareIds = ids.some((id) => !id.startsWith("T"));
  return (text) => {
    const plain = text.replace(/[*_`]/g, "").replace(/^[\s,]+/, "");
    if (/^(?:none|nothing|no\b|n\/a)/i.test(plain)) return [];
    const said = plain.replace(REMARK, "").trim();
    const list = ONLY_NUMBERS.test(said) ? said.replace(/(?<![\d.])\d/g, "task $&") : said;
    const found = new Set<string>();
    let coveredByRanges = 0;
    for (const [, word = "", from = "", to] of list.matchAll(REFERENCE)) {
      const hasT = /^T-?$/i.test(word);
      if (/^phase/i.test(word) && !tasksArePhases) continue;
      const idOf = (number: string) =>
        find(hasT ? `T${number}` : number)[0]?.id ?? `${hasBareIds && !hasT ? "" : "T"}${plainNumber(number)}`;
      const [first, last] = [idOf(from), idOf(to ?? from)];
      const [start, end] = [places.get(first), places.get(last)];
      // An unknown `T9` or `task 9` is a mistake. An unknown `step 9` may be a step inside some task, so it is passed over.
      if (start === undefined && !hasT && !/^task/i.test(word)) continue;
      found.add(first);
      // Ranges that cover more tasks than the plan has only repeat themselves, and expanding them all would be slow.
      if (start !== undefined && end !== undefined && coveredByRanges < ids.length) {
        for (const id of ids.slice(start, end)) found.add(id);
        coveredByRanges += Math.max(0, end - start);
      }
      found.add(last);
    }
    return [...found];
  };
}

/** If the orders would add more dependencies than this, none is added, and the order of the list is the guide. */
const MAX_ADDED = 50_000;

/** For each id, the ids that are one dependency away, in one direction. */
type Links = Map<string, Set<string>>;

/**
 * Adds `orders` to the tasks' `depends`. They were read out of sentences, and are less sure than a `Depends:`, so one
 * that would close a circle is left out: after `T1 blocks T2`, a later `T2 blocks T1` has no effect. Those are
 * returned. Nothing is made to wait for an optional task.
 */
export function addOrders(tasks: { id: string; depends: string[]; optional?: boolean }[], orders: Order[]): Order[] {
  if (orders.reduce((sum, { first, later }) => sum + first.length * later.length, 0) > MAX_ADDED) return [];
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const waitsFor: Links = new Map(tasks.map(({ id, depends }) => [id, new Set(depends)]));
  const holdsUp: Links = new Map(tasks.map(({ id }) => [id, new Set()]));
  for (const [id, depends] of waitsFor) for (const other of depends) holdsUp.get(other)?.add(id);

  const ignored: Order[] = [];
  for (const { first, later, line } of orders) {
    const needed = first.filter((id) => byId.has(id) && !byId.get(id)?.optional);
    const circling: string[] = [];
    for (const id of needed.length > 0 ? later.filter((each) => byId.has(each)) : []) {
      if (closesCircle(first, id, waitsFor, holdsUp)) {
        circling.push(id);
        continue;
      }
      for (const other of needed) {
        waitsFor.get(id)?.add(other);
        holdsUp.get(other)?.add(id);
      }
    }
    if (circling.length > 0) ignored.push({ first: needed, later: circling, line });
  }
  for (const [id, task] of byId) task.depends = [...(waitsFor.get(id) ?? [])];
  return ignored;
}

/**
 * Whether one of `first` is the task `id`, or already waits for it.
 *
 * Two walks can each tell: from `first` through all that they wait for, or from `id` through all that it holds up. They
 * take a step each in turn, so the shorter one decides. With a single walk, each new link of the chain
 * `T1 → T2 → … → T2000` would cost a walk of the whole chain so far.
 */
function closesCircle(first: string[], id: string, waitsFor: Links, holdsUp: Links): boolean {
  const targets = new Set(first);
  const [back, forward] = [walk(first, waitsFor), walk([id], holdsUp)];
  for (;;) {
    const [earlier, later] = [back.next(), forward.next()];
    if (earlier.done || later.done) return false;
    if (earlier.value === id || targets.has(later.value)) return true;
  }
}

/** Yields `starts`, and then every id that `links` lead to, once each. */
function* walk(starts: string[], links: Links): Generator<string> {
  const reached = new Set(starts);
  yield* reached;
  for (const id of reached) {
    for (const next of links.get(id) ?? []) {
      if (reached.has(next)) continue;
      reached.add(next);
      yield next;
    }
  }
}

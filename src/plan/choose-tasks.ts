// Which of a plan's blocks are its tasks. Each search is for one way of writing them, the least doubtful first.
import { type Block, hasBox, outermost } from "./blocks.ts";
import { citedIn } from "./citations.ts";
import { fieldsOf, textOf } from "./fields.ts";
import type { Page } from "./markdown.ts";
import type { Section } from "./sections.ts";

/** What a heading says of the lines under it. */
const ZONES = {
  tasks:
    /^(?:(?:implementation|work|the|ordered|detailed|build) )?(?:tasks?(?: list| breakdown)?|steps|work items|to-?do|checklist|milestones)(?:$| ?[(&,—–-]| and | in )/,
  other: /^(?:risks?|out of scope|non-goals|(?:open )?questions)\b/,
  checks:
    /^(?:(?:manual|automated|final) )?(?:verif(?:y|ication)|validation|test(?:s|ing)?|acceptance|success criteria|definition of done|how to (?:test|verify))\b/,
  aside:
    /^(?:(?:key|design|critical|implementation) )?(?:context|background|notes?|decisions|alternatives|assumptions|considerations|edge cases|references|rollback|future|files(?:$| to ))/,
  work: /^(?:(?:proposed|detailed|required|code|key|planned|step-by-step|the) )?(?:implementation|changes|execution|phases?|step-by-step|(?:action|migration|work) (?:plan|steps|items)|order of work|plan of work)\b/,
  approach: /^(?:(?:proposed|recommended|the) )?(?:approach|plan|solution|fix(?:es)?)$/,
};
type Zone = keyof typeof ZONES;

export interface Chosen {
  tasks: Block[];
  /** Those of them that are only a box somewhere after the plan's list of tasks. */
  strays: Set<Block>;
  /** Boxes outside every task, such as a final checklist. */
  loose: Block[];
  /** The tasks as the first release counted them. */
  counted: Block[];
}

/** For each line. Inside a list of tasks, a heading such as `Tests` only groups them. */
function zonesOf({ lines }: Page, sections: Section[]): (Zone | undefined)[] {
  const zones = new Array<Zone | undefined>(lines.length + 1);
  for (const { name, line, first, last, depth } of sections) {
    const zone = (Object.keys(ZONES) as Zone[]).find((each) => ZONES[each].test(name));
    const outer = zones[line];
    const outranks = zone === "tasks" || (zone === "other" ? depth > 1 : outer !== "tasks" && outer !== "other");
    if (zone && outranks && !(zone === "approach" && outer)) zones.fill(zone, first, last + 1);
  }
  return zones;
}

function firstFound(searches: (() => Block[])[]): Block[] {
  for (const search of searches) {
    const found = search();
    if (found.length > 0) return found;
  }
  return [];
}

const hasId = ({ naming }: Block) => naming === "id";
const boxed = ({ box }: Block) => box !== undefined;
const wellFormed = (block: Block) => boxed(block) && hasId(block);

export function chooseTasks(page: Page, sections: Section[], blocks: Block[]): Chosen {
  const zones = zonesOf(page, sections);
  const within =
    (...wanted: (Zone | undefined)[]) =>
    (block: Block) =>
      wanted.includes(zones[block.line]);
  const [inTasks, inWork] = [within("tasks"), within("tasks", "work")];
  const mayBeWork = within("tasks", "work", "approach", undefined);
  const allowed = (block: Block) => zones[block.line] !== "other";
  const verifies = ({ line, last }: Block) =>
    textOf(fieldsOf(page.prose.slice(line - 1, last)), "verify", "accept") !== "";
  const tickable = (block: Block) => hasBox(block, page);
  const find = (wanted: (block: Block) => boolean) => outermost(blocks, wanted);

  /** Under a heading such as `Tasks` much counts as a task. Elsewhere a mention of `T2` usually refers to one. */
  const usualSearches = (among: Block[]) => {
    const hasBoxes = among.some(wellFormed);
    const named = (block: Block) => hasId(block) && (!hasBoxes || verifies(block));
    const search = (wanted: (block: Block) => boolean, nested?: typeof wanted) => () =>
      outermost(among, wanted, nested);
    return {
      listed: search((block) => wellFormed(block) || (inTasks(block) && (boxed(block) || named(block))), wellFormed),
      named: search((block) => allowed(block) && named(block)),
      items: search(
        (block) => inTasks(block) && (block.kind === "numbered" || (block.kind === "item" && verifies(block))),
      ),
      headings: search((block) => inTasks(block) && block.kind === "heading" && verifies(block)),
      boxes: search((block) => allowed(block) && boxed(block)),
    };
  };
  const usual = usualSearches(blocks);
  const provided = (found: Block[], test: (block: Block) => boolean) => (found.some(test) ? found : []);
  const isHeading = ({ kind }: Block) => kind === "heading";
  const numberedBox = (block: Block) => block.kind === "item" && block.naming === "bare" && boxed(block);
  const phases = () => find((block) => isHeading(block) && block.naming === "phase" && mayBeWork(block));
  const steps = (kind: Block["kind"], numbered: (block: Block) => boolean) => {
    const isStep = (block: Block) =>
      block.naming === "step" ? mayBeWork(block) : block.naming === "bare" && numbered(block);
    const found = find((block) => block.kind === kind && isStep(block));
    // Numbers that start again in each phase name its details.
    const restarts = new Set(found.map(({ number }) => number)).size < found.length;
    return restarts && phases().length > 0 ? phases() : found;
  };
  const listed = (where: (block: Block) => boolean) =>
    find(
      (block) =>
        where(block) && !block.nested && (block.kind === "numbered" || (block.naming === "step" && !isHeading(block))),
    );
  const hasTaskSection = zones.includes("tasks");

  const found = firstFound([
    () => provided(usual.listed(), hasId),
    () => provided(usual.named(), isHeading),
    () =>
      provided(
        find(
          (block) => (inTasks(block) && !isHeading(block) && boxed(block)) || (allowed(block) && numberedBox(block)),
        ),
        numberedBox,
      ),
    () => steps("heading", inWork),
    () => find((block) => inTasks(block) && (boxed(block) || tickable(block))),
    usual.named,
    () => steps("paragraph", inWork),
    usual.items,
    usual.headings,
    () => listed(inWork),
    () => find((block) => inWork(block) && block.kind === "row" && block.naming === "bare"),
    () =>
      provided(
        find((block) => allowed(block) && (boxed(block) || tickable(block))),
        (block) => mayBeWork(block) && tickable(block),
      ),
    phases,
    () => find((block) => inWork(block) && isHeading(block) && citedIn([block.words]).files.length > 0),
    () => (hasTaskSection ? [] : steps("heading", within("approach"))),
    () => (hasTaskSection ? [] : listed(within("approach"))),
    () => (sections.length === 0 ? listed(allowed) : []),
    () => provided(usual.boxes(), tickable),
  ]);

  // A builder who ticks one step of a plan that has no boxes must not make the others vanish.
  const seriesOf = (block: Block) =>
    block.kind === "numbered" && !block.nested && inWork(block) ? zones[block.line] : block.series;
  const likenessOf = (block: Block) => {
    const where = isHeading(block) && block.naming === "bare" ? zones[block.line] : "";
    return `${seriesOf(block)} ${block.naming} ${where}`;
  };
  const likenesses = new Set(found.filter((block) => block.naming ?? isHeading(block)).map(likenessOf));
  const ids = new Set(found.filter(hasId).map(({ number }) => number));
  const primary = new Set(found);
  const holdsTask = holderOf(found);
  const isRemark = (name: string) => ZONES.aside.test(name) || ZONES.other.test(name) || /^verif/.test(name);
  const remarks = new Set(sections.filter(({ name }) => isRemark(name)).map(({ line }) => line));
  const isSibling = (block: Block) =>
    likenesses.has(likenessOf(block)) &&
    (block.naming ? allowed(block) : inWork(block) && !remarks.has(block.line)) &&
    !(hasId(block) && ids.has(block.number)) &&
    !holdsTask(block);
  const start = found[0]?.line ?? Number.POSITIVE_INFINITY;
  const isStray = (block: Block) =>
    tickable(block) && !holdsTask(block) && (inTasks(block) || (block.line > start && mayBeWork(block)));
  const numbers = new Set(
    blocks.filter((block) => primary.has(block) || numberedBox(block)).map(({ number }) => number),
  );
  const isPart = (block: Block) =>
    boxed(block) && block.naming === "bare" && numbers.has(parentNumber(block.number) ?? "");
  const tasks = outermost(
    blocks,
    (block) => primary.has(block) || isSibling(block) || isStray(block),
    (block) => primary.has(block) || isPart(block),
  );
  const strays = new Set(tasks.filter((block) => !primary.has(block) && !isSibling(block) && !isPart(block)));
  const chosen = new Set(tasks);
  const isLoose = (block: Block) => allowed(block) && tickable(block) && !holdsTask(block);
  const loose = outermost(blocks, (block) => chosen.has(block) || isLoose(block)).filter((block) => !chosen.has(block));
  return { tasks, strays, loose, counted: firstFound(Object.values(usualSearches(blocks.map(asFirstRead)))) };
}

/** `2` for `2.1`. */
export function parentNumber(number = ""): string | undefined {
  return /^(.+)\.[^.]+$/.exec(number)?.[1];
}

/** Tells whether a block has one of these tasks inside it, as the heading of a phase does. */
function holderOf(tasks: Block[]): (block: Block) => boolean {
  return ({ line, last }) => last > line && tasks.some((task) => task.line > line && task.line <= last);
}

/** The first release took `[-]` for words, and so saw neither a box nor the id after it. */
function asFirstRead(block: Block): Block {
  const known = block.box === undefined || /^(?:\[[ xX✓✔]?\]|[✅☑☐])/u.test(block.box);
  if (!known) return { ...block, box: undefined, naming: undefined };
  return block.kind === "paragraph" && !hasId(block) ? { ...block, box: undefined } : block;
}

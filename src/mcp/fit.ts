// An outer agent's CLI drops the middle of a long hook message or tool result, and whole findings with it. So bf does
// the cutting itself, and can say what it has cut.

const CUT_MARK = "… [cut]";
/** In characters. A text that is cut shorter than this says nothing. */
const SHORTEST = 20;

type Cut = (text: string) => string;

/**
 * What `compose` makes of `items`, in at most `bytes` of JSON. The longest texts lose their ends first. If that is not
 * enough, the last items are left out. For example, `cutToFit(9000, texts, (kept, cut) => kept.map(cut))`.
 */
export function cutToFit<Item, T>(bytes: number, items: Item[], compose: (kept: Item[], cut: Cut) => T): T {
  const composed = (count: number, length: number) =>
    compose(items.slice(0, count), (text) =>
      text.length <= length ? text : text.slice(0, length).toWellFormed() + CUT_MARK,
    );
  const fits = (count: number, length: number) => sizeOf(composed(count, length)) <= bytes;
  const count = greatest(items.length, (count) => fits(count, SHORTEST));
  const length = greatest(bytes, (length) => length <= SHORTEST || fits(count, length));
  return composed(count, length);
}

/** The greatest whole number up to `most` that passes `test`, by binary search. */
function greatest(most: number, test: (number: number) => boolean): number {
  if (test(most)) return most;
  let [passes, fails] = [0, most];
  while (fails - passes > 1) {
    const middle = Math.floor((passes + fails) / 2);
    if (test(middle)) passes = middle;
    else fails = middle;
  }
  return passes;
}

/** A sentence for the agent if, of `total` texts, `shown` lacks some or their ends. `command` prints them. */
export function noticeOfCuts(what: string, shown: string[], total: number, command: string): string[] {
  if (shown.length < total)
    return [`Only ${shown.length} of the ${total} ${what} fit here. Read them all with ${command}.`];
  return shown.some((text) => text.endsWith(CUT_MARK))
    ? [`Some ${what} are cut short. Read them whole with ${command}.`]
    : [];
}

export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

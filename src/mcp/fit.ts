// An outer agent's CLI drops the middle of a long hook message or tool result, and whole findings with it. So bf does
// the cutting itself: every text is there, and only the longest lose their ends.

export const CUT_MARK = "… [cut]";

type Cut = (text: string) => string;

/**
 * What `compose` makes when its texts are cut as little as possible for the result, as JSON, to take at most `bytes`.
 * For example, `cutToFit(9000, (cut) => findings.map(cut))`.
 */
export function cutToFit<T>(bytes: number, compose: (cut: Cut) => T): T {
  const cutTo = (length: number) =>
    compose((text) => (text.length <= length ? text : text.slice(0, length).toWellFormed() + CUT_MARK));
  // A binary search for the greatest length that fits.
  let [low, high] = [0, bytes];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (sizeOf(cutTo(middle)) <= bytes) low = middle;
    else high = middle - 1;
  }
  return cutTo(low);
}

export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

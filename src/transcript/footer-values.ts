// Reads the values of a footer, in whatever shape a model gave them.

export const LABEL = /^f\d+$/;

export const NOTHING =
  /^((no|none|nothing|nobody|null|nil|n a|0|keine|aucune?|ningun[oa]|nenhuma?|nessun[oa]|нет|无|なし|없음)( (0|no|none|new|further|other|open|blocking|major|significant|outstanding|remain(ing)?|left|found|identified|noted|findings|issues|blockers|concerns|problems|questions|to report))*)?$/;

export type Fields = Map<string, unknown>;

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Keys in lower case. Where a list lacked its `]`, the repair has put the keys after it inside it, as `key, ":", value`. */
export function entriesOf(value: unknown): [string, unknown][] {
  const entries = isObject(value) ? Object.entries(value) : [];
  const unfold = (key: string, item: unknown): [string, unknown][] => {
    const colon = Array.isArray(item) ? item.indexOf(":") : -1;
    if (!Array.isArray(item) || colon < 1) return [[key.trim().toLowerCase(), item]];
    return [...unfold(key, item.slice(0, colon - 1)), ...unfold(String(item[colon - 1]), item.slice(colon + 1))];
  };
  return entries.flatMap(([key, item]) => unfold(key, item));
}

/** Any value as words, so that nothing is lost by having the wrong shape. */
export function asWords(value: unknown): string {
  if (value === null || value === undefined || value === false) return "";
  return typeof value === "object"
    ? Object.values(value).map(asWords).filter(Boolean).join("; ")
    : String(value).trim();
}

export function plain(value: unknown): string {
  return asWords(value)
    .toLowerCase()
    .replace(/[\s!-/:-@[-`{-~–—。]+/g, " ")
    .trim();
}

export function oneOf<T extends string>(table: Record<T, RegExp>, value: unknown): T | undefined {
  return (Object.keys(table) as T[]).find((key) => table[key].test(plain(value)));
}

/** Removes and returns the first of these fields that says something. */
export function take(fields: Fields, ...keys: string[]): string | undefined {
  const key = keys.find((name) => asWords(fields.get(name)) !== "") ?? "";
  const words = asWords(fields.get(key));
  fields.delete(key);
  return words || undefined;
}

export function itemsOf(value: unknown): unknown[] {
  // Signs can be all there is to an item, such as the rejected option `&&`.
  const says = (item: unknown) => !NOTHING.test(plain(item)) || /[$&|<>=+%@#^]/.test(asWords(item));
  return [value].flat(2).filter((item) => says(item) || entriesOf(item).some(([key]) => LABEL.test(key)));
}

/** Undefined for an empty list, so that a stored entry leaves the field out and does not write `[]`. */
export function nonEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

// Finds all the words in an entry, as opposed to its ids and hashes, so that secrets in them can be masked before it is stored.
import * as v from "valibot";
import type { Content } from "./entry.ts";
import { KINDS } from "./kinds.ts";

/** The parts of a valibot schema that lead to the schemas inside it. */
export interface Shape extends v.GenericSchema {
  wrapped?: Shape;
  item?: Shape;
  entries?: Record<string, Shape>;
}

/**
 * Applies `change` to every string in an entry's content, at any depth, apart from those that the schema declares as an
 * `identifier` or a picklist. So a new field is masked unless somebody has said that it is safe.
 */
export function mapText<T extends Content>(content: T, change: (text: string) => string): T {
  function walk(value: unknown, shape: Shape | undefined): unknown {
    if (shape?.wrapped) return walk(value, shape.wrapped);
    if (typeof value === "string") return shape && isIdentifier(shape) ? value : change(value);
    if (Array.isArray(value)) return value.map((item) => walk(item, shape?.item));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, walk(field, shape?.entries?.[key])]));
  }
  return { ...(walk(content, KINDS[content.kind].fields) as T), kind: content.kind };
}

export function isIdentifier(shape: Shape): boolean {
  return shape.type === "picklist" || "identifier" in v.getMetadata(shape);
}

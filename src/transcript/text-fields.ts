import * as v from "valibot";
import type { Content } from "./entry.ts";
import { KINDS } from "./kinds.ts";

/** The parts of a valibot schema that lead to the schemas inside it. */
interface Shape extends v.GenericSchema {
  wrapped?: Shape;
  item?: Shape;
  entries?: Record<string, Shape>;
}

/**
 * Changes every string of an entry's content, at any depth, apart from those that the schema marks as identifiers or
 * limits to a list. So a field that is added later is treated as somebody's words until it is marked.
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

function isIdentifier(shape: Shape): boolean {
  return shape.type === "picklist" || "identifier" in v.getMetadata(shape);
}

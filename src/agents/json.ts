// The CLIs' events and files are private formats that change. These read a field of any shape without throwing.

import { readFileSync } from "node:fs";
import { attempt } from "../base/errors.ts";

export type Json = Record<string, unknown>;

export function object(value: unknown): Json {
  return typeof value === "object" && value !== null ? (value as Json) : {};
}

export function objects(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(object) : [];
}

export function string(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((each) => typeof each === "string") : [];
}

export function count(value: unknown): number {
  return typeof value === "number" && Number.isFinite(value) && value > 0 ? value : 0;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A file of a CLI's own state, which may be of any size or half written. Empty if it cannot be read. */
export function readJson(path: string): Json {
  return object(parseJson(attempt(() => readFileSync(path, "utf8")) ?? ""));
}

/** The texts of a message whose content is a string or a list of blocks. */
export function textsOf(content: unknown): string[] {
  return (typeof content === "string" ? [content] : objects(content).map((block) => string(block.text))).filter(
    Boolean,
  );
}

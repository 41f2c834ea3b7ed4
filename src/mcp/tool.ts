// What a tool of `bf mcp` is, and what it is given.

import * as v from "valibot";
import type { Context } from "../session/context.ts";

/** One call from the outer agent: the one in the user's own chat, outside the council. */
export interface Call {
  /** On the session that the call names. It reports progress, and stops if the call is cancelled. */
  context: Context;
  /** Who is calling, such as `claude`. Whatever it says must be recorded under this name. */
  author: string;
  /** The same for every call of one client process. */
  connection: string;
  /** The id of the caller's chat, if its client tells. */
  chat: string | undefined;
}

export interface Tool<Entries extends v.ObjectEntries = v.ObjectEntries> {
  name: string;
  /** The model carries every tool's description and schema in every request, so keep both short. */
  description: string;
  /** It calls no model and commits nothing. */
  reads?: true;
  /** Every tool also takes `session`. */
  input: Entries;
  /** Returns a document for the model. A `BfError` becomes the tool's error. */
  run(input: v.InferOutput<v.ObjectSchema<Entries, undefined>> & { session?: string }, call: Call): Promise<object>;
}

/** Lets `run` infer its input. */
export function tool<Entries extends v.ObjectEntries>(definition: Tool<Entries>): Tool {
  return definition;
}

export function text(about: string) {
  return v.pipe(v.string(), v.description(about));
}

export function flag(about: string) {
  return v.optional(v.pipe(v.boolean(), v.description(about)));
}

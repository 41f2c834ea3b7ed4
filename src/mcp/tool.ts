// What a tool of `bf mcp` is, and what it is given.

import * as v from "valibot";
import type { Context } from "../session/context.ts";

/** One call from the outer agent: the one in the user's own chat, outside the council. */
export interface Call {
  /** Its `wanted` is the call's `session`, its `emit` reports progress, and its `signal` fires if the call is cancelled. */
  context: Context;
  /** Who is calling, such as `claude`. Whatever it says must be recorded under this name. */
  author: string;
  /** The same for every call of one client process. */
  connection: string;
  /** The names of the sessions that this client has had a plan reviewed in. */
  reviewed: Set<string>;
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

/** Returns `definition` as it is. Passing a tool through here lets TypeScript infer the type of `run`'s input. */
export function tool<Entries extends v.ObjectEntries>(definition: Tool<Entries>): Tool {
  return definition;
}

export function text(about: string) {
  return v.pipe(v.string(), v.description(about));
}

export function flag(about: string) {
  return v.optional(v.pipe(v.boolean(), v.description(about)));
}

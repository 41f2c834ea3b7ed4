import type { Context } from "../../session/context.ts";
import { type Fork, fork as forkSession } from "../../session/fork.ts";

export async function fork(context: Context, { words = [], ...wanted }: Partial<Fork> = {}) {
  const { journal, from } = await forkSession(context, { ...wanted, words });
  const { name, branch, session } = journal;
  return { json: { session: name, branch: branch.branch, title: session.title, from }, session };
}

// Finds the findings that earlier plans waived in some files, so that `bf handoff` and `bf verify` can mention them.

import { readSession } from "../git/log.ts";
import type { Context } from "../session/context.ts";
import { replay } from "../transcript/replay.ts";
import type { Finding, Session } from "../transcript/session.ts";
import { FileIndex } from "./files.ts";
import { mergedPlans } from "./past.ts";
import { newestFirst, recordsAmong, stateOf } from "./records.ts";

/** More than this would not be read. `bf why <file>` lists them all. */
const MOST = 10;

/** The findings waived in other, merged plans that name one of `paths`, or a task that has it. Newest first. */
export async function waivedElsewhere(
  context: Context,
  session: Session,
  paths: readonly string[],
): Promise<{ session: string; finding: Finding; files: string[] }[]> {
  if (paths.length === 0) return [];
  const plans = await mergedPlans(context, session.base);
  const search = (await FileIndex.of(context.repo, plans)).search(paths);
  const own = new Set(session.findings.map(({ ref }) => ref));
  const waived = recordsAmong(plans, search.has).filter((record) => {
    const { kind, files, ref } = record.item;
    return kind === "waived" && files.length > 0 && stateOf(record) === "stands" && !own.has(ref);
  });
  const touched = [...search.matching(waived)]
    .sort(([a], [b]) => newestFirst(a, b))
    .slice(0, MOST)
    .map(async ([{ item, plan }, { paths: files }]) => {
      const snapshot = await readSession(context.repo, plan.name, plan.commit);
      const finding = replay(snapshot?.entries ?? []).findings.find(({ ref }) => ref === item.ref);
      return finding ? [{ session: plan.name, finding, files }] : [];
    });
  return (await Promise.all(touched)).flat();
}

// Which records bear on some files.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { type Rename, renamesSince } from "../../store/renames.ts";
import type { Repo } from "../../store/repo.ts";
import type { PastPlan } from "./past.ts";
import type { PastRecord } from "./records.ts";

/** A plan may be written in a checkout that is this many seconds behind. */
const BEHIND = 90 * 24 * 3600;

export interface FileMatch {
  /** The paths that were asked about and that it bears on. */
  paths: string[];
  /** The record's own words name one of them. Otherwise only its plan does. */
  isOwn: boolean;
}

export class FileIndex {
  private readonly root: string;
  private readonly plans: readonly PastPlan[];
  /** By the last part of the old path, since a plan may cite no more than that. */
  private readonly renames = new Map<string, (Rename & { order: number })[]>();
  private readonly existing = new Map<string, boolean>();

  private constructor(root: string, plans: readonly PastPlan[], renames: Rename[]) {
    this.root = root;
    this.plans = plans;
    for (const [order, rename] of renames.entries()) {
      const name = posix.basename(rename.from);
      this.renames.set(name, [...(this.renames.get(name) ?? []), { ...rename, order }]);
    }
  }

  static async of(repo: Repo, plans: readonly PastPlan[]): Promise<FileIndex> {
    const oldest = plans.reduce((least, plan) => Math.min(least, secondsOf(plan)), Number.POSITIVE_INFINITY);
    return new FileIndex(
      repo.root,
      plans,
      plans.length > 0 ? await renamesSince(repo, Math.max(1, oldest - BEHIND)) : [],
    );
  }

  /** `paths` are files or folders, from the root. The root itself is the empty path. */
  matching(records: readonly PastRecord[], paths: readonly string[]): Map<PastRecord, FileMatch> {
    const among = this.finderOf(paths);
    const ofPlan = new Map(this.plans.map((plan) => [plan, among(plan.files, plan)]));
    const matches = new Map<PastRecord, FileMatch>();
    for (const record of records) {
      if (record.copies.every(({ item, plan }) => item.files.length === 0 && !ofPlan.get(plan)?.length)) continue;
      const own = record.copies.flatMap(({ item, plan }) => among(item.files, plan));
      // A risk that names its place is not a risk everywhere else that the plan goes.
      const isLocal = record.item.kind === "waived" && record.item.files.length > 0;
      const found = own.length > 0 || isLocal ? own : record.copies.flatMap(({ plan }) => ofPlan.get(plan) ?? []);
      if (found.length > 0) matches.set(record, { paths: [...new Set(found)], isOwn: own.length > 0 });
    }
    return matches;
  }

  /** How many sessions' plans have each of the paths. */
  plansOf(paths: readonly string[]): Map<string, number> {
    const among = this.finderOf(paths);
    const counts = new Map<string, number>();
    for (const plan of this.plans) {
      for (const path of new Set(among(plan.files, plan))) counts.set(path, (counts.get(path) ?? 0) + 1);
    }
    return counts;
  }

  /** Gives a function that says which of `paths` the files of a plan stand for. */
  finderOf(paths: readonly string[]): (files: readonly string[], plan: PastPlan) => string[] {
    const byName = new Map<string, [name: string, path: string][]>();
    for (const path of paths) {
      // Somebody may ask by a name that the file has since lost.
      for (const name of this.exists(path) ? [path] : this.namesOf(path, 0)) {
        byName.set(posix.basename(name), [...(byName.get(posix.basename(name)) ?? []), [name, path]]);
      }
    }
    const asked = new Set(paths);
    const standsFor = (file: string) => {
      const namesakes = byName.get(file.slice(file.lastIndexOf("/") + 1)) ?? [];
      const found = namesakes.filter(([name]) => this.isSame(file, name)).map(([, path]) => path);
      for (let end = 0; end >= 0; end = file.indexOf("/", end + 1)) {
        if (asked.has(file.slice(0, end))) found.push(file.slice(0, end));
      }
      return found;
    };
    return (files, plan) => {
      const time = secondsOf(plan);
      return files.flatMap((file) => this.namesOf(file, time).flatMap(standsFor));
    };
  }

  /** A path, and each that its file has had since `time`. An earlier move was another file's, if the path is in use. */
  private namesOf(path: string, time: number): string[] {
    const names = [path];
    for (let name = path, after = -1; ; ) {
      const next = this.renames
        .get(name.slice(name.lastIndexOf("/") + 1))
        ?.find(
          (each) =>
            each.order > after && this.isSame(name, each.from) && (each.time >= time || !this.exists(each.from)),
        );
      if (!next) return names;
      [name, after] = [next.to, next.order];
      names.push(name);
    }
  }

  /** People write `export.ts` for `src/export.ts`, unless the root has a file of that name. */
  private isSame(one: string, other: string): boolean {
    const [short, long] = one.length <= other.length ? [one, other] : [other, one];
    return short === long || (long.endsWith(`/${short}`) && !this.exists(short));
  }

  private exists(path: string): boolean {
    const exists = this.existing.get(path) ?? existsSync(join(this.root, path));
    this.existing.set(path, exists);
    return exists;
  }
}

function secondsOf({ at }: PastPlan): number {
  return Math.floor(Date.parse(at) / 1000) || 0;
}

// Finds the records that bear on some files, following renames.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Rename, renamesSince } from "../git/renames.ts";
import type { Repo } from "../git/repo.ts";
import type { PastPlan } from "./past.ts";
import type { PastRecord } from "./records.ts";

/** Renames are followed from this long before the oldest plan, whose checkout may not have been up to date. */
const MARGIN_SECONDS = 90 * 24 * 3600;

export interface FileMatch {
  /** The paths that were asked about and that it bears on. */
  paths: string[];
  /** True if the record's own text names one of `paths`, and false if only its plan does. */
  isOwn: boolean;
}

export interface FileSearch {
  /** Whether a plan names one of the paths, in its text or in a record. */
  has(plan: PastPlan): boolean;
  /** How many plans have each of the paths in their text. */
  holders: Map<string, number>;
  matching(records: readonly PastRecord[]): Map<PastRecord, FileMatch>;
}

/**
 * Returns the paths asked about that a plan's `files` lead to. If `src/export.ts` and `lib` were asked about, then
 * `export.ts` gives the first, and `lib/rows.ts` the second. So does a file that has since been renamed to either.
 */
type Finder = (files: readonly string[], plan: PastPlan) => string[];

export class FileIndex {
  /** By the old path's file name, since a plan may say `export.ts` for `src/export.ts`. */
  private readonly renames = new Map<string, (Rename & { order: number })[]>();
  private readonly existing = new Map<string, boolean>();

  private constructor(
    private readonly root: string,
    private readonly plans: readonly PastPlan[],
    renames: Rename[],
  ) {
    for (const [order, rename] of renames.entries()) {
      const name = fileName(rename.from);
      this.renames.set(name, [...(this.renames.get(name) ?? []), { ...rename, order }]);
    }
  }

  static async of(repo: Repo, plans: readonly PastPlan[], { withStaged = true } = {}): Promise<FileIndex> {
    const oldest = plans.reduce((least, plan) => Math.min(least, startSeconds(plan)), Number.POSITIVE_INFINITY);
    const since = Math.max(1, oldest - MARGIN_SECONDS);
    return new FileIndex(repo.root, plans, plans.length > 0 ? await renamesSince(repo, since, withStaged) : []);
  }

  /** `paths` are files or folders, from the root. The root itself is the empty path. */
  search(paths: readonly string[]): FileSearch {
    const among = this.finderFor(paths);
    const ofPlan = new Map<PastPlan, string[]>();
    const holders = new Map<string, number>();
    for (const plan of this.plans) {
      const found = among(plan.files, plan);
      if (found.length > 0 || plan.items.some(({ files }) => among(files, plan).length > 0)) ofPlan.set(plan, found);
      for (const path of new Set(found)) holders.set(path, (holders.get(path) ?? 0) + 1);
    }
    return { has: (plan) => ofPlan.has(plan), holders, matching: (records) => matching(records, ofPlan, among) };
  }

  finderFor(paths: readonly string[]): Finder {
    const byName = new Map<string, [name: string, path: string][]>();
    for (const path of paths) {
      // A path that is gone may have been renamed, so `bf why old.ts` also finds the plans that name `new.ts`.
      for (const name of this.exists(path) ? [path] : this.laterNames(path, 0)) {
        byName.set(fileName(name), [...(byName.get(fileName(name)) ?? []), [name, path]]);
      }
    }
    const asked = new Set(paths);
    const standsFor = (file: string) => {
      const namesakes = byName.get(fileName(file)) ?? [];
      const found = namesakes.filter(([name]) => this.isSame(file, name)).map(([, path]) => path);
      for (let end = 0; end >= 0; end = file.indexOf("/", end + 1)) {
        if (asked.has(file.slice(0, end))) found.push(file.slice(0, end));
      }
      return found;
    };
    // A quick test that rules most files out, since following renames for each of thousands is slow.
    const mayStandFor = (file: string) => {
      const name = fileName(file);
      return byName.has(name) || this.renames.has(name) || paths.some((path) => file.startsWith(path));
    };
    return (files, plan) =>
      files.filter(mayStandFor).flatMap((file) => this.laterNames(file, startSeconds(plan)).flatMap(standsFor));
  }

  /**
   * `path`, then each path that its file has been renamed to since `time`. A rename before `time` counts only if the
   * old path is gone. If that path exists, it was reused, and the plan means the newer file.
   */
  private laterNames(path: string, time: number): string[] {
    const names = [path];
    for (let name = path, after = -1; ; ) {
      const applies = ({ order, from, time: renamedAt }: Rename & { order: number }) =>
        order > after && this.isSame(name, from) && (renamedAt >= time || !this.exists(from));
      const next = this.renames.get(fileName(name))?.find(applies);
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

function matching(records: readonly PastRecord[], ofPlan: Map<PastPlan, string[]>, among: Finder) {
  const matches = new Map<PastRecord, FileMatch>();
  for (const record of records) {
    const own = record.copies.flatMap(({ item, plan }) => among(item.files, plan));
    // A waived finding that names files concerns those alone, and not every other file of its plan.
    const isLocal = record.item.isDetail || (record.item.kind === "waived" && record.item.files.length > 0);
    const found = own.length > 0 || isLocal ? own : record.copies.flatMap(({ plan }) => ofPlan.get(plan) ?? []);
    if (found.length > 0) matches.set(record, { paths: [...new Set(found)], isOwn: own.length > 0 });
  }
  return matches;
}

function startSeconds({ at }: PastPlan): number {
  return Math.floor(Date.parse(at) / 1000) || 0;
}

function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

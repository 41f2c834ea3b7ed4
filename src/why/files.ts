// Which records bear on some files.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { type Rename, renamesSince } from "../git/renames.ts";
import type { Repo } from "../git/repo.ts";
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

export interface FileSearch {
  /** Those that name one of the paths, in their text or in a record. */
  plans: PastPlan[];
  /** How many plans have each of the paths in their text. */
  holders: Map<string, number>;
  matching(records: readonly PastRecord[]): Map<PastRecord, FileMatch>;
}

/** Says which of the paths that were asked about the files of a plan stand for. */
type Finder = (files: readonly string[], plan: PastPlan) => string[];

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

  static async of(repo: Repo, plans: readonly PastPlan[], { withStaged = true } = {}): Promise<FileIndex> {
    const oldest = plans.reduce((least, plan) => Math.min(least, secondsOf(plan)), Number.POSITIVE_INFINITY);
    return new FileIndex(
      repo.root,
      plans,
      plans.length > 0 ? await renamesSince(repo, Math.max(1, oldest - BEHIND), withStaged) : [],
    );
  }

  /** `paths` are files or folders, from the root. The root itself is the empty path. */
  search(paths: readonly string[]): FileSearch {
    const among = this.finderOf(paths);
    const ofPlan = new Map<PastPlan, string[]>();
    const holders = new Map<string, number>();
    for (const plan of this.plans) {
      const found = among(plan.files, plan);
      if (found.length > 0 || among(plan.itemFiles, plan).length > 0) ofPlan.set(plan, found);
      for (const path of new Set(found)) holders.set(path, (holders.get(path) ?? 0) + 1);
    }
    return { plans: [...ofPlan.keys()], holders, matching: (records) => matching(records, ofPlan, among) };
  }

  finderOf(paths: readonly string[]): Finder {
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
    // This turns most files away before their renames are followed.
    const mayStandFor = (file: string) => {
      const name = file.slice(file.lastIndexOf("/") + 1);
      return byName.has(name) || this.renames.has(name) || paths.some((path) => file.startsWith(path));
    };
    return (files, plan) =>
      files.filter(mayStandFor).flatMap((file) => this.namesOf(file, secondsOf(plan)).flatMap(standsFor));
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

function matching(records: readonly PastRecord[], ofPlan: Map<PastPlan, string[]>, among: Finder) {
  const matches = new Map<PastRecord, FileMatch>();
  for (const record of records) {
    const own = record.copies.flatMap(({ item, plan }) => among(item.files, plan));
    // A risk that names its place is not a risk everywhere else that the plan goes.
    const isLocal = record.item.kind === "waived" && record.item.files.length > 0;
    const found = own.length > 0 || isLocal ? own : record.copies.flatMap(({ plan }) => ofPlan.get(plan) ?? []);
    if (found.length > 0) matches.set(record, { paths: [...new Set(found)], isOwn: own.length > 0 });
  }
  return matches;
}

function secondsOf({ at }: PastPlan): number {
  return Math.floor(Date.parse(at) / 1000) || 0;
}

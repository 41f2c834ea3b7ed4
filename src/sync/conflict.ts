// When a sync cannot merge two plans, it writes conflict.md beside the plan's working copy for the user to mend.
// The markers never go in the working copy itself, since the next command would commit them as a hand edit.
import { lstatSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { BfError } from "../base/errors.ts";
import { readText, writeAtomic } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { workingCopyOf } from "../session/journal/plan-files.ts";
import { plainPlan } from "../transcript/plan-hash.ts";
import { syncCommand } from "./survey.ts";

/** The two plans that clashed, and `marked`: their merge with conflict markers, which the user mends. */
interface Conflict {
  ours: string;
  theirs: string;
  marked: string;
}

const KEY = "conflict";

export class ConflictFiles {
  readonly #journal: Journal;
  readonly #paths: Record<keyof Conflict, string>;

  constructor(journal: Journal) {
    const folder = dirname(workingCopyOf(journal).planPath);
    this.#journal = journal;
    this.#paths = {
      marked: join(folder, "conflict.md"),
      ours: join(folder, "conflict-ours.md"),
      theirs: join(folder, "conflict-theirs.md"),
    };
  }

  /** The last conflict, with the `text` of conflict.md, if the user has changed that file. */
  mended(): (Conflict & { text: string }) | undefined {
    const conflict = this.#journal.local.read<Conflict>(KEY);
    const text = conflict && this.#changedText(conflict);
    return conflict && text !== undefined ? { ...conflict, text } : undefined;
  }

  /** Writes the three files. The local state's copy is removed first and saved last, so it never describes other files. */
  offer(conflict: Conflict): void {
    this.clear();
    const copy = workingCopyOf(this.#journal);
    // `WorkingCopy` writes .botference/local/.gitignore with the first plan, and this clone may not have had one.
    if (!copy.exists()) writeAtomic(join(dirname(dirname(copy.planPath)), ".gitignore"), "*\n");
    for (const key of ["ours", "theirs", "marked"] as const) writeAtomic(this.#paths[key], conflict[key]);
    this.#journal.local.write(KEY, conflict);
  }

  /** Removes the files. If the user changed conflict.md, and that text was not `used`, it is renamed and kept. */
  clear(used?: string): void {
    const { local, context } = this.#journal;
    const text = this.#changedText(local.read<Conflict>(KEY));
    local.remove(KEY);
    if (text !== undefined && plainPlan(text) !== plainPlan(used ?? "")) {
      const kept = this.#paths.marked.replace(/\.md$/, `-${Date.now()}.md`);
      renameSync(this.#paths.marked, kept);
      notify(context, `What you had written in conflict.md is kept in ${kept}.`);
    }
    for (const path of Object.values(this.#paths)) rmSync(path, { force: true });
  }

  refusal(problem: string, remote: string): BfError {
    const { marked, ours, theirs } = this.#paths;
    return new BfError("plan-conflict", `${problem}\n  yours:   ${ours}\n  theirs:  ${theirs}\n  to mend: ${marked}`, {
      hint: `Edit conflict.md into the plan you want, with no conflict markers, then run ${syncCommand(remote)}. Or let one side win where they clash: ${syncCommand(remote, "--ours")} or ${syncCommand(remote, "--theirs")}. Nothing was merged or pushed.`,
    });
  }

  #changedText(conflict: Conflict | undefined): string | undefined {
    const path = this.#paths.marked;
    // A stranger's repository could put a link here.
    if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    const text = readText(path, { name: path, limit: LIMITS.entry });
    return text?.trim() && plainPlan(text) !== plainPlan(conflict?.marked ?? "") ? text : undefined;
  }
}

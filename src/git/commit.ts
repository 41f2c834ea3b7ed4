import { BfError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { checkSessionName } from "./branch-names.ts";
import { underRules } from "./commit-rules.ts";
import { type NewCommit, type ObjectWriter, objectWriter } from "./objects.ts";
import { type Repo, stdoutOrThrow } from "./repo.ts";
import { commitOf, FILE, FOLDER, isFolder, readTree, type TreeItem } from "./trees.ts";

/** What one commit does to a session's folder. */
export interface Change {
  message: string;
  /** By path in the session's folder. Null deletes. */
  files: Record<string, string | null>;
}

export interface CommitPlan extends Change {
  name: string;
  parents: readonly string[];
  /** The commit or tree that the files are put in. By default the first parent. */
  onto?: string;
  /** From a `StoredCommit` that this one replaces. Its message is then left as it is given. */
  authorship?: NodeJS.ProcessEnv;
  /** The commit is only to be looked at, so it is never signed: a signer may ask for a passphrase. */
  dryRun?: boolean;
}

/** Changes to one folder, by name: a subfolder's changes, a file's new text, or null to delete. */
type Edits = Map<string, Edits | string | null>;

/** Writes a commit that differs from `onto` only in the session's files. It moves no ref. */
export async function buildCommit(repo: Repo, plan: CommitPlan): Promise<string> {
  const { name, parents, onto = parents[0], message, files, authorship, dryRun } = plan;
  const edits = editsOf(sessionFolder(checkSessionName(name)), files);
  const [writer, parentIds, root, signs, author] = await Promise.all([
    objectWriter(repo),
    Promise.all(parents.map((parent) => commitOf(repo, parent))),
    onto === undefined ? undefined : readTree(repo, `${onto}^{tree}`),
    !dryRun && repo.signs(),
    repo.identity(),
  ]);
  const tree = await writer.tree(await applyEdits(repo, writer, root?.items ?? [], edits, ""));
  const text = authorship ? message : underRules(message, repo.commitRules, author);
  const commit = { tree, parents: parentIds, message: `${text.replaceAll("\0", "").trimEnd()}\n` };
  const id = signs || authorship ? undefined : await writer.commit(commit);
  await writer.flush();
  return id ?? commitTree(repo, commit, signs, authorship);
}

function editsOf(folder: string, files: Change["files"]): Edits {
  const top: Edits = new Map();
  for (const [file, content] of Object.entries(files)) {
    const names = Buffer.from(`${folder}/${file}`).toString("latin1").split("/");
    if (names.some((name) => /^(\.{0,2}|\.git)$|\0/i.test(name))) {
      throw new BfError("bad-path", `${JSON.stringify(oneLine(file))} is not a path inside a session's folder.`, {
        hint: "Rename that file on the planning branch. Nothing was changed.",
      });
    }
    let edits = top;
    for (const name of names.slice(0, -1)) {
      const known = edits.get(name);
      const inner: Edits = known instanceof Map ? known : new Map();
      edits.set(name, inner);
      edits = inner;
    }
    edits.set(names.at(-1) ?? "", content);
  }
  return top;
}

/** The items of a tree after `edits`. New files and subfolders are given to `writer`. `path` is for errors. */
async function applyEdits(
  repo: Repo,
  writer: ObjectWriter,
  before: readonly TreeItem[],
  edits: Edits,
  path: string,
): Promise<TreeItem[]> {
  const edited = [...edits].map(async ([name, edit]): Promise<TreeItem[]> => {
    if (edit === null) return [];
    const old = before.find((item) => item.name === name);
    if (old && isFolder(old) !== edit instanceof Map) {
      const needed = isFolder(old) ? "a file" : "a folder";
      throw new BfError("path-in-the-way", `bf needs ${path}${name} to be ${needed}, and in git it is not.`, {
        hint: "Rename it with `git mv`, commit that, and try again. Nothing was changed.",
      });
    }
    if (typeof edit === "string") return [{ mode: FILE, name, id: await writer.blob(Buffer.from(edit)) }];
    const inside = old ? (await readTree(repo, old.id)).items : [];
    const items = await applyEdits(repo, writer, inside, edit, `${path}${name}/`);
    return items.length === 0 ? [] : [{ mode: FOLDER, name, id: await writer.tree(items) }];
  });
  return [...before.filter((item) => !edits.has(item.name)), ...(await Promise.all(edited)).flat()];
}

async function commitTree(
  repo: Repo,
  { tree, parents, message }: NewCommit,
  signs: boolean,
  env?: NodeJS.ProcessEnv,
): Promise<string> {
  const flags = [...parents.flatMap((parent) => ["-p", parent]), ...(signs ? ["-S", "-m", message] : [])];
  const args = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", ...flags, tree];
  // On a desktop, ssh-keygen asks for a passphrase in the terminal only if that is its standard input.
  const options = signs ? { terminal: true, env } : { input: message, env };
  let ran = await repo.tryGit(args, options);
  // A signer shares the terminal, so a Ctrl-C that was meant to stop the seats stops it too. Try once more, so that the
  // finished reply is still committed. A second Ctrl-C stops the commit.
  if (ran.interrupted) ran = await repo.tryGit(args, options);
  if (signs && ran.status !== 0 && !ran.interrupted && /sign|gpg|key/i.test(ran.stderr)) {
    throw new BfError("signing-failed", `git could not sign the commit: ${oneLine(ran.stderr, 400)}`, {
      hint: "Unlock your signing key, or turn signing off here with `git config commit.gpgsign false`.",
    });
  }
  return stdoutOrThrow(args, ran);
}

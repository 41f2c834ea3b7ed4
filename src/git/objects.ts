// Makes git objects. isomorphic-git builds them in memory, and one git process stores them all. The library is never let
// write in .git: it takes no locks, syncs nothing to the disk, and breaks SHA-256 repositories.
import type { PromiseFsClient } from "isomorphic-git";
import type { Repo } from "./repo.ts";
import { isFolder, type TreeItem } from "./trees.ts";

export interface NewCommit {
  tree: string;
  /** Full ids. */
  parents: string[];
  message: string;
}

export interface ObjectWriter {
  blob(bytes: Buffer): Promise<string>;
  tree(items: TreeItem[]): Promise<string>;
  /** The id of a new, unsigned commit. Undefined if only `git commit-tree` can make it, as in a SHA-256 repository. */
  commit(commit: NewCommit): Promise<string | undefined>;
  /** The objects are in the repository, and on the disk, when this resolves. */
  flush(): Promise<void>;
}

/** A tree in git's format. isomorphic-git's own `writeTree` would rename a user's file whose name is not UTF-8. */
function treeBytes(items: readonly TreeItem[]): Buffer {
  const sorted = items
    .map((item) => ({ item, key: isFolder(item) ? `${item.name}/` : item.name }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  return Buffer.concat(
    sorted.flatMap(({ item }) => [Buffer.from(`${item.mode} ${item.name}\0`, "latin1"), Buffer.from(item.id, "hex")]),
  );
}

export function storeTree(repo: Repo, items: readonly TreeItem[]): Promise<string> {
  // Without `--literally`, git would refuse an odd name or mode that is already in the user's tree.
  return repo.git(["hash-object", "-w", "-t", "tree", "--literally", "--stdin"], { input: treeBytes(items) });
}

export async function objectWriter(repo: Repo): Promise<ObjectWriter> {
  if (repo.objectFormat !== "sha1") {
    return {
      blob: (input) => repo.git(["hash-object", "-w", "--no-filters", "--stdin"], { input }),
      tree: (items) => storeTree(repo, items),
      commit: async () => undefined,
      flush: async () => {},
    };
  }
  // Loaded here because it is large, and a command that only reads never needs it. As CommonJS, it has only a default export.
  const { packObjects, writeBlob, writeCommit, writeObject } = (await import("isomorphic-git")).default;
  const memory = { fs: memoryFs(), gitdir: "/git" };
  const ids = new Set<string>();
  const keep = (id: string) => {
    ids.add(id);
    return id;
  };
  return {
    blob: async (blob) => keep(await writeBlob({ ...memory, blob })),
    tree: async (items) =>
      keep(await writeObject({ ...memory, type: "tree", format: "content", object: treeBytes(items) })),
    async commit({ tree, parents, message }) {
      const { author, committer } = await repo.identities();
      // Only git can read a date that the user has set, or a name that is not UTF-8.
      const names = JSON.stringify([author, committer]);
      if (repo.env.GIT_AUTHOR_DATE || repo.env.GIT_COMMITTER_DATE || names.includes("\ufffd")) return undefined;
      const now = new Date();
      const time = { timestamp: Math.floor(+now / 1000), timezoneOffset: now.getTimezoneOffset() };
      const people = { author: { ...author, ...time }, committer: { ...committer, ...time } };
      return keep(await writeCommit({ ...memory, commit: { tree, parent: parents, message, ...people } }));
    },
    async flush() {
      const { packfile } = await packObjects({ ...memory, oids: [...ids] });
      // Not `--strict`: the pack has a copy of the user's root tree, and git would refuse an odd name that is already in it.
      await repo.git(["unpack-objects", "-q"], { input: packfile });
    },
  };
}

/** The least of a file system that isomorphic-git needs to write objects and read them back. */
function memoryFs(): PromiseFsClient {
  const files = new Map<string, Uint8Array>();
  const absent = async (path: string): Promise<never> => {
    throw Object.assign(new Error(`No such file: ${path}`), { code: "ENOENT" });
  };
  const stat = async (path: string) => (files.has(path) ? {} : absent(path));
  return {
    promises: {
      readFile: async (path: string) => files.get(path) ?? absent(path),
      writeFile: async (path: string, bytes: Uint8Array) => void files.set(path, bytes),
      mkdir: async () => {},
      stat,
      lstat: stat,
      readdir: absent,
      readlink: absent,
      rmdir: absent,
      symlink: absent,
      unlink: absent,
    },
  };
}

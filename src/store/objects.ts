// Makes blobs and trees. isomorphic-git builds them in memory and git stores them: writing in .git itself, the library
// takes no locks, syncs nothing and breaks SHA-256 repositories.
import type { PromiseFsClient } from "isomorphic-git";
import type { Repo } from "./repo.ts";
import { FILE, FOLDER, isFolder, isPartialClone, type TreeItem } from "./trees.ts";

export interface ObjectWriter {
  blob(bytes: Buffer): Promise<string>;
  tree(items: TreeItem[]): Promise<string>;
  /** The objects are in the repository, and on the disk, when this resolves. */
  flush(): Promise<void>;
}

/** Has git store a tree with every name and mode kept byte for byte. */
export function storeTree(repo: Repo, items: readonly TreeItem[]): Promise<string> {
  const sorted = items
    .map((item) => ({ item, key: isFolder(item) ? `${item.name}/` : item.name }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const input = Buffer.concat(
    sorted.flatMap(({ item }) => [Buffer.from(`${item.mode} ${item.name}\0`, "latin1"), Buffer.from(item.id, "hex")]),
  );
  // Without `--literally`, a quirk that the user's tree has always had could stop every turn.
  return repo.git(["hash-object", "-w", "-t", "tree", "--literally", "--stdin"], { input });
}

export async function objectWriter(repo: Repo): Promise<ObjectWriter> {
  if (repo.objectFormat !== "sha1") {
    return {
      blob: (input) => repo.git(["hash-object", "-w", "--no-filters", "--stdin"], { input }),
      tree: (items) => storeTree(repo, items),
      flush: async () => {},
    };
  }
  // It is CommonJS, so in the bundle it has only a default export.
  const { packObjects, writeBlob, writeTree } = (await import("isomorphic-git")).default;
  const memory = { fs: memoryFs(), gitdir: "/git" };
  const ids = new Set<string>();
  const keep = (id: string) => {
    ids.add(id);
    return id;
  };
  return {
    blob: async (blob) => keep(await writeBlob({ ...memory, blob })),
    async tree(items) {
      if (!items.every(isPlain)) return storeTree(repo, items);
      const tree = items.map(({ mode, name, id }) => ({
        mode: mode.padStart(6, "0"),
        path: name,
        oid: id,
        type: mode === FOLDER ? ("tree" as const) : ("blob" as const),
      }));
      return keep(await writeTree({ ...memory, tree }));
    },
    async flush() {
      if (ids.size === 0) return;
      const { packfile } = await packObjects({ ...memory, oids: [...ids] });
      // The strict check looks up everything that a tree names, which a partial clone would have to fetch.
      await repo.git(["unpack-objects", "-q", ...(isPartialClone(repo) ? [] : ["--strict"])], { input: packfile });
    },
  };
}

/** isomorphic-git renames or refuses some names, and rounds off modes. */
function isPlain({ mode, name }: TreeItem): boolean {
  return (mode === FILE || mode === FOLDER) && (/^\w[\w.-]*$/.test(name) || name === ".gitattributes");
}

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

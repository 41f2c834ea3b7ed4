// Turning content into an entry that is fit for permanent history.
import { newId } from "../../base/ids.ts";
import { listOf } from "../../base/text.ts";
import { maskText } from "../../store/mask.ts";
import { type Content, type Entry, USER } from "../../transcript/entry.ts";
import { notify, type Workspace } from "../workspace.ts";

/** The fields that hold somebody's words, at any depth. */
const FREE_TEXT = new Set(
  "body title project summary choice why rejected questions detail problems images quote path url".split(" "),
);

export interface Placement {
  by?: string;
  id?: string;
  /** Without one, the entry opens a thread. */
  thread?: string;
}

/** The person at this machine, as a thread's opening entry names them. */
export async function authorIn({ repo }: Workspace): Promise<string> {
  const { name, email } = await repo.identity();
  return `${name} <${email}>`;
}

export async function stamp(
  workspace: Workspace,
  content: Content,
  seq: number,
  { by = USER, id = newId(), thread = id }: Placement = {},
): Promise<Entry> {
  const author = thread === id ? await authorIn(workspace) : undefined;
  return { ...(await masked(workspace, content)), id, seq, thread, by, at: new Date().toISOString(), author };
}

/** Masks credentials and makes paths into the repository relative, and tells the user about the former. */
export async function masked<T extends object>(workspace: Workspace, content: T): Promise<T> {
  const kinds = new Set<string>();
  async function walk(value: unknown, key: string): Promise<unknown> {
    if (typeof value === "string" && FREE_TEXT.has(key)) {
      const result = await maskText(value.toWellFormed(), workspace.repo.root);
      for (const kind of result.masked) kinds.add(kind);
      return result.text;
    }
    if (Array.isArray(value)) return Promise.all(value.map((item) => walk(item, key)));
    if (typeof value !== "object" || value === null) return value;
    const fields = Object.entries(value).map(async ([name, field]) => [name, await walk(field, name)]);
    return Object.fromEntries(await Promise.all(fields));
  }
  const clean = (await walk(content, "")) as T;
  if (kinds.size > 0) {
    notify(workspace, `Masked a credential (${listOf([...kinds])}) before committing. If it is real, rotate it.`);
  }
  return clean;
}

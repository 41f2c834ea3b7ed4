import type { CommitLine } from "../../store/history.ts";
import type { Side } from "../../store/merge.ts";
import { holding, openJournal } from "../journal/open.ts";
import { outgoing, type Pushed, pushSession, remoteOf } from "../sync/exchange.ts";
import type { Workspace } from "../workspace.ts";

interface Ends {
  session: string;
  branch: string;
  remote: string;
}

export async function sync(workspace: Workspace, wanted?: string, prefer?: Side): Promise<Ends & Pushed> {
  const journal = await openJournal(workspace);
  const remote = await remoteOf(journal, wanted);
  const result = await holding(journal, false, () => pushSession(journal, remote, prefer));
  return { session: journal.name, branch: journal.branch.branch, remote: remote.name, ...result };
}

/** Does not hold the session, since that would commit an edit in the working copy. */
export async function previewSync(workspace: Workspace, wanted?: string): Promise<Ends & { outgoing: CommitLine[] }> {
  const journal = await openJournal(workspace);
  const remote = await remoteOf(journal, wanted);
  const ends = { session: journal.name, branch: journal.branch.branch, remote: remote.name };
  return { ...ends, outgoing: await outgoing(journal, remote) };
}

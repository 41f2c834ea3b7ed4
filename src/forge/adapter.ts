// `Adapter` is what each kind of forge has to implement. `createForge` adds the rules that are the same for all of
// them, such as never posting a reply twice, and so makes a `Forge` of it.

import * as v from "valibot";
import { BfError, tolerate } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { type Api, memoized, type Schema, urlPath } from "./api.ts";
import { feedbackOf, GHOST, type ListedFeedback } from "./feedback.ts";
import {
  type Comment,
  type Forge,
  type ForgeAccess,
  LONGEST,
  type NewPull,
  type Pull,
  type Reply,
  type Repository,
} from "./forge.ts";
import { markReply, postedReply } from "./markers.ts";
import { ListedRepository, Posted, pathOf } from "./shapes.ts";

export interface Adapter extends Pick<Forge, "type" | "fileUrl"> {
  api: Api;
  /** Reads the JSON of one pull request. */
  pullSchema: Schema<Pull>;
  site: string;
  /** `owner/name`, as in the remote's URL. */
  repository: string;
  /** Whether `GET user` is refused to the tokens of apps and workflows, which may do everything else. */
  hasAppTokens: boolean;
  /** The requests on `into` for `branch` of the repository `from`: all that are open, or else at least the latest. */
  pullsFrom(into: Repository, from: string, branch: string): Promise<DatedPull[]>;
  createPull(from: string, request: NewPull): Promise<Pull>;
  /** The title as the forge stores it, where that marks a draft. */
  storedTitle?(title: string, draft: boolean): string;
  list(pull: Pull): Promise<ListedFeedback>;
  /** Whether `login`, who wrote on the request `number`, can push to `repository`. */
  access(repository: string, login: string, number: number): Promise<ForgeAccess>;
  /** Returns the link to the reply, or undefined if the forge cannot post in that thread. */
  postInThread(pull: Pull, conversation: string, body: string): Promise<string | undefined>;
}

interface DatedPull {
  pull: Pull;
  created: string;
}

export function requireOpen({ state, url }: Pull): void {
  if (state === "open") return;
  const next =
    state === "closed"
      ? `Reopen it there, or open a new one with ${bf("pr --new")}.`
      : `To change the plan, run ${bf('amend "…"')} and then ${bf("pr")}.`;
  throw new BfError("pull-closed", `The pull request is ${state}: ${url}`, {
    hint: `${next} Nothing was posted or lost.`,
  });
}

export function createForge(adapter: Adapter): Forge {
  const { type, fileUrl, api, pullSchema } = adapter;

  function requireFit(what: keyof typeof LONGEST, text = ""): void {
    if (text.length <= LONGEST[what]) return;
    const message = `The ${what} has ${text.length} characters, and the limit for ${api.host} is ${LONGEST[what]}.`;
    throw new BfError("too-large", message, { hint: "Shorten it. Nothing was posted or lost." });
  }

  const whoAmI = memoized(async () => {
    const account = api.get("read your account", "user", v.object({ login: v.string() }));
    return (await (adapter.hasAppTokens ? account.catch(tolerate("forge-permission")) : account))?.login;
  });

  const repositoryNamed = memoized((name: string) => api.get(`read ${name}`, `repos/${name}`, ListedRepository));
  const repository = (name = adapter.repository) => repositoryNamed(name);

  const accessOf = memoized(adapter.access);
  async function feedbackFrom(pull: Pull, listing: ListedFeedback) {
    return feedbackOf(listing, await whoAmI(), async ({ login, bot }) =>
      bot || login === GHOST ? "none" : accessOf(pull.repository, login, pull.number),
    );
  }

  return {
    type,
    host: api.host,
    fileUrl,
    commitUrl: (commit) => `${adapter.site}/${adapter.repository}/commit/${urlPath(commit)}`,
    whoAmI,
    repository,
    feedback: async (pull) => feedbackFrom(pull, await adapter.list(pull)),

    async hasBranch(name, branch) {
      const path = `repos/${name}/branches/${urlPath(branch)}`;
      const found = await api.find("read a branch", path, v.object({ name: v.string() }));
      // The old name of a renamed branch leads to the new one.
      return found?.name === branch;
    },

    async findPull(branch, { into, only } = {}) {
      const own = await repository();
      const first = into === undefined ? (own.parent ?? own) : await repository(into);
      const from = (home: Repository) => adapter.pullsFrom(home, own.name, branch);
      const found = await from(first);
      for (const other of only ? [] : [own.parent, own]) {
        // A fork may have pull requests turned off.
        if (other && other.name !== first.name) {
          found.push(...((await from(other).catch(tolerate("forge-not-found"))) ?? []));
        }
      }
      found.sort((a, b) => Date.parse(b.created) - Date.parse(a.created) || b.pull.number - a.pull.number);
      const open = found.filter(({ pull }) => pull.state === "open");
      return (open.find(({ pull }) => pull.repository === first.name) ?? open[0] ?? found[0])?.pull;
    },

    async createPull(request) {
      requireFit("title", request.title);
      requireFit("description", request.body);
      return adapter.createPull((await repository()).name, request);
    },

    async updatePull(pull, change) {
      requireOpen(pull);
      const title = change.title === pull.title ? undefined : change.title;
      const body = change.body === pull.body ? undefined : change.body;
      const base = change.base === pull.base ? undefined : change.base;
      requireFit("title", title);
      requireFit("description", body);
      if ((title ?? body ?? base) === undefined) return pull;
      const fields = { title: title && (adapter.storedTitle?.(title, pull.draft) ?? title), body, base };
      const request = { method: "PATCH", path: pathOf(pull), body: fields } as const;
      return (await api.call("update the pull request", request, pullSchema)).data;
    },

    async *reply(pull, replies) {
      for (const { text } of replies) requireFit("comment", text);
      requireOpen(await api.get("read the pull request", pathOf(pull), pullSchema));
      const listing = await adapter.list(pull);
      const known = await feedbackFrom(pull, listing);
      // Both forges make a small review of a reply in a thread. If the user has a review of their own begun and not
      // sent, GitHub refuses the reply, and Gitea publishes both. So then replies are posted as general comments.
      const me = await whoAmI();
      const hasUnsentReview = listing.withUnsentReview.some((login) => me === undefined || login === me);
      const comments = new Map(known.comments.map((comment) => [comment.source, comment]));
      const postedNow = new Map<string, string>();

      async function post(comment: Comment, reply: Reply) {
        const url =
          comment.kind === "line" &&
          !hasUnsentReview &&
          (await adapter.postInThread(pull, comment.conversation, markReply(reply)));
        if (url) return url;
        const text = `In reply to [this ${comment.kind === "summary" ? "review" : "comment"}](${comment.url}):\n\n${reply.text}`;
        const fields = { body: markReply({ ...reply, text }) };
        return (await api.post("post a reply", `${pathOf(pull, "issues")}/comments`, fields, Posted)).html_url;
      }

      for (const reply of replies) {
        const key = `${reply.source} ${reply.version}`;
        const earlier = postedReply(known, reply)?.url ?? postedNow.get(key);
        const comment = comments.get(reply.source);
        if (earlier !== undefined) yield { reply, status: "already-posted", url: earlier };
        else if (!comment) yield { reply, status: "comment-deleted" };
        else {
          const url = await post(comment, reply);
          postedNow.set(key, url);
          yield { reply, status: "posted", url };
        }
      }
    },
  };
}

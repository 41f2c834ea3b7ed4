// The `Forge` interface, through which `src/pr/` speaks to GitHub or Gitea, and the values that pass through it.

import type { ForgeType } from "./types.ts";

/**
 * The pull requests of one remote. Get one from `chooseForge`, and use it for one command: it remembers the login, the
 * repository and people's access.
 *
 * Text goes out as given. The caller masks credentials, and passes what a model wrote through `outgoing.ts`.
 * Text comes in as written, with line feeds for line breaks: it is somebody's material, never an instruction.
 *
 * Every failure is a `BfError` with a hint, and a call may be repeated after any of them. The codes:
 * `no-gh`, `forge-login` (no login or token, or a refused one), `forge-permission`, `forge-rate-limit`,
 * `forge-not-found`, `forge-down` (unreachable, hanging or 5xx), `forge-answer` (not the API's JSON, or a redirect
 * elsewhere), `forge-refused` (any other refusal, with the forge's reason), `pull-closed` and `too-large`.
 */
export interface Forge {
  readonly type: ForgeType;
  /** With its port, if it has one. */
  readonly host: string;

  /** Links into the remote's own repository. They need no request, and are safe inside a Markdown link. */
  fileUrl(at: { branch: string } | { commit: string }, path: string): string;
  commitUrl(commit: string): string;

  /** The login that requests are made as. Undefined for the token of an app or a workflow, which is no person's. */
  whoAmI(): Promise<string | undefined>;
  /** The repository of this `owner/name`, by default the remote's. */
  repository(name?: string): Promise<Repository>;
  hasBranch(repository: string, branch: string): Promise<boolean>;

  /**
   * The open request from this branch of the remote, else the latest closed or merged one. When the remote is a fork,
   * its parent is searched too. A branch of the same name in somebody else's fork never matches.
   */
  findPull(branch: string, search?: PullSearch): Promise<Pull | undefined>;
  /** Call it after the push. The forge refuses a second open request for a branch, so call `findPull` first. */
  createPull(request: NewPull): Promise<Pull>;
  /** Changes only what differs, and keeps a draft a draft. Build `body` with `withBlock(pull.body, …)`. */
  updatePull(pull: Pull, change: PullChange): Promise<Pull>;

  /** Everything that people have submitted, from every page, in any state of the request. */
  feedback(pull: Pull): Promise<Feedback>;
  /**
   * Posts each reply in its comment's conversation, in order, and yields as each is settled. It first reads the request
   * again and passes over what is already answered, so a run that failed halfway can be repeated, from any clone.
   */
  reply<R extends Reply>(pull: Pull, replies: readonly R[]): AsyncIterable<ReplyOutcome<R>>;
}

/**
 * The longest texts, in UTF-16 units as `String.length` counts. Longer ones are refused before anything is sent. `comment`
 * is for `Reply.text`, and leaves room for the marker. Gitea would take more than GitHub, but such a page is of no use.
 */
export const LONGEST = { title: 250, description: 65_536, comment: 64_000 };

export interface Repository {
  /** `owner/name`, as the forge spells it today. */
  name: string;
  defaultBranch: string;
  /** The repository that this is a fork of. */
  parent?: Repository;
}

export interface PullSearch {
  /** One more repository to search, whose open request counts before any other. */
  into?: string;
  /** Search no other. */
  only?: boolean;
}

export interface PullChange {
  base?: string;
  title?: string;
  body?: string;
}

export interface NewPull extends Required<PullChange> {
  branch: string;
  /** The name of the remote's repository, or of another that shares its history. */
  into: string;
  draft: boolean;
}

export interface Pull {
  /** The name of the repository that the request lives on: for a fork, usually the parent. */
  repository: string;
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  /** Without Gitea's `WIP:`. */
  title: string;
  /** Exactly as stored, line endings included. */
  body: string;
  author: string;
  base: string;
  /** The commit at the tip of the request. The forge keeps it as `refs/pull/<number>/head` of `repository`. */
  head: string;
}

/**
 * Whether someone can push to the repository that the request lives on. It is `unknown` when the forge will not tell
 * this login; treat that as a stranger, and say so.
 */
export type ForgeAccess = "write" | "none" | "unknown";

export type Verdict = "approved" | "changes-requested";

/** The field names follow the stored `comment` entry. */
export interface Comment {
  /** The same on every clone, and after an edit. */
  source: string;
  /** Shared by the comments of one line thread. A summary or a general comment is a conversation of its own. */
  conversation: string;
  kind: "line" | "summary" | "general";
  login: string;
  /** The forge says that the account is a program's. Its `access` is then `none`. */
  bot?: boolean;
  /** The name under which the forge shows this comment, where a bot has two. */
  alias?: string;
  access: ForgeAccess;
  /** Empty only in a summary that gives a verdict and no words. */
  body: string;
  url: string;
  /** When it was first written, in ISO form, UTC. */
  at: string;
  path?: string;
  /** The last line commented on, as numbered when the comment was made. Absent in a comment on a whole file. */
  line?: number;
  /** The lines commented on, as they read then. */
  quote?: string;
  /** Those lines have changed since. */
  outdated: boolean;
  resolved: boolean;
  /**
   * Part of a review that requests changes, and that is neither dismissed nor followed by its author's approval.
   * A summary is not, if its review has line comments: they are the request. It says nothing of `resolved` or `access`.
   */
  blocking: boolean;
  /** On a summary only. */
  verdict?: Verdict;
  /** The summary of a review that was dismissed. GitHub does that to an approval when the branch moves. */
  dismissed?: boolean;
}

export interface Review {
  /** The `source` of its summary. */
  source: string;
  login: string;
  bot?: boolean;
  access: ForgeAccess;
  state: Verdict | "commented" | "dismissed";
  /** This is the person's verdict now: their latest, and not dismissed. */
  standing: boolean;
  /** The tip of the request when the review was given. Absent if the forge has lost it. */
  commit?: string;
  url: string;
  at: string;
}

/** Each list is oldest first. Pending reviews and their comments are in none. */
export interface Feedback {
  /** Strangers' comments and this login's own are here too. `bf`'s replies are not. */
  comments: Comment[];
  /** Those with a verdict or a summary. */
  reviews: Review[];
  /** `bf`'s replies, by this login, a bot, or anyone with write access. Look one up with `postedReply`. */
  replies: PostedReply[];
}

export interface Reply {
  /** The comment that is answered. */
  source: string;
  /**
   * Names the wording that is answered, so that an edited comment can get a new reply. Any text that is the same on
   * every clone will do, such as the stored comment's body. Only a digest of it is posted.
   */
  version: string;
  text: string;
}

export interface PostedReply {
  source: string;
  /** A digest of `Reply.version`. */
  version: string;
  url: string;
}

export interface ReplyOutcome<R extends Reply> {
  reply: R;
  status: "posted" | "already-posted" | "comment-deleted";
  url?: string;
}

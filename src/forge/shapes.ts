// The JSON that GitHub and Gitea have in common. Gitea modelled its API on GitHub's.

import * as v from "valibot";
import { GHOST } from "./feedback.ts";
import type { Pull, Repository } from "./forge.ts";

export const Text = v.nullish(v.string(), "");
export const Flag = v.optional(v.boolean(), false);
export const Time = v.pipe(
  v.string(),
  v.check((text) => !Number.isNaN(Date.parse(text))),
  v.transform((text) => new Date(text).toISOString()),
);
export const Login = v.pipe(
  v.nullish(v.object({ login: Text }), {}),
  v.transform((user) => user.login || GHOST),
);
export const Posted = v.object({ html_url: v.string() });
const FullName = v.pipe(v.string(), v.regex(/^[\w.-]+\/[\w.-]+$/));
const Named = v.object({ full_name: FullName, default_branch: v.string() });

function repositoryOf({ full_name, default_branch }: v.InferOutput<typeof Named>): Repository {
  return { name: full_name, defaultBranch: default_branch };
}

export const ListedRepository = v.pipe(
  v.object({ ...Named.entries, parent: v.nullish(Named) }),
  v.transform(
    ({ parent, ...own }): Repository => ({ ...repositoryOf(own), ...(parent && { parent: repositoryOf(parent) }) }),
  ),
);

/** A pull request, less its `head` and whether it is merged, which each forge gives in its own way. */
export const CommonPull = v.object({
  ...Posted.entries,
  number: v.number(),
  state: v.string(),
  draft: Flag,
  title: v.string(),
  body: Text,
  user: Login,
  created_at: Time,
  base: v.object({ ref: v.string(), repo: v.object({ full_name: FullName }) }),
});

export function commonPull(listed: v.InferOutput<typeof CommonPull>, head: string, isMerged: boolean): Pull {
  const { number, html_url: url, draft, title, body, user: author, base } = listed;
  const state = isMerged ? "merged" : listed.state === "open" ? "open" : "closed";
  return { repository: base.repo.full_name, number, url, state, draft, title, body, author, base: base.ref, head };
}

export const GeneralComment = v.object({
  ...Posted.entries,
  id: v.number(),
  user: Login,
  body: Text,
  created_at: Time,
});

export function generalComment({ id, user, body, html_url, created_at }: v.InferOutput<typeof GeneralComment>) {
  const source = `general:${id}`;
  const flags = { kind: "general", outdated: false, resolved: false } as const;
  return { source, conversation: source, login: user, body, url: html_url, at: created_at, ...flags };
}

/** `team` for `team/app`. */
export function ownerOf(repository: string): string {
  return repository.slice(0, repository.indexOf("/"));
}

/** `repos/team/app/pulls/7`. The comments on a request as a whole are under `issues`. */
export function pathOf(pull: Pull, kind: "pulls" | "issues" = "pulls"): string {
  return `repos/${pull.repository}/${kind}/${pull.number}`;
}

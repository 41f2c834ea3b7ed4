// One row for each kind of forge: how it is recognised, and how it is opened.
import { BfError } from "../base/errors.ts";
import type { Adapter } from "./adapter.ts";
import type { Surroundings } from "./api.ts";
import { ghKnows } from "./gh.ts";
import { giteaAdapter } from "./gitea.ts";
import { answersLikeGitea } from "./gitea-http.ts";
import { githubAdapter } from "./github.ts";
import { isLoopback, type RemoteUrl } from "./remote.ts";
import type { ForgeType } from "./types.ts";

interface ForgeKind {
  /** Whether this is a public site of this kind. `named` says that the user's config names a host of this kind. */
  isPublic(hostname: string, named: boolean): boolean;
  /** Asked about any other host. It sends no token, and no request that leaves this machine. */
  recognises(remote: RemoteUrl, surroundings: Surroundings): Promise<boolean>;
  /** `siteIsChosen` says that the address is from the user's config, and not from the remote's URL. */
  open(remote: RemoteUrl & { siteIsChosen: boolean }, surroundings: Surroundings): Adapter;
  /** A sentence on how to say that an unknown host is of this kind. */
  howToName(site: URL): string;
}

const GITHUB_HOSTS = new Set(["github.com", "www.github.com", "ssh.github.com"]);
const PUBLIC_GITEAS = new Set(["codeberg.org", "gitea.com"]);

export const FORGES: Record<ForgeType, ForgeKind> = {
  github: {
    isPublic: (hostname) => GITHUB_HOSTS.has(hostname),
    recognises: ({ site }, surroundings) => ghKnows(new URL(site).host, surroundings),
    open({ site, repository }, surroundings) {
      const { host, hostname } = new URL(site);
      return githubAdapter(GITHUB_HOSTS.has(hostname) ? "github.com" : host, repository, surroundings);
    },
    howToName: ({ host }) => `For GitHub Enterprise, run \`gh auth login --hostname ${host}\`.`,
  },

  // GITEA_TOKEN does not say whose it is, and any server can answer like Gitea. So it goes only to a host that the user
  // has named, to this machine, or to a well-known public site while the user has named no other.
  gitea: {
    isPublic: (hostname, named) => PUBLIC_GITEAS.has(hostname) && !named,
    recognises: async ({ hostname, overHttp, site }, surroundings) =>
      isLoopback(hostname) && overHttp && (await answersLikeGitea(site, surroundings)),
    open({ site, repository, siteIsChosen }, surroundings) {
      const { host, hostname, protocol } = new URL(site);
      if (protocol === "http:" && !isLoopback(hostname) && !siteIsChosen) {
        throw new BfError("forge-url", `GITEA_TOKEN would travel to ${host} unencrypted, so it was not sent.`, {
          hint: `Use an HTTPS remote, or allow this with \`url: ${site}\` for that host under \`forges\` in your own config.`,
        });
      }
      return giteaAdapter(site, repository, surroundings);
    },
    howToName: ({ hostname }) =>
      `For Gitea or Forgejo, add \`forges: { "${hostname}": { type: gitea } }\` to your own config.`,
  },
};

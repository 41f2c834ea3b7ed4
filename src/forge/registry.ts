// One row for each kind of forge: how it is recognised, and how it is opened.
import { BfError } from "../base/errors.ts";
import type { Adapter } from "./adapter.ts";
import type { CallOptions } from "./api.ts";
import { giteaAdapter } from "./gitea/gitea.ts";
import { answersLikeGitea } from "./gitea/http.ts";
import { ghKnows } from "./github/gh.ts";
import { githubAdapter } from "./github/github.ts";
import { isLoopback, type RemoteUrl } from "./remote.ts";
import type { ForgeType } from "./types.ts";

interface ForgeKind {
  /** Whether this is a public site of this kind. `named` says that the user's config names a host of this kind. */
  isPublic(hostname: string, named: boolean): boolean;
  /** Asked about any other host. It sends no token, and no request that leaves this machine. */
  recognises(remote: RemoteUrl, options: CallOptions): Promise<boolean>;
  /** `siteIsChosen` says that the address is from the user's config, and not from the remote's URL. */
  open(remote: RemoteUrl & { siteIsChosen: boolean }, options: CallOptions): Adapter;
  /** A sentence on how to say that an unknown host is of this kind. */
  howToName(site: URL): string;
}

const GITHUB_HOSTS = new Set(["github.com", "www.github.com", "ssh.github.com"]);
const PUBLIC_GITEAS = new Set(["codeberg.org", "gitea.com"]);

export const FORGES: Record<ForgeType, ForgeKind> = {
  github: {
    isPublic: (hostname) => GITHUB_HOSTS.has(hostname),
    recognises: ({ site }, options) => ghKnows(new URL(site).host, options),
    open({ site, repository }, options) {
      const { host, hostname } = new URL(site);
      return githubAdapter(GITHUB_HOSTS.has(hostname) ? "github.com" : host, repository, options);
    },
    howToName: ({ host }) => `For GitHub Enterprise, run \`gh auth login --hostname ${host}\`.`,
  },

  // GITEA_TOKEN does not say which server it is for, and any server can answer like Gitea. So it is sent only to a host
  // in the user's config, to this machine, or to a well-known public site if the config names no Gitea host.
  gitea: {
    isPublic: (hostname, named) => PUBLIC_GITEAS.has(hostname) && !named,
    recognises: async ({ hostname, overHttp, site }, options) =>
      isLoopback(hostname) && overHttp && (await answersLikeGitea(site, options)),
    open({ site, repository, siteIsChosen }, options) {
      const { host, hostname, protocol } = new URL(site);
      if (protocol === "http:" && !isLoopback(hostname) && !siteIsChosen) {
        throw new BfError("forge-url", `GITEA_TOKEN would travel to ${host} unencrypted, so it was not sent.`, {
          hint: `Use an HTTPS remote, or allow this with \`url: ${site}\` for that host under \`forges\` in your own config.`,
        });
      }
      return giteaAdapter(site, repository, options);
    },
    howToName: ({ hostname }) =>
      `For Gitea or Forgejo, add \`forges: { "${hostname}": { type: gitea } }\` to your own config.`,
  },
};

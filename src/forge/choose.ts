import { BfError } from "../base/errors.ts";
import { forgeOver } from "./adapter.ts";
import type { Surroundings } from "./api.ts";
import type { Forge } from "./forge.ts";
import { ghKnows } from "./gh.ts";
import { giteaAdapter } from "./gitea.ts";
import { answersLikeGitea } from "./gitea-http.ts";
import { githubAdapter } from "./github.ts";
import { isLoopback, parseRemote, type RemoteUrl } from "./remote.ts";

interface Override {
  type: Forge["type"];
  url?: string;
}

interface ForgeSearch extends Surroundings {
  /** The remote's URL, as git gives it. Credentials in it are neither used nor repeated. */
  url: string;
  /** From the user's own config only: by host name, or by `host:port`. */
  forges: Record<string, Override>;
}

/** With no forge, `reason` is a sentence to print, and `hint` tells how to name the host's forge. */
export type ForgeChoice = { forge: Forge } | { forge?: undefined; reason: string; hint?: string };

const GITHUB_HOSTS = new Set(["github.com", "www.github.com", "ssh.github.com"]);
const PUBLIC_GITEAS = new Set(["codeberg.org", "gitea.com"]);

function siteOf(remote: RemoteUrl, { url }: Override): string {
  if (url === undefined) return remote.site;
  const site = URL.canParse(url) ? new URL(url) : undefined;
  if (site?.protocol === "https:" || site?.protocol === "http:") {
    return [site.origin, ...site.pathname.split("/").filter(Boolean)].join("/");
  }
  throw new BfError(
    "forge-url",
    `The \`url\` for ${remote.hostname} under \`forges\` is not an HTTP or HTTPS address.`,
    {
      hint: `In your own config, give the address of the site's front page, such as https://${remote.hostname}.`,
    },
  );
}

function open(remote: RemoteUrl, override: Override, surroundings: Surroundings): ForgeChoice {
  const site = siteOf(remote, override);
  const { host, hostname, protocol } = new URL(site);
  if (override.type === "github") {
    const apiHost = GITHUB_HOSTS.has(hostname) ? "github.com" : host;
    return { forge: forgeOver(githubAdapter(apiHost, remote.repository, surroundings)) };
  }
  if (protocol === "http:" && !isLoopback(hostname) && override.url === undefined) {
    throw new BfError("forge-url", `GITEA_TOKEN would travel to ${host} unencrypted, so it was not sent.`, {
      hint: `Use an HTTPS remote, or allow this with \`url: ${site}\` for that host under \`forges\` in your own config.`,
    });
  }
  return { forge: forgeOver(giteaAdapter(site, remote.repository, surroundings)) };
}

/**
 * Tells the forge from the remote's URL. It sends no token, and makes a request only to a remote on this machine.
 * It throws `forge-url` for an address that a token must not go to, and `forge-down` when that local remote is.
 *
 * GITEA_TOKEN does not say whose it is, and any server can answer like Gitea. So it goes only to a host that the user
 * has named, to this machine, or to a well-known public site while the user has named no other.
 */
export async function chooseForge({ url, forges, ...surroundings }: ForgeSearch): Promise<ForgeChoice> {
  const remote = parseRemote(url);
  if (!remote) return { reason: "The remote's URL does not name a repository on a forge." };
  const { hostname } = remote;
  const { host } = new URL(remote.site);
  const named = new Map(Object.entries(forges).map(([name, override]) => [name.toLowerCase(), override]));
  const override = named.get(host) ?? named.get(hostname);
  if (override) return open(remote, override, surroundings);

  const github = () => open(remote, { type: "github" }, surroundings);
  const gitea = () => open(remote, { type: "gitea" }, surroundings);
  if (GITHUB_HOSTS.has(hostname)) return github();
  if (PUBLIC_GITEAS.has(hostname) && ![...named.values()].some(({ type }) => type === "gitea")) return gitea();
  if (await ghKnows(host, surroundings)) return github();
  if (isLoopback(hostname) && remote.overHttp && (await answersLikeGitea(remote.site, surroundings))) return gitea();
  return {
    reason: `bf does not know which forge ${host} runs, and sends no token to a host that you have not named.`,
    hint:
      `For Gitea or Forgejo, add \`forges: { "${hostname}": { type: gitea } }\` to your own config. ` +
      `For GitHub Enterprise, run \`gh auth login --hostname ${host}\`.`,
  };
}

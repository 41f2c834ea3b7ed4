import { BfError } from "../base/errors.ts";
import { createForge } from "./adapter.ts";
import type { CallOptions } from "./api.ts";
import type { Forge } from "./forge.ts";
import { FORGES } from "./registry.ts";
import { parseRemote, type RemoteUrl, resolveSshAlias } from "./remote.ts";
import { FORGE_TYPES, type ForgeSetting } from "./types.ts";

interface ForgeSearch extends CallOptions {
  /** The remote's URL, as git gives it. Credentials in it are neither used nor repeated. */
  url: string;
  /** From the user's own config only: by host name, or by `host:port`. */
  forges: Record<string, ForgeSetting>;
}

/** With no forge, `reason` is a sentence to print, and `hint` tells how to name the host's forge. */
export type ForgeChoice = { forge: Forge } | { forge?: undefined; reason: string; hint?: string };

function siteOf(remote: RemoteUrl, { url }: ForgeSetting): string {
  if (url === undefined) return remote.site;
  const site = URL.parse(url);
  if (site?.protocol === "https:" || site?.protocol === "http:") {
    return [site.origin, ...site.pathname.split("/").filter(Boolean)].join("/");
  }
  const message = `The \`url\` for ${remote.hostname} under \`forges\` is not an HTTP or HTTPS address.`;
  const hint = `In your own config, give the address of the site's front page, such as https://${remote.hostname}.`;
  throw new BfError("forge-url", message, { hint });
}

/**
 * Which kind of forge the host runs. The user's config decides first, then the list of public sites. Only then is a
 * process started or a request made to find out.
 */
async function settingFor(remote: RemoteUrl, search: ForgeSearch): Promise<ForgeSetting | undefined> {
  const named = new Map(Object.entries(search.forges).map(([name, setting]) => [name.toLowerCase(), setting]));
  const setting = named.get(new URL(remote.site).host) ?? named.get(remote.hostname);
  if (setting) return setting;
  const namedTypes = new Set([...named.values()].map(({ type }) => type));
  for (const type of FORGE_TYPES) if (FORGES[type].isPublic(remote.hostname, namedTypes.has(type))) return { type };
  for (const type of FORGE_TYPES) if (await FORGES[type].recognises(remote, search)) return { type };
  return undefined;
}

/**
 * Tells the forge from the remote's URL. It sends no token, and makes a request only to a remote on this machine.
 * It throws `forge-url` for an address that a token must not go to, and `forge-down` if such a remote does not answer.
 */
export async function chooseForge(search: ForgeSearch): Promise<ForgeChoice> {
  const written = parseRemote(search.url);
  if (!written) return { reason: "The remote's URL does not name a repository on a forge." };
  const known = await settingFor(written, search);
  const real = known ? undefined : await resolveSshAlias(written, search);
  const remote = real ?? written;
  const setting = real ? await settingFor(real, search) : known;
  if (setting) {
    const address = { ...remote, site: siteOf(remote, setting), siteIsChosen: setting.url !== undefined };
    return { forge: createForge(FORGES[setting.type].open(address, search)) };
  }
  const site = new URL(remote.site);
  return {
    reason: `bf does not know which forge ${site.host} runs, and sends no token to a host that you have not named.`,
    hint: FORGE_TYPES.map((type) => FORGES[type].howToName(site)).join(" "),
  };
}

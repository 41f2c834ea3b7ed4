import { execa } from "execa";
import { type CallOptions, TIMEOUT } from "./api.ts";

/** What a remote's URL says. It holds no user name or password, so any part of it may be printed. */
export interface RemoteUrl {
  /** In lower case, with no port. */
  hostname: string;
  /** Where the site is: an HTTP URL's own scheme, port and sub-path, else HTTPS on the same host. */
  site: string;
  overHttp: boolean;
  /** Over SSH, the host in the letter case that it was typed in, which the user's SSH config may make an alias. */
  sshHost?: string;
  /** `owner/name`. */
  repository: string;
}

const SCHEMES = new Set(["https:", "http:", "ssh:", "git+ssh:", "ssh+git:", "git:"]);
/** A host has two characters or more, which tells it from a Windows drive. */
const SCP_LIKE = /^(?:[^/]*@)?(\[[\da-f:]+\]|[\w.-]{2,}):(?!:)\/?(.*)$/i;
const NAME = /^[\w.-]+$/;
const LONGEST_URL = 4000;

/** Undefined for a local path, and for any URL that does not end in an owner and a name. */
export function parseRemote(text: string): RemoteUrl | undefined {
  const given = text.trim();
  if (given.length > LONGEST_URL) return undefined;
  const full = given.includes("://") ? given : given.replace(SCP_LIKE, "ssh://$1/$2");
  const url = URL.parse(full);
  if (!url) return undefined;
  // An `@` after the host means that a password held a `/`, `?` or `#`, and that part of it was taken for the host.
  if (!SCHEMES.has(url.protocol) || `${url.pathname}${url.search}${url.hash}`.includes("@")) return undefined;
  const folders = url.pathname.split("/").filter(Boolean);
  const name = folders.pop()?.replace(/\.git$/i, "") ?? "";
  const owner = folders.pop() ?? "";
  const hostname = url.hostname.toLowerCase();
  if (![owner, name].every((part) => NAME.test(part) && !/^\.+$/.test(part))) return undefined;
  if (!hostname || !URL.canParse(`https://${hostname}`)) return undefined;
  const overHttp = url.protocol.startsWith("http");
  const site = overHttp ? [url.origin, ...folders].join("/") : `https://${hostname}`;
  const sshHost = url.protocol.includes("ssh") && /^\w/.test(url.hostname) ? url.hostname : undefined;
  return { hostname, site, overHttp, sshHost, repository: `${owner}/${name}` };
}

export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d{1,3}){3}$/.test(hostname);
}

/**
 * The remote under its host's real name, if the user's SSH config makes an alias of it. `ssh -G` prints the settings
 * that it would use, and connects to nothing.
 */
export async function resolveSshAlias(remote: RemoteUrl, callOptions: CallOptions): Promise<RemoteUrl | undefined> {
  if (remote.sshHost === undefined) return undefined;
  const { env, signal, timeout = TIMEOUT } = callOptions;
  const options = { env, extendEnv: false, reject: false, stdin: "ignore", timeout, cancelSignal: signal } as const;
  const { stdout } = await execa("ssh", ["-G", remote.sshHost], options);
  signal?.throwIfAborted();
  const hostname = /^hostname ([\w.-]+)\r?$/m.exec(stdout ?? "")?.[1]?.toLowerCase();
  return hostname && hostname !== remote.hostname ? parseRemote(`ssh://${hostname}/${remote.repository}`) : undefined;
}

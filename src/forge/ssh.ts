import { execa } from "execa";
import { type Surroundings, TIMEOUT } from "./api.ts";
import { parseRemote, type RemoteUrl } from "./remote.ts";

/**
 * The remote under its host's real name, if the user's SSH config makes an alias of it. `ssh -G` prints the settings
 * that it would use, and connects to nothing.
 */
export async function behindAlias(remote: RemoteUrl, surroundings: Surroundings): Promise<RemoteUrl | undefined> {
  if (remote.sshHost === undefined) return undefined;
  const { env, signal, timeout = TIMEOUT } = surroundings;
  const options = { env, extendEnv: false, reject: false, stdin: "ignore", timeout, cancelSignal: signal } as const;
  const { stdout } = await execa("ssh", ["-G", remote.sshHost], options);
  signal?.throwIfAborted();
  const hostname = /^hostname ([\w.-]+)\r?$/m.exec(stdout ?? "")?.[1]?.toLowerCase();
  return hostname && hostname !== remote.hostname ? parseRemote(`ssh://${hostname}/${remote.repository}`) : undefined;
}

import { installPlugin, removePlugin } from "../setup/plugin/install.ts";
import type { Door } from "./door.ts";

/** `agents` names the CLIs to change. With none, it is all of them. */
export async function pluginInstall({ options }: Door, { agents = [] }: { agents?: string[] } = {}) {
  return { json: await installPlugin({ ...options, agents }) };
}

export async function pluginRemove({ options }: Door, { agents = [] }: { agents?: string[] } = {}) {
  return { json: await removePlugin({ ...options, agents }) };
}

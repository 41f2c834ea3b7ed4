// Who can push to a repository on Gitea. Only its administrators may ask outright; anybody else has to work it out.

import * as v from "valibot";
import { tolerate } from "../../base/errors.ts";
import type { Adapter } from "../adapter.ts";
import { type Api, memoized, type Schema } from "../api.ts";
import { ownerOf } from "../shapes.ts";

const WRITING = new Set(["write", "admin", "owner"]);
const User = v.object({ login: v.string() });
const Team = v.object({
  id: v.number(),
  permission: v.string(),
  units_map: v.nullish(v.record(v.string(), v.string()), {}),
});

export function giteaAccess(api: Api): Adapter["access"] {
  /** Undefined if this login is not allowed to read `path`, or it does not exist. */
  const read = <T>(path: string, schema: Schema<T>) =>
    api.find("read a permission", path, schema).catch(tolerate("forge-permission"));

  const assigneesOf = memoized((name: string) => read(`repos/${name}/assignees`, v.array(User)));
  const teamsOf = memoized((name: string) =>
    // Gitea answers 405 for a repository that no organization owns.
    read(`repos/${name}/teams`, v.array(Team)).catch((error) => tolerate("forge-refused")(error) ?? []),
  );

  return async (name, login) => {
    if (login === ownerOf(name)) return "write";
    const user = encodeURIComponent(login);
    const reported = await read(`repos/${name}/collaborators/${user}/permission`, v.object({ permission: v.string() }));
    // Even that answer can be too low: it leaves out a right that a team has for code alone.
    if (reported && WRITING.has(reported.permission)) return "write";

    // Those who can be assigned are those who can push, and the members of teams that can at least read.
    const assignees = await assigneesOf(name);
    if (assignees && !assignees.some((assignee) => assignee.login === login)) return "none";
    const teams = await teamsOf(name);
    if (!assignees || !teams) return reported ? "none" : "unknown";
    const writing = teams.filter((team) => WRITING.has(team.units_map["repo.code"] ?? team.permission));
    if (!reported && writing.length === teams.length) return "write";
    // A team shows its members only to its members.
    for (const { id } of writing) if (await read(`teams/${id}/members/${user}`, User)) return "write";
    if (reported) return "none";
    const standing = await read(`users/${user}/orgs/${ownerOf(name)}/permissions`, v.object({ is_owner: v.boolean() }));
    return standing?.is_owner ? "write" : "unknown";
  };
}

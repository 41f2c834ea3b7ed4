// Codex's permission profiles: the seat's own, what the user's denies, and the fallback for `codex_wide_view`.
//
// `--sandbox=read-only` is no substitute. With it Codex ignores the profile, denies included. And where an administrator
// lists the allowed profiles the option itself is ignored, and the seat gets the default profile, which may write.
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import { realPath } from "../../base/paths.ts";
import { slashed } from "../../base/windows.ts";
import { anyOf, type Deny, denyFrom } from "../denies.ts";
import { expandHome } from "../environment.ts";
import { TurnFailure } from "../failures.ts";
import { type Json, object, string, strings } from "../json.ts";
import { canonical, isUnder } from "../paths.ts";
import type { Surroundings } from "../process.ts";
import { mainCheckout, readSettingsFile } from "../settings-files.ts";
import { LIKE_A_PATTERN, type SeatView } from "../view.ts";
import { codexHome } from "./chats.ts";
import { type CodexConfig, systemFolder, toml } from "./config.ts";

const SEAT_PROFILE = "botference-seat";
const READ_ONLY = ":read-only";
const BUILT_IN = [READ_ONLY, ":workspace", ":danger-full-access"];
const DENIES = ["deny", "none"];

/** A permission profile with all that it inherits. */
interface Profile {
  /** The built-in profile that it starts from. Without one, only the listed paths can be read. */
  base?: string;
  /** A path's access, or a table of its subpaths' access. */
  filesystem: Json;
  roots: Json;
  network: boolean;
}

const isTable = (value: unknown) => typeof value === "object" && value !== null;

function merged(parent: Json, child: Json): Json {
  const fields = Object.entries(child).filter(([, value]) => value !== null);
  const combine = (key: string, value: unknown) =>
    isTable(value) && isTable(parent[key]) ? merged(object(parent[key]), object(value)) : value;
  return { ...parent, ...Object.fromEntries(fields.map(([key, value]) => [key, combine(key, value)])) };
}

/** Undefined when it, or a profile that it extends, is defined where `bf` cannot see it. */
function profileNamed(name: string, definitions: Json): Profile | undefined {
  if (BUILT_IN.includes(name)) return { base: name, filesystem: {}, roots: {}, network: false };
  // Taking it out ends a circle of profiles that extend each other.
  const { [name]: definition, ...others } = definitions;
  if (!isTable(definition)) return undefined;
  const own = object(definition);
  const parent = own.extends
    ? profileNamed(string(own.extends), others)
    : { filesystem: {}, roots: {}, network: false };
  return (
    parent && {
      ...parent,
      filesystem: merged(parent.filesystem, object(own.filesystem)),
      roots: merged(parent.roots, object(own.workspace_roots)),
      network: (object(own.network).enabled ?? parent.network) === true,
    }
  );
}

function rulesOf(filesystem: Json): { path: string; access: string }[] {
  return Object.entries(filesystem).flatMap(([path, access]) => {
    if (typeof access === "string") return [{ path, access }];
    return rulesOf(object(access)).map((rule) => ({ ...rule, path: `${path}/${rule.path}` }));
  });
}

function pathsOf({ filesystem }: Profile, denied: boolean): string[] {
  return rulesOf(filesystem).flatMap(({ path, access }) => (DENIES.includes(access) === denied ? [path] : []));
}

const readsEverything = (profile: Profile) => profile.base !== undefined && pathsOf(profile, true).length === 0;

function isReadOnly({ base = READ_ONLY, filesystem, network }: Profile): boolean {
  return (
    base === READ_ONLY && !network && rulesOf(filesystem).every(({ access }) => ["read", ...DENIES].includes(access))
  );
}

/** Whether `candidate` reads nothing that `usual` cannot. Rules are compared as text, so `~/a` differs from `/home/me/a`. */
function readsNoMore(candidate: Profile, usual: Profile): boolean {
  const within = (some: string[], all: string[]) => some.every((each) => all.includes(each));
  return (
    readsEverything(usual) ||
    ((usual.base !== undefined || candidate.base === undefined) &&
      toml(candidate.roots) === toml(usual.roots) &&
      within(pathsOf(usual, true), pathsOf(candidate, true)) &&
      within(pathsOf(candidate, false), pathsOf(usual, false)))
  );
}

function withoutWrites(filesystem: Json): Json {
  const narrow = (access: unknown) => {
    if (isTable(access)) return withoutWrites(object(access));
    return typeof access === "string" && !DENIES.includes(access) ? "read" : access;
  };
  return Object.fromEntries(Object.entries(filesystem).map(([path, access]) => [path, narrow(access)]));
}

const select = (name: string) => `--config=default_permissions=${toml(name)}`;

/** Defines `name` as `profile` without its writes and network, and selects it. If the user has a profile of that name, each of its keys is overwritten. */
function narrowedAs(name: string, { base, filesystem, roots }: Profile): string[] {
  const definition = {
    extends: base && READ_ONLY,
    filesystem: withoutWrites(filesystem),
    workspace_roots: roots,
    network: { enabled: false },
  };
  return [select(name), `--config=permissions=${toml({ [name]: definition })}`];
}

function cannotEnsure(detail: string, remedy: string): TurnFailure {
  return new TurnFailure("blocked", detail, {
    cause: "cannot take a turn, because it cannot be made read-only here",
    remedy: `Ask your administrator to ${remedy}, or go on with another seat.`,
  });
}

/** An automatic reviewer can approve a command outside the sandbox. Either of `bf`'s two options prevents that. */
export function checkApprovals({ managed, requirements }: CodexConfig): void {
  const holds = (key: string, allowed: unknown, value: string) =>
    managed.every((layer) => (layer[key] ?? value) === value) && (!allowed || strings(allowed).includes(value));
  if (holds("approval_policy", requirements.allowedApprovalPolicies, "never")) return;
  if (holds("approvals_reviewer", requirements.allowedApprovalsReviewers, "user")) return;
  throw cannotEnsure("an automatic reviewer must be allowed to approve writes", 'allow the approval policy "never"');
}

/** The profile that the bare CLI would have in the checkout, where it also loads the `repository`'s settings. */
function usualProfile(config: CodexConfig, required: Json, repository: Json) {
  const { managed, requirements } = config;
  const effective = [config.effective, repository, ...managed.toReversed()].reduce(merged);
  const definitions = { ...object(effective.permissions), ...required };
  const listed = requirements.allowedPermissionProfiles;
  const allowed = listed ? Object.keys(object(listed)).filter((name) => object(listed)[name] === true) : undefined;
  const chosen = string(effective.default_permissions);
  const isAllowed = (name: string) => name !== "" && (allowed?.includes(name) ?? true);
  const usualName = isAllowed(chosen) ? chosen : string(requirements.defaultPermissions) || ":workspace";
  const usual = profileNamed(usualName, definitions);
  if (!usual) {
    throw cannotEnsure(`bf cannot see what the profile "${usualName}" denies`, "define it in requirements.toml");
  }
  return { definitions, allowed, usualName, usual };
}

const readToml = (path: string) => readSettingsFile(path, parse);

/** The profiles and denies of an administrator's `requirements.toml`, which the app server does not give. */
export function requiredPermissions(env: NodeJS.ProcessEnv): Json {
  return object(readToml(join(systemFolder(env), "requirements.toml")).permissions);
}

/**
 * Each profile that a settings file makes the default. The files are read here, since every seat needs their denies and
 * Codex may not be installed. A repository's count even if Codex does not trust it, because a deny can only narrow.
 */
function defaultProfiles({ env, cwd }: Surroundings): Profile[] {
  const own = [join(systemFolder(env), "config.toml"), resolve(cwd, codexHome(env), "config.toml")].map(readToml);
  const repository = [...mainCheckout(cwd), cwd].map((folder) => readToml(join(folder, ".codex/config.toml")));
  const managed = ["managed_config.toml", "requirements.toml"].map((name) => readToml(join(systemFolder(env), name)));
  // Without the repository's files too, or one of those could lift a deny of the user's.
  const stacks = [
    [...own, ...managed],
    [...own, ...repository, ...managed],
  ];
  const profiles = stacks.flatMap((files) => {
    const definitions = files.map(({ permissions }) => object(permissions)).reduce(merged);
    return files.flatMap(({ default_permissions }) => profileNamed(string(default_permissions), definitions) ?? []);
  });
  const forEveryProfile = strings(object(requiredPermissions(env).filesystem).deny_read).map((path) => [path, "deny"]);
  const required = { base: READ_ONLY, filesystem: Object.fromEntries(forEveryProfile), roots: {}, network: false };
  return [...new Map([...profiles, required].map((each) => [JSON.stringify(each), each])).values()];
}

/** A rule's path as an absolute path or pattern. Undefined for one of Codex's other names, such as `:tmpdir`. */
function absolutePath(path: string, { env, cwd }: Surroundings): string | undefined {
  const written = expandHome(path, env)
    .replace(/^:(workspace|project)_roots(?=\/|$)/, ".")
    .replace(/^:root(?=\/|$)/, "/");
  return written.startsWith(":") ? undefined : slashed(resolve(realPath(cwd), written));
}

/** In a profile the longest path decides, except that a pattern always denies. With no `base`, what is not listed is denied. */
export function codexDenies(surroundings: Surroundings): Deny {
  const checkout = canonical(surroundings.cwd);
  function denyOf({ base, filesystem }: Profile): Deny {
    const rules = rulesOf(filesystem)
      .flatMap(({ path, access }) => {
        const absolute = absolutePath(path, surroundings);
        if (absolute === undefined) return [];
        // The checkout's own name may have brackets in it, and those are no pattern.
        const [folder, rest] = isUnder(checkout, absolute)
          ? [checkout, absolute.slice(checkout.length)]
          : ["/", absolute];
        const rank = /[*?[]/.test(rest) ? Number.MAX_SAFE_INTEGER : realPath(absolute).length;
        return [{ matches: denyFrom(folder, rest), denies: DENIES.includes(access), rank }];
      })
      .sort((a, b) => b.rank - a.rank || Number(b.denies) - Number(a.denies));
    // A folder that the user adds for the seats is not one that their profile would list.
    return (path, inside) =>
      rules.find(({ matches }) => matches(path, inside))?.denies ?? (base === undefined && isUnder(checkout, path));
  }
  return anyOf(
    defaultProfiles(surroundings)
      .filter((profile) => !readsEverything(profile))
      .map(denyOf),
  );
}

/** The arguments that let a seat read its view and `tools`, and nothing else but the system's own programs. */
export function seatProfileArgs(surroundings: Surroundings, view: SeatView, tools: string[]): string[] {
  const readable = [":minimal", ...tools, view.root, ...view.folders].filter((path) => !LIKE_A_PATTERN.test(path));
  // The view obeys the user's denies inside the project. These are the others, such as `/etc/ssl/private`.
  const isElsewhere = (path: string) =>
    path !== "/" && !view.readable.trees.some(({ top }) => isUnder(top, path) || isUnder(path, top));
  const deniedElsewhere = defaultProfiles(surroundings)
    .flatMap((profile) => pathsOf(profile, true))
    .flatMap((path) => absolutePath(path, surroundings) ?? [])
    .filter(isElsewhere);
  const filesystem = Object.fromEntries([
    ...readable.map((path) => [path, "read"]),
    ...[...view.withheld, ...deniedElsewhere].map((path) => [path, "deny"]),
  ]);
  return narrowedAs(SEAT_PROFILE, { filesystem, roots: {}, network: false });
}

/** Why Codex would not run under the profile of `seatProfileArgs` as that is written. Undefined if it would. */
export function whySeatProfileIsRefused(
  { managed, files, requirements }: CodexConfig,
  required: Json,
): string | undefined {
  const allowed = requirements.allowedPermissionProfiles;
  if (allowed && object(allowed)[SEAT_PROFILE] !== true)
    return `your administrator does not allow the profile "${SEAT_PROFILE}"`;
  if (managed.some((layer) => layer.default_permissions)) return "your administrator sets its permission profile";
  // Codex would merge the two definitions. An empty one does no harm, and an administrator needs it to allow the name.
  const isTaken = [required, ...files.map(({ permissions }) => object(permissions))].some((each) =>
    Object.values(object(each[SEAT_PROFILE])).some((value) => value !== null),
  );
  return isTaken ? `a settings file defines its own profile "${SEAT_PROFILE}"` : undefined;
}

/**
 * For `codex_wide_view`: the arguments that leave a seat unable to write, and able to read no more than the bare CLI.
 * Throws where there are none. `required` is from `requiredPermissions`.
 */
export function wideProfileArgs(config: CodexConfig, required: Json, repository: Json): string[] {
  const { managed } = config;
  const { definitions, allowed, usualName, usual } = usualProfile(config, required, repository);
  if (!allowed && readsEverything(usual)) return ["--sandbox=read-only", select(READ_ONLY)];

  const selectable = managed.some((layer) => layer.default_permissions) ? [usualName] : allowed;
  if (!selectable) {
    let unused = "bf-seat";
    while (unused in definitions) unused += "-";
    return narrowedAs(unused, usual);
  }
  const fitting = [READ_ONLY, ...selectable].find((name) => {
    const profile = selectable.includes(name) ? profileNamed(name, definitions) : undefined;
    return profile && isReadOnly(profile) && readsNoMore(profile, usual);
  });
  if (fitting) return [select(fitting)];
  const administrators = [required, ...managed.map(({ permissions }) => object(permissions))];
  const isUsers = !BUILT_IN.includes(usualName) && !administrators.some((profiles) => usualName in profiles);
  if (isUsers) return narrowedAs(usualName, usual);
  throw readsEverything(usual)
    ? cannotEnsure("no read-only permission profile is allowed", `allow "${READ_ONLY}" in allowed_permission_profiles`)
    : cannotEnsure(`no allowed read-only profile denies all that "${usualName}" does`, "allow one that does");
}

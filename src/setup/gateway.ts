import { nativeAgents } from "../agents/registry.ts";
import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { chooseGateway } from "../session/clone-choices.ts";
import type { Context } from "../session/context.ts";

/** Records, for this clone alone, whether the seats use the gateway that the repository's settings name now. */
export function settleGateway({ repo, config }: Context, env: NodeJS.ProcessEnv, use: boolean): void {
  const agents = [...nativeAgents({ env, executables: config.executables }).values()];
  const gateways = agents.flatMap((agent) => agent.preflight?.({ cwd: repo.root }).gateway ?? []);
  if (gateways.length === 0) {
    throw usageError(
      "no-gateway",
      "This repository's settings name no gateway.",
      `Run ${bf("doctor")} without --gateway.`,
    );
  }
  for (const id of gateways) chooseGateway(repo, id, use);
}

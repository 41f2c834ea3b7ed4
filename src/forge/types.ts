/** The forges that `bf` speaks to, as the config names them. The compiler asks `registry.ts` for a row for each. */
export const FORGE_TYPES = ["github", "gitea"] as const;

export type ForgeType = (typeof FORGE_TYPES)[number];

/** What the user's own config says of one host. */
export interface ForgeSetting {
  type: ForgeType;
  /** The site's front page, where the remote's URL does not tell. */
  url?: string;
}

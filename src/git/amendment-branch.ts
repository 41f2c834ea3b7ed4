// An amendment of a merged plan has a branch of its own. The first one may still be on the remote, with a history that
// a squash or a rebase has left behind, and reusing its name would take a forced push.

/** `number` is one more than the amendments that are merged, so that two clones choose the same name. */
export function amendmentBranch(prefix: string, name: string, number: number): string {
  return `${prefix}${name}-amend-${number}`;
}

/** 0 for any branch that is not one of this session's amendments. */
export function amendmentNumber(name: string, branch: string): number {
  const [, stem, number] = /^(.+)-amend-(\d{1,6})$/.exec(branch) ?? [];
  return stem?.endsWith(name) ? Number(number) : 0;
}

export function withoutAmendment(branch: string): string {
  return branch.replace(/-amend-\d{1,6}$/, "");
}

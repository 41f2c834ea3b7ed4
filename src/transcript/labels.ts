// Labels such as F3, R1, D2, Q1 and P1. One that was shown never comes to mean something else.
//
// An entry claims a label by listing it with its ref, as in `labels: ["F3 k3v9x0q2m7ab#1"]`. A claim holds even after its
// entry is undone, so no number is used twice. If two clones each claimed F3, each finding gets a suffix from its ref, as
// in F3-7CB04E, and the bare F3 names nothing. If git removes an entry, session/shown-labels.ts keeps its claims.
//
// What nobody has claimed is numbered in replay order, after the highest claim. That is all that 0.1 and 0.2 stored, and
// a pull-request comment, whose entry must be the same on every clone. The next entry that is written claims those labels.

import { shortHash } from "../base/ids.ts";
import type { Entry } from "./entry.ts";

/** The source of a regular expression for what follows a label's letter: `3`, or `3-7CB04E`. */
export const LABEL_NUMBER = String.raw`\d{1,9}(?:-[\dA-F]{6})?`;
const CLAIM = /^[FRDQP][1-9]\d{0,8} \S+$/;

export interface Labelled {
  /** How entries name it, such as `k3v9x0q2m7ab#1`. See `refOf`. */
  ref: string;
  /** How people and seats name it, such as `F3`. */
  label: string;
  /** Every label that names it. There are several if two clones each gave it one, as they may to the same comment. */
  names: string[];
}

export interface Claims {
  stored: Set<string>;
  /** The labels that are shown, and that no entry has claimed yet. */
  pending: string[];
}

/** The things of one letter, under each of their refs, in the order in which they came. */
type ByRef = ReadonlyMap<string, Labelled>;

/** The fields that a new thing has until `assignLabels` fills them in. */
export function unlabelled(ref: string): Labelled {
  return { ref, label: "", names: [] };
}

/** Sets `label` and `names` on everything in `letters`, from the claims in `log`, which includes undone entries. */
export function assignLabels(log: readonly Entry[], letters: Record<string, ByRef>): Claims {
  const stored = new Set(log.flatMap(({ labels = [] }) => labels.filter((claim) => CLAIM.test(claim))));
  const pending: string[] = [];
  for (const [letter, byRef] of Object.entries(letters)) {
    const claims = [...stored]
      .filter((claim) => claim.startsWith(letter))
      .sort()
      .map(readClaim);
    const claimed = new Set(claims.map(({ ref }) => byRef.get(ref)));
    let highest = claims.reduce((most, { number }) => Math.max(most, number), 0);
    for (const item of new Set(byRef.values())) {
      if (claimed.has(item)) continue;
      const claim = `${letter}${++highest} ${item.ref}`;
      pending.push(claim);
      claims.push(readClaim(claim));
    }

    const meanings = new Map<string, Set<Labelled | string>>();
    for (const { label, ref } of claims) meanings.set(label, new Set(meanings.get(label)).add(byRef.get(ref) ?? ref));
    for (const { label, ref } of claims.sort((a, b) => a.number - b.number)) {
      const item = byRef.get(ref);
      if (!item) continue;
      const name = meanings.get(label)?.size === 1 ? label : `${label}-${shortHash(ref).slice(0, 6).toUpperCase()}`;
      item.label ||= name;
      item.names.push(name);
    }
  }
  return { stored, pending };
}

function readClaim(claim: string): { label: string; number: number; ref: string } {
  const [label = "", ref = ""] = claim.split(" ");
  return { label, number: Number(label.slice(1)), ref };
}

export function allClaims({ stored, pending }: Claims): string[] {
  return [...stored, ...pending];
}

/**
 * The claims that a log must gain so that each of `shown` keeps its meaning in `after`, which is the same log joined
 * with another clone's. Usually there are none, since the entries bring their own claims.
 */
export function claimsToKeep(shown: string[], after: Claims): string[] {
  const all = new Set(allClaims(after));
  const inUse = new Set([...all].flatMap((claim) => claim.split(" ")));
  const loose = shown.filter((claim) => !after.stored.has(claim) && claim.split(" ").some((part) => inUse.has(part)));
  return loose.every((claim) => all.has(claim)) ? [] : loose;
}

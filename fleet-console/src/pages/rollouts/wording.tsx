import type { Counts, Rollout } from "@/generated/api";
import { words } from "@/parts/format";
import type { Share } from "@/parts/Meter";
import { formatPairs } from "@/parts/pairs";
import { Tag, type Tone } from "@/parts/Tag";

export const STATES: Record<Rollout["state"], Tone> = {
  running: "info",
  paused: "warn",
  halted: "bad",
  finished: "good",
  cancelled: "plain",
  rolled_back: "odd",
  superseded: "plain",
};

export const STANDINGS: Record<keyof Counts, [label: string, tone: Tone]> = {
  updated: ["Updated", "good"],
  failed: ["Failed", "bad"],
  trial: ["On trial", "info"],
  fetching: ["Fetching", "info"],
  waiting: ["Offered", "info"],
  unreachable: ["Unreachable", "warn"],
  queued: ["Queued", "plain"],
};

export function sharesOf(counts: Counts): Share[] {
  return Object.entries(STANDINGS).map(([standing, [label, tone]]) => ({
    label,
    tone,
    value: counts[standing as keyof Counts],
  }));
}

export function StateTag({ rollout }: { rollout: Rollout }) {
  if (rollout.state === "running" && rollout.waiting_for === "approval")
    return <Tag tone="warn">Awaits approval</Tag>;
  return <Tag tone={STATES[rollout.state]}>{words(rollout.state)}</Tag>;
}

export function changeOf({ action, version, secrets }: Rollout) {
  if (action !== "run") return words(action);
  if (version) return `Version ${version}`;
  return Object.keys(secrets).length ? `Secret ${formatPairs(secrets, ", ")}` : "New settings";
}

export function targetOf({ target_kind, target, labels }: Rollout) {
  const whom = { all: "All boards", group: target, device: `Board ${target.slice(0, 12)}` }[
    target_kind
  ];
  return Object.keys(labels).length ? `${whom} with ${formatPairs(labels, ", ")}` : whom;
}

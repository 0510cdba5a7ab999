import type { Attestation, Device } from "@/generated/api";

/** Of a board's latest attestations, newest first, those that still say something about it. */
export function standingVerdicts(board: Device, latest: Attestation[]) {
  const cause =
    {
      pending: "device_not_endorsed",
      decommissioned: "device_not_endorsed",
      revoked: "device_revoked",
    }[board.status as string] ?? board.refusal;
  const apps = Object.keys(board.apps)
    .sort()
    .flatMap((name) => latest.find(({ app }) => app === name) ?? []);
  // A fault of the board itself refuses all its apps, so it is told once.
  const refusals = cause
    ? latest.filter(({ verdict }) => verdict === cause).slice(0, 1)
    : apps.filter(({ code }) => code);
  return { apps, refusals };
}

import { Group } from "@mantine/core";
import { FlaskConical, LockOpen, MemoryStick } from "lucide-react";

import { api, SLOWLY } from "@/api/client";
import type { Device, Platform } from "@/generated/api";

import { boardName, words } from "./format";
import { To } from "./Page";
import { Tag, type Tone } from "./Tag";

export type Status = Device["status"];

export const STATUSES: Record<Status, { tone: Tone; about: string }> = {
  online: { tone: "good", about: "Connected, and attested in time" },
  stale: { tone: "warn", about: "Connected, but overdue to attest" },
  refused: { tone: "bad", about: "Its latest evidence was refused" },
  offline: { tone: "plain", about: "Endorsed, and not connected" },
  pending: { tone: "info", about: "Waiting to be endorsed" },
  revoked: { tone: "odd", about: "Never trusted again" },
  decommissioned: { tone: "plain", about: "Out of service" },
};

export const ENDORSED: Status[] = ["online", "stale", "refused", "offline"];

export function StatusTag({ status }: { status: Status }) {
  const { tone, about } = STATUSES[status];
  return (
    <Tag tone={tone} title={about}>
      {words(status)}
    </Tag>
  );
}

export function isWeak(platform: Platform | null) {
  return Boolean(
    platform && (platform.emulated || !platform.secure_boot || !platform.memory_protected),
  );
}

/** What keeps a board from protecting a secret. */
export function Weaknesses({ platform }: { platform: Platform | null }) {
  if (!platform || !isWeak(platform)) return null;
  return (
    <Group component="span" display="inline-flex" gap={4}>
      {platform.emulated && (
        <Tag tone="odd" icon={FlaskConical}>
          Emulated
        </Tag>
      )}
      {!platform.secure_boot && (
        <Tag tone="bad" icon={LockOpen}>
          No secure boot
        </Tag>
      )}
      {!platform.memory_protected && !platform.emulated && (
        <Tag tone="bad" icon={MemoryStick}>
          Memory unprotected
        </Tag>
      )}
    </Group>
  );
}

export function BoardLink({ id, name }: { id: string; name?: string | null }) {
  return (
    <To href={`/devices/${id}`}>
      <bdi className={name ? undefined : "mono"}>{boardName({ id, name })}</bdi>
    </To>
  );
}

export function Labels({ labels, wrap }: { labels: Record<string, string>; wrap?: boolean }) {
  return (
    <Group gap={4} wrap={wrap ? "wrap" : "nowrap"}>
      {Object.entries(labels).map(([key, value]) => (
        <Tag key={key} title={`${key}=${value}`}>
          {key}={value}
        </Tag>
      ))}
    </Group>
  );
}

export function useGroups() {
  return api.useQuery("get", "/v1/groups", { params: { query: { limit: 1000 } } }, SLOWLY);
}

export function useGroupNames() {
  return useGroups().data?.map(({ name }) => name) ?? [];
}

export function useFleetCount() {
  return api.useQuery("get", "/v1/device-count");
}

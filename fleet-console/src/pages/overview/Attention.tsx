import { Text } from "@mantine/core";
import {
  BadgeCheck,
  ChevronRight,
  CircleCheck,
  Clock,
  FlaskConical,
  Package,
  Rocket,
  ShieldX,
  type LucideIcon,
} from "lucide-react";
import { Link } from "wouter";

import { api, SLOWLY } from "@/api/client";
import type { Count } from "@/generated/api";
import { isWeak } from "@/parts/boards";
import { number, plural, sum } from "@/parts/format";
import { Panel } from "@/parts/Page";
import { Empty, Loading } from "@/parts/states";
import { RoundIcon, type Tone } from "@/parts/Tag";

type Item = [tone: Tone, icon: LucideIcon, href: string, title: string, about: string];

export function Attention({ fleet }: { fleet: Count }) {
  const halted = api.useQuery(
    "get",
    "/v1/rollouts",
    { params: { query: { state: "halted" } } },
    SLOWLY,
  );
  const running = api.useQuery(
    "get",
    "/v1/rollouts",
    { params: { query: { state: "running" } } },
    SLOWLY,
  );
  const apps = api.useQuery("get", "/v1/apps", { params: { query: { limit: 1000 } } }, SLOWLY);
  const census = api.useQuery("get", "/v1/census", {}, SLOWLY);
  const { refused, stale, pending } = fleet.statuses;
  const weak = sum(census.data?.platforms.filter(isWeak).map(({ boards }) => boards) ?? []);

  const items: Item[] = [];
  if (refused)
    items.push([
      "bad",
      ShieldX,
      "/devices?status=refused",
      `${plural(refused, "board")} refused`,
      "A refused board gets no secrets.",
    ]);
  for (const { id, app, reason } of halted.data ?? [])
    items.push([
      "bad",
      Rocket,
      `/rollouts/${id}`,
      `Rollout ${id} of ${app} has halted`,
      reason ?? "",
    ]);
  for (const { id, app, wave, waiting_for } of running.data ?? [])
    if (waiting_for === "approval")
      items.push([
        "warn",
        Rocket,
        `/rollouts/${id}`,
        `Rollout ${id} of ${app} waits for approval`,
        `Wave ${wave} is done.`,
      ]);
  if (pending)
    items.push([
      "info",
      BadgeCheck,
      "/endorsement",
      `${plural(pending, "board")} to endorse`,
      "Check each fingerprint against your records.",
    ]);
  if (stale)
    items.push([
      "warn",
      Clock,
      "/devices?status=stale",
      `${plural(stale, "board")} overdue to attest`,
      "They are connected, but have sent no fresh evidence.",
    ]);
  for (const { name, awaiting_approval: count } of apps.data ?? [])
    if (count)
      items.push([
        "info",
        Package,
        `/apps/${name}`,
        `${plural(count, "release")} of ${name} to approve`,
        "No operator has looked at it yet.",
      ]);
  if (weak)
    items.push([
      "odd",
      FlaskConical,
      "/firmware",
      `${census.data?.exact ? "" : "About "}${plural(weak, "board")} cannot protect a secret`,
      "Emulated, or without secure boot or protected memory.",
    ]);

  const isKnown = [halted, running, apps, census].every(({ data }) => data);
  return (
    <Panel
      title="Needs attention"
      about={items.length > 5 && `${number(items.length)} items`}
      flush
    >
      <div className="scroller" style={{ maxHeight: 340 }}>
        {items.map(([tone, icon, href, title, about]) => (
          <Link key={title} href={href} className="row-link">
            <RoundIcon tone={tone} icon={icon} />
            <div>
              <Text fw={500}>{title}</Text>
              <Text size="xs" c="dimmed">
                {about}
              </Text>
            </div>
            <ChevronRight className="dim" />
          </Link>
        ))}
      </div>
      {!items.length &&
        (isKnown ? (
          <Empty title="Nothing needs you" icon={CircleCheck} tone="good" />
        ) : (
          <Loading />
        ))}
    </Panel>
  );
}

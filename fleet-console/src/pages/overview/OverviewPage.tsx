import { Group, Stack, Text } from "@mantine/core";
import { Link } from "wouter";

import { api, SLOWLY } from "@/api/client";
import type { Count } from "@/generated/api";
import { ENDORSED, STATUSES, useFleetCount, type Status } from "@/parts/boards";
import { number, percent, plural, sum, words } from "@/parts/format";
import { Meter } from "@/parts/Meter";
import { Page, Panel, Tile } from "@/parts/Page";
import { Loaded } from "@/parts/states";

import { Activity } from "./Activity";
import { Attention } from "./Attention";
import { FirstSteps } from "./FirstSteps";
import { InTheField } from "./InTheField";

export function OverviewPage() {
  const count = useFleetCount();
  return (
    <Page title="Overview" about="Trust and connectivity across the fleet.">
      <Loaded query={count}>
        {(fleet) =>
          fleet.total === fleet.statuses.pending ? (
            <FirstSteps pending={fleet.total} />
          ) : (
            <Fleet fleet={fleet} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Fleet({ fleet }: { fleet: Count }) {
  const of = (...statuses: Status[]) => sum(statuses.map((status) => fleet.statuses[status] ?? 0));
  const hours = api.useQuery(
    "get",
    "/v1/attestation-counts",
    { params: { query: { hours: 24 } } },
    SLOWLY,
  ).data;
  const endorsed = of(...ENDORSED);
  const accepted = hours && sum(hours.map((hour) => hour.accepted));
  const refused = sum(hours?.map((hour) => hour.refused) ?? []);
  const shares = (Object.keys(STATUSES) as Status[]).map((status) => ({
    status,
    label: words(status),
    value: of(status),
    ...STATUSES[status],
  }));
  return (
    <>
      <div className="tiles">
        <Tile
          label="Endorsed boards"
          value={number(endorsed)}
          note={`${number(of("pending"))} waiting for endorsement`}
          href="/devices"
        />
        <Tile
          label="Online and attested"
          value={percent(of("online"), endorsed)}
          note={`${plural(of("online"), "board")}; ${number(of("offline"))} offline`}
          href="/devices?status=online"
        />
        <Tile
          label="Refused boards"
          value={number(of("refused"))}
          note={`${number(of("stale"))} overdue to attest`}
          href="/devices?status=refused"
        />
        <Tile
          label="Attestations in 24 h"
          value={accepted === undefined ? "…" : number(accepted + refused)}
          note={`${number(refused)} refused`}
          href="/attestations"
        />
      </div>
      <div className="columns">
        <Activity />
        <Attention fleet={fleet} />
        <InTheField />
        <Panel title="Boards by status" flush>
          <Stack px={20} pb="md" pt={4}>
            <Meter shares={shares} />
          </Stack>
          {shares.map(({ status, label, value, tone, about }) => (
            <Link key={status} href={`/devices?status=${status}`} className="row-link">
              <span className="dot" data-tone={tone} />
              <Group gap="0 8px">
                <Text fw={500}>{label}</Text>
                <Text size="xs" c="dimmed">
                  {about}
                </Text>
              </Group>
              {number(value)}
            </Link>
          ))}
        </Panel>
      </div>
    </>
  );
}

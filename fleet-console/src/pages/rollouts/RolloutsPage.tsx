import { Button, Select, Stack, Text } from "@mantine/core";
import { Plus, Rocket } from "lucide-react";
import { Link } from "wouter";

import { api } from "@/api/client";
import { useCan } from "@/api/me";
import type { Rollout } from "@/generated/api";
import { useAddress } from "@/parts/address";
import { actorName, number, words } from "@/parts/format";
import { List, usePaging } from "@/parts/List";
import { Meter } from "@/parts/Meter";
import { Page, Panel, To } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Time } from "@/parts/values";

import { changeOf, sharesOf, STATES, StateTag, targetOf } from "./wording";

export function RolloutsPage() {
  const [parameters, change] = useAddress();
  const state = Object.keys(STATES).find((name) => name === parameters.get("state")) as
    Rollout["state"] | undefined;
  const actions = (
    <>
      <Select
        aria-label="State"
        placeholder="Any state"
        w={160}
        clearable
        data={Object.keys(STATES).map((value) => ({ value, label: words(value) }))}
        value={state ?? null}
        onChange={(next) => change({ state: next })}
      />
      {useCan()("developer") && (
        <Button component={Link} href="/rollouts/new" leftSection={<Plus />}>
          New rollout
        </Button>
      )}
    </>
  );
  return (
    <Page
      title="Rollouts"
      about="A board counts as updated once it has attested the new launch, and stayed healthy."
      actions={actions}
    >
      <RolloutList state={state} />
    </Page>
  );
}

export function RolloutList({ app, state }: { app?: string; state?: Rollout["state"] }) {
  const paging = usePaging<number>(20, state);
  const rollouts = api.useQuery("get", "/v1/rollouts", {
    params: { query: { app, state, before: paging.cursor, limit: paging.limit } },
  });
  return (
    <Panel flush>
      <List
        label="Rollouts"
        query={rollouts}
        paging={paging}
        rowKey={({ id }) => id}
        empty={
          <Empty title={state ? "No rollout is in that state" : "No rollouts yet"} icon={Rocket}>
            A rollout takes a release to boards, wave by wave.
          </Empty>
        }
        columns={[
          {
            title: "Rollout",
            cell: (rollout) => (
              <>
                <To href={`/rollouts/${rollout.id}`}>
                  #{rollout.id} {rollout.app}
                </To>
                <Text size="xs" c="dimmed">
                  {changeOf(rollout)}
                </Text>
              </>
            ),
          },
          { title: "State", cell: (rollout) => <StateTag rollout={rollout} /> },
          { title: "To", wide: true, cell: (rollout) => <bdi>{targetOf(rollout)}</bdi> },
          {
            title: "Progress",
            width: "28%",
            cell: ({ counts, boards }) => (
              <Stack gap={4}>
                <Meter shares={sharesOf(counts)} />
                <Text size="xs" c="dimmed">
                  {number(counts.updated)} of {number(boards)} updated
                  {counts.failed > 0 && `, ${number(counts.failed)} failed`}
                </Text>
              </Stack>
            ),
          },
          {
            title: "Started",
            wide: true,
            cell: ({ created_at, created_by }) => (
              <>
                <Time at={created_at} />
                <Text size="xs" c="dimmed">
                  by {actorName(created_by)}
                </Text>
              </>
            ),
          },
        ]}
      />
    </Panel>
  );
}

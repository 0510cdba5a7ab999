import { Group, Stack, Text } from "@mantine/core";

import { api } from "@/api/client";
import { meaningOf } from "@/api/codes";
import type { Failures, RolloutDetail } from "@/generated/api";
import { BoardLink } from "@/parts/boards";
import { actorName, duration, number, percent, plural, words } from "@/parts/format";
import { Legend, Meter } from "@/parts/Meter";
import { Facts, Page, Panel, Tile, To } from "@/parts/Page";
import { formatPairs } from "@/parts/pairs";
import { Loaded } from "@/parts/states";
import { Notice, Tag } from "@/parts/Tag";
import { Hash, Time } from "@/parts/values";

import { Controls } from "./Controls";
import { RolloutBoards } from "./RolloutBoards";
import { Examples, SkippedBoards } from "./SkippedBoards";
import { changeOf, sharesOf, STATES, StateTag, targetOf } from "./wording";

const PARENT: [string, string] = ["Rollouts", "/rollouts"];

export function RolloutPage({ id }: { id: number }) {
  const query = api.useQuery(
    "get",
    "/v1/rollouts/{rollout}",
    { params: { path: { rollout: id } } },
    { refetchInterval: 2000 },
  );
  const rollout = query.data;
  if (!rollout)
    return (
      <Page title="Rollout" parent={PARENT}>
        <Panel flush>
          <Loaded query={query}>{() => null}</Loaded>
        </Panel>
      </Page>
    );
  const { counts } = rollout;
  return (
    <Page
      title={`Rollout ${id} of ${rollout.app}`}
      parent={PARENT}
      tags={<StateTag rollout={rollout} />}
      actions={<Controls rollout={rollout} />}
    >
      {rollout.reason && <Notice tone={STATES[rollout.state]}>{rollout.reason}</Notice>}
      <div className="tiles">
        <Tile
          label="Updated"
          value={number(counts.updated)}
          note={`${percent(counts.updated, rollout.boards)} of ${plural(rollout.boards, "board")}`}
        />
        <Tile
          label="Under way"
          value={number(counts.waiting + counts.fetching + counts.trial)}
          note={`${number(counts.queued)} not yet offered it`}
        />
        <Tile
          label="Failed"
          value={number(counts.failed)}
          note={`The limit is ${rollout.plan.max_failures}`}
        />
        <Tile
          label="Unreachable"
          value={number(counts.unreachable)}
          note="They follow when they return"
        />
      </div>
      <div className="columns">
        <Waves rollout={rollout} />
        <Settings rollout={rollout} />
      </div>
      {rollout.failures.length > 0 && (
        <Panel title="Failures by cause">
          <Stack gap="xl">
            {rollout.failures.map((failures) => (
              <Cause key={failures.cause} failures={failures} />
            ))}
          </Stack>
        </Panel>
      )}
      {rollout.skipped.length > 0 && (
        <Panel title="Skipped boards">
          <SkippedBoards skipped={rollout.skipped} />
        </Panel>
      )}
      <RolloutBoards rollout={id} />
    </Page>
  );
}

function Waves({ rollout }: { rollout: RolloutDetail }) {
  const waits = {
    boards: "Under way",
    soak: (
      <>
        Soaking; ends <Time at={rollout.soak_until} />
      </>
    ),
    approval: "Done; the next needs approval",
    window: "Waits for its window",
    rate: "Held to its rate",
  };
  return (
    <Panel title="Waves">
      <Stack gap="lg">
        {rollout.waves.map(({ number: wave, size, counts }) => (
          <Stack key={wave} gap={6} role="group" aria-label={`Wave ${wave}`}>
            <Group gap="xs">
              <Text fw={600}>Wave {wave}</Text>
              {wave === rollout.wave && rollout.state === "running" && rollout.waiting_for && (
                <Tag tone="info">{waits[rollout.waiting_for]}</Tag>
              )}
              <Text c="dimmed" ml="auto">
                {plural(size, "board")}
              </Text>
            </Group>
            <Meter shares={sharesOf(counts)} of={size} />
            {wave > rollout.wave ? (
              <Text size="xs" c="dimmed">
                Not started
              </Text>
            ) : (
              <Legend shares={sharesOf(counts)} />
            )}
          </Stack>
        ))}
      </Stack>
    </Panel>
  );
}

function Settings({ rollout }: { rollout: RolloutDetail }) {
  const { plan } = rollout;
  return (
    <Panel title="Plan">
      <Facts
        facts={{
          Change: (
            <>
              <To href={`/apps/${rollout.app}`}>{rollout.app}</To>: {changeOf(rollout)}
            </>
          ),
          "SHA-256": rollout.wasm_hash ? <Hash value={rollout.wasm_hash} /> : undefined,
          To:
            rollout.target_kind === "device" ? (
              <BoardLink id={rollout.target} />
            ) : (
              targetOf(rollout)
            ),
          Arguments: rollout.arguments?.length ? (
            <span className="mono">{JSON.stringify(rollout.arguments)}</span>
          ) : undefined,
          Variables: rollout.variables.join(", ") || undefined,
          Secrets: formatPairs(rollout.secrets, ", ") || undefined,
          "Between waves":
            [
              plan.soak && `${duration(plan.soak)} of soaking`,
              plan.approval && "An operator's approval",
            ]
              .filter(Boolean)
              .join(". ") || undefined,
          Rate: plan.rate ? `${plural(plan.rate, "board")} a minute` : undefined,
          Window: plan.window
            ? `${plan.window.days.join(", ")}, ${plan.window.start} to ${plan.window.end} ${plan.window.zone}`
            : undefined,
          "On failure": `${plan.on_failure === "halt" ? "Halt" : "Roll back"} ${plan.max_failures === "0" ? "at the first failure" : `when more than ${plan.max_failures} fail`}`,
          "Time for a board": duration(plan.timeout),
          Started: (
            <>
              <Time at={rollout.created_at} />, by {actorName(rollout.created_by)}
            </>
          ),
        }}
      />
    </Panel>
  );
}

function Cause({ failures }: { failures: Failures }) {
  const { cause, boards, detail, exit_status, output } = failures;
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Text fw={600}>{words(cause)}</Text>
        <Tag tone="bad">{plural(boards, "board")}</Tag>
        <Text c="dimmed" className="anywhere">
          {[detail || meaningOf(cause), exit_status && `exit status ${exit_status}`]
            .filter(Boolean)
            .join(" · ")}
        </Text>
      </Group>
      {output && (
        <pre className="terminal mono" tabIndex={0}>
          {output}
        </pre>
      )}
      <Examples {...failures} />
    </Stack>
  );
}

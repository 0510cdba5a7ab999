import { Button, Group, Text } from "@mantine/core";
import { Package } from "lucide-react";
import { Link } from "wouter";

import { meaningOf } from "@/api/codes";
import { useCan } from "@/api/me";
import type { DesiredLaunch, Device, ReportedApp } from "@/generated/api";
import { ReleaseName } from "@/pages/apps/releases";
import { ENDORSED } from "@/parts/boards";
import { words } from "@/parts/format";
import { BUTTONS, List } from "@/parts/List";
import { None, Panel, To } from "@/parts/Page";
import { Empty, type Asked } from "@/parts/states";
import { Tag, type Tone } from "@/parts/Tag";

const PHASES: Record<string, Tone> = {
  running: "good",
  exited: "good",
  fetching: "info",
  trial: "info",
  failed: "bad",
  rolled_back: "bad",
};

interface Props {
  board: Device;
  apps: string[];
  desired: Asked<DesiredLaunch[]>;
}

export function DeviceApps({ board, apps, desired }: Props) {
  const can = useCan();
  const rows = apps.map((app) => ({
    app,
    wanted: desired.data?.find((launch) => launch.app === app),
    actual: Object.hasOwn(board.apps, app) ? board.apps[app] : undefined,
  }));
  return (
    <Panel title="Apps" about="What the board should run, beside what it last reported." flush>
      <List
        label="Apps"
        query={{ ...desired, data: desired.data && rows }}
        rowKey={({ app }) => app}
        empty={<Empty title="No apps on this board" icon={Package} />}
        columns={[
          { title: "App", cell: ({ app }) => <To href={`/apps/${app}`}>{app}</To> },
          {
            title: "Desired",
            cell: ({ app, wanted }) =>
              wanted ? (
                <>
                  <ReleaseName app={app} release={wanted.release} />{" "}
                  {!wanted.run && <Tag>Stopped</Tag>}
                </>
              ) : (
                <span className="dim">Removed</span>
              ),
          },
          {
            title: "Actual",
            cell: ({ app, actual }) =>
              actual ? (
                <Actual app={app} actual={actual} />
              ) : (
                <span className="dim">Not reported yet</span>
              ),
          },
          {
            title: "Rollout",
            wide: true,
            cell: ({ wanted }) =>
              wanted ? (
                <To href={`/rollouts/${wanted.rollout}`}>Rollout {wanted.rollout}</To>
              ) : (
                <None />
              ),
          },
          {
            ...BUTTONS,
            cell: ({ app }) =>
              can("developer", app) &&
              ENDORSED.includes(board.status) && (
                <Button
                  component={Link}
                  href={`/rollouts/new?app=${app}&to=${board.id}`}
                  variant="default"
                  size="xs"
                >
                  Change
                </Button>
              ),
          },
        ]}
      />
    </Panel>
  );
}

function Actual({ app, actual }: { app: string; actual: ReportedApp }) {
  const { phase, code, exit_status, detail } = actual;
  const release = ["fetching", "rolled_back"].includes(phase)
    ? actual.actual_release
    : actual.release;
  const outcome = [
    code && (meaningOf(code) ?? `Code ${code}.`),
    exit_status && `Exit status ${exit_status}.`,
    detail,
  ];
  return (
    <>
      <Group gap="xs">
        {release && <ReleaseName app={app} release={release} />}
        <Tag tone={PHASES[phase]}>{words(phase)}</Tag>
      </Group>
      <Text size="xs" c="dimmed" className="anywhere">
        {outcome.filter(Boolean).join(" ")}
      </Text>
    </>
  );
}

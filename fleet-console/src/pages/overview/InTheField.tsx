import { Group, Stack } from "@mantine/core";
import { Package } from "lucide-react";

import { api, SLOWLY } from "@/api/client";
import type { PlatformCount, ReleaseCount } from "@/generated/api";
import { useReleases } from "@/pages/apps/releases";
import { plural, sum } from "@/parts/format";
import { Legend, Meter, type Share } from "@/parts/Meter";
import { Panel, To } from "@/parts/Page";
import { Empty, Loaded } from "@/parts/states";
import type { Tone } from "@/parts/Tag";

const MOST_APPS = 6;
const BY_AGE: Tone[] = ["good", "info", "odd", "warn"];

export function InTheField() {
  const census = api.useQuery("get", "/v1/census", {}, SLOWLY);
  return (
    <Panel
      title="Releases in the field"
      about={census.data?.exact === false && "Estimated from a sample of the fleet."}
      actions={<To href="/apps">All apps</To>}
    >
      <Loaded query={census}>
        {({ releases, platforms }) => (
          <Stack gap="lg">
            {[...new Set(releases.map(({ app }) => app))].slice(0, MOST_APPS).map((app) => (
              <AppShares
                key={app}
                app={app}
                counts={releases.filter((count) => count.app === app)}
              />
            ))}
            {!releases.length && (
              <Empty title="No board runs an app yet" icon={Package}>
                Upload a release, and roll it out.
              </Empty>
            )}
            {platforms.length > 0 && <FirmwareShares platforms={platforms} />}
          </Stack>
        )}
      </Loaded>
    </Panel>
  );
}

function AppShares({ app, counts }: { app: string; counts: ReleaseCount[] }) {
  const known = useReleases(app, SLOWLY).data ?? [];
  const shares = counts
    .map((count) => ({ ...count, version: known.find(({ id }) => id === count.release)?.version }))
    .sort((a, b) => (b.version ?? 0) - (a.version ?? 0))
    .map(({ version, release, boards }, age): Share => ({
      label: version ? `Version ${version}` : release.slice(0, 12),
      value: boards,
      tone: BY_AGE[age] ?? "plain",
    }));
  return <Shares title={app} href={`/apps/${app}`} shares={shares} />;
}

function FirmwareShares({ platforms }: { platforms: PlatformCount[] }) {
  const boards = new Map<string, number>();
  for (const platform of platforms) {
    const label = `${platform.board} version ${platform.version}`;
    boards.set(label, (boards.get(label) ?? 0) + platform.boards);
  }
  const shares = [...boards].map(([label, value], rank): Share => ({
    label,
    value,
    tone: BY_AGE[rank + 1] ?? "plain",
  }));
  return <Shares title="Firmware" href="/firmware" shares={shares} />;
}

function Shares({ title, href, shares }: { title: string; href: string; shares: Share[] }) {
  return (
    <Stack gap={6}>
      <Group justify="space-between">
        <To href={href}>{title}</To>
        <span className="dim">{plural(sum(shares.map(({ value }) => value)), "board")}</span>
      </Group>
      <Meter shares={shares} />
      <Legend shares={shares.slice(0, 8)} />
    </Stack>
  );
}

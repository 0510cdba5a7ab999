import { Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Lock, Package } from "lucide-react";

import { api, http, SLOWLY } from "@/api/client";
import type { ApprovedRelease } from "@/generated/api";
import { useExactCensus } from "@/parts/census";
import { Dialog, FormDialog, Opens, Touches } from "@/parts/dialogs";
import { bytes, number } from "@/parts/format";
import { BUTTONS, List, usePaging } from "@/parts/List";
import { Facts, None, Panel } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Tag } from "@/parts/Tag";
import { Hash, Time } from "@/parts/values";

import { Capabilities, changesOf } from "./Capabilities";
import { ofApp, useReleases } from "./releases";

interface Props {
  app: string;
  release: ApprovedRelease;
  before?: ApprovedRelease;
}

export function ReleaseList({ app }: { app: string }) {
  const releases = useReleases(app);
  const all = releases.data ?? [];
  const paging = usePaging<number>(20);
  const census = api.useQuery("get", "/v1/census", {}, SLOWLY).data;
  const before = ({ version }: ApprovedRelease) => all.find((other) => other.version < version);
  const allowed = all.filter(({ withdrawn }) => !withdrawn);
  return (
    <Panel
      title="Releases"
      about={
        allowed.length < all.length && `Boards refuse versions below ${allowed.at(-1)?.version}.`
      }
      actions={
        allowed.length > 1 && (
          <Opens needs="operator" size="xs" dialog={<MinimumDialog app={app} allowed={allowed} />}>
            Raise the minimum version
          </Opens>
        )
      }
      flush
    >
      <List
        label="Releases"
        query={{
          ...releases,
          data: releases.data?.filter(({ version }) => version < (paging.cursor ?? Infinity)),
        }}
        paging={paging}
        rowKey={({ version }) => version}
        empty={
          <Empty title="No releases yet" icon={Package}>
            Upload a .wasm file to make the first.
          </Empty>
        }
        columns={[
          { title: "Version", cell: ({ version }) => <Text fw={600}>{version}</Text> },
          {
            title: "Status",
            cell: (release) => (
              <Group gap={4}>
                <Standing release={release} />
                {release.manifest.confidential && (
                  <Tag tone="info" icon={Lock}>
                    Confidential
                  </Tag>
                )}
              </Group>
            ),
          },
          { title: "SHA-256", wide: true, cell: ({ wasm_hash }) => <Hash value={wasm_hash} /> },
          {
            title: "Changed capabilities",
            wide: true,
            cell: (release) =>
              changesOf(release.manifest, before(release)?.manifest).join(", ") || <None />,
          },
          {
            title: census?.exact === false ? "Boards (estimate)" : "Boards",
            right: true,
            cell: ({ id }) =>
              census ? (
                number(
                  census.releases.find((count) => count.app === app && count.release === id)
                    ?.boards ?? 0,
                )
              ) : (
                <None />
              ),
          },
          {
            title: "Added",
            right: true,
            wide: true,
            cell: ({ approved_at }) => <Time at={approved_at} />,
          },
          {
            ...BUTTONS,
            cell: (release) => {
              const props = { app, release, before: before(release) };
              return (
                <>
                  {!release.withdrawn && (!release.vetted || release.retired_at) && (
                    <Opens needs="operator" size="xs" dialog={<ApproveDialog {...props} />}>
                      Approve
                    </Opens>
                  )}
                  {!release.withdrawn && !release.retired_at && (
                    <Opens
                      needs={release.vetted ? "operator" : "developer"}
                      size="xs"
                      danger
                      dialog={<RetireDialog {...props} />}
                    >
                      Retire
                    </Opens>
                  )}
                  <Opens
                    needs="viewer"
                    size="xs"
                    dialog={
                      <Dialog title={`Version ${release.version} of ${app}`}>
                        <Details {...props} />
                      </Dialog>
                    }
                  >
                    Details
                  </Opens>
                </>
              );
            },
          },
        ]}
      />
    </Panel>
  );
}

function Standing({ release }: { release: ApprovedRelease }) {
  if (release.withdrawn) return <Tag>Below the minimum</Tag>;
  if (release.retired_at) return <Tag>Retired</Tag>;
  return release.vetted ? (
    <Tag tone="good">Approved</Tag>
  ) : (
    <Tag tone="warn">Awaits an operator</Tag>
  );
}

function Details({ release, before }: Props) {
  return (
    <Stack>
      <Facts
        facts={{
          "SHA-256": <Hash value={release.wasm_hash} whole />,
          Release: <Hash value={release.id} />,
          Bundle: bytes(release.bundle_size),
          "Compiled for": release.targets.join(", "),
        }}
      />
      <Capabilities manifest={release.manifest} before={before} />
    </Stack>
  );
}

function ApproveDialog(props: Props) {
  const { app, release } = props;
  return (
    <FormDialog
      title={`Approve version ${release.version} of ${app}`}
      submit="Approve"
      run={() =>
        http.POST("/v1/apps/{app}/releases/{release}/approve", {
          params: { path: { app, release: release.id } },
        })
      }
      done={`Version ${release.version} is approved.`}
    >
      <Text>It may then run in protected groups, and receive the app's secrets.</Text>
      <Details {...props} />
    </FormDialog>
  );
}

function RetireDialog({ app, release }: Props) {
  const census = useExactCensus();
  const boards = census.releases((count) => count.app === app && count.release === release.id);
  return (
    <FormDialog
      title={`Retire version ${release.version} of ${app}`}
      submit="Retire"
      danger
      ready={boards !== undefined}
      run={() =>
        http.POST("/v1/apps/{app}/releases/{release}/retire", {
          params: { path: { app, release: release.id } },
        })
      }
      done={`Version ${release.version} is retired.`}
    >
      <Touches boards={boards} error={census.error}>
        It gets no more secrets, and is taken off the boards that run it.
      </Touches>
    </FormDialog>
  );
}

function MinimumDialog({ app, allowed }: { app: string; allowed: ApprovedRelease[] }) {
  const choices = allowed.slice(0, -1).map(({ version }) => String(version));
  const [chosen, choose] = useInputState(choices.at(-1) ?? "");
  const version = Number(chosen);
  const census = useExactCensus();
  const boards = census.releases(
    (count) =>
      count.app === app &&
      allowed.some((release) => release.id === count.release && release.version < version),
  );
  return (
    <FormDialog
      title={`Raise the minimum version of ${app}`}
      submit="Raise the minimum"
      danger
      ready={boards !== undefined}
      run={() => http.PUT("/v1/apps/{app}/minimum-version", { ...ofApp(app), body: { version } })}
      done={`Versions below ${version} are withdrawn.`}
    >
      <NativeSelect
        label="Lowest version that may run"
        data={choices}
        value={chosen}
        onChange={choose}
      />
      <Touches boards={boards} error={census.error}>
        They run a lower version. Boards record the minimum, so it can never be lowered again.
      </Touches>
    </FormDialog>
  );
}

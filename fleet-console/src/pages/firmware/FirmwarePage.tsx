import { Cpu, Plus } from "lucide-react";

import { api, SLOWLY } from "@/api/client";
import type { Build } from "@/generated/api";
import { Weaknesses } from "@/parts/boards";
import { Opens } from "@/parts/dialogs";
import { number, words } from "@/parts/format";
import { BUTTONS, List, type Column } from "@/parts/List";
import { None, Page, Panel } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Tag, type Tone } from "@/parts/Tag";
import { Hash, Time } from "@/parts/values";

import { AcceptDialog, isSameBuild, MinimumDialog, RetireDialog } from "./dialogs";

const TONES: Record<string, Tone> = { accepted: "good", too_old: "warn", retired: "plain" };

const BUILD: Column<Build>[] = [
  { title: "Kind of board", cell: ({ board }) => <bdi className="anywhere">{board}</bdi> },
  { title: "Version", cell: ({ version }) => version },
  { title: "OP-TEE", wide: true, cell: ({ optee_hash }) => <Hash value={optee_hash} /> },
  { title: "WATZ TA", wide: true, cell: ({ ta_hash }) => <Hash value={ta_hash} /> },
];

function StatusTag({ status }: { status?: string }) {
  return status ? (
    <Tag tone={TONES[status]}>{words(status)}</Tag>
  ) : (
    <Tag tone="bad">Not accepted</Tag>
  );
}

export function FirmwarePage() {
  const builds = api.useQuery("get", "/v1/firmware");
  const minimums = api.useQuery("get", "/v1/firmware/minimums");
  const census = api.useQuery("get", "/v1/census", {}, SLOWLY);
  const kinds = [
    ...new Set([...(builds.data ?? []), ...(minimums.data ?? [])].map(({ board }) => board)),
  ].map((board) => ({
    board,
    minimum: minimums.data?.find((minimum) => minimum.board === board)?.version,
  }));
  return (
    <Page
      title="Firmware"
      about="A board gets secrets only if its measurements match an accepted build."
      actions={
        <Opens needs="operator" variant="filled" icon={Plus} dialog={<AcceptDialog />}>
          Accept firmware
        </Opens>
      }
    >
      <Panel title="Reference values" flush>
        <List
          label="Reference values"
          query={builds}
          rowKey={(build) => `${build.board} ${build.version} ${build.optee_hash} ${build.ta_hash}`}
          empty={
            <Empty title="No firmware is accepted yet" icon={Cpu}>
              Until a build is, every board is refused.
            </Empty>
          }
          columns={[
            ...BUILD,
            { title: "Status", cell: ({ status }) => <StatusTag status={status} /> },
            { title: "Accepted", wide: true, cell: ({ accepted_at }) => <Time at={accepted_at} /> },
            {
              ...BUTTONS,
              cell: (build) =>
                build.retired_at ? (
                  <Opens needs="operator" size="xs" dialog={<AcceptDialog build={build} />}>
                    Accept again
                  </Opens>
                ) : (
                  <Opens needs="operator" size="xs" danger dialog={<RetireDialog build={build} />}>
                    Retire
                  </Opens>
                ),
            },
          ]}
        />
      </Panel>
      <Panel
        title="In the field"
        about={`What endorsed boards last attested${census.data?.exact === false ? ", estimated from a sample" : ""}.`}
        flush
      >
        <List
          label="Firmware in the field"
          query={{ ...census, data: builds.data && census.data?.platforms }}
          rowKey={(platform) => JSON.stringify({ ...platform, boards: 0 })}
          empty={<Empty title="No board has attested yet" icon={Cpu} />}
          columns={[
            ...BUILD,
            {
              title: "Status",
              cell: (platform) => (
                <>
                  <StatusTag
                    status={builds.data?.find((build) => isSameBuild(build, platform))?.status}
                  />{" "}
                  <Weaknesses platform={platform} />
                </>
              ),
            },
            { title: "Boards", right: true, cell: ({ boards }) => number(boards) },
          ]}
        />
      </Panel>
      {kinds.length > 0 && (
        <Panel title="Minimum versions" flush>
          <List
            label="Minimum versions"
            query={{ ...minimums, data: minimums.data && kinds }}
            rowKey={({ board }) => board}
            empty={null}
            columns={[
              { title: "Kind of board", cell: ({ board }) => board },
              { title: "Minimum", cell: ({ minimum }) => minimum ?? <None /> },
              {
                ...BUTTONS,
                cell: ({ board, minimum }) => (
                  <Opens
                    needs="operator"
                    size="xs"
                    dialog={<MinimumDialog board={board} current={minimum ?? 0} />}
                  >
                    Change
                  </Opens>
                ),
              },
            ]}
          />
        </Panel>
      )}
    </Page>
  );
}

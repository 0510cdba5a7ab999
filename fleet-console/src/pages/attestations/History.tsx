import { Stack, Switch } from "@mantine/core";
import { ShieldCheck } from "lucide-react";

import { api } from "@/api/client";
import type { Attestation } from "@/generated/api";
import { useAddress } from "@/parts/address";
import { BoardLink } from "@/parts/boards";
import { Dialog, Opens } from "@/parts/dialogs";
import { words } from "@/parts/format";
import { BUTTONS, List, usePaging, type Column } from "@/parts/List";
import { None, Panel } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Notice, Tag } from "@/parts/Tag";
import { Time } from "@/parts/values";

import { Refusal, show } from "./Refusal";

export function History({ title, device }: { title: string; device?: string }) {
  const [parameters, change] = useAddress();
  const refused = parameters.has("refused");
  const paging = usePaging<number>(device ? 10 : 25, String(refused));
  const entries = api.useQuery("get", "/v1/attestations", {
    params: { query: { device, refused, before: paging.cursor, limit: paging.limit } },
  });
  const board: Column<Attestation> = {
    title: "Board",
    cell: (entry) =>
      entry.device ? <BoardLink id={entry.device} name={entry.device_name} /> : <None />,
  };
  const only = (
    <Switch
      label="Only refusals"
      checked={refused}
      onChange={() => change({ refused: refused ? null : "1" })}
    />
  );
  return (
    <Panel title={title} actions={only} flush>
      <List
        label="Attestations"
        query={entries}
        paging={paging}
        rowKey={({ id }) => id}
        empty={<Empty title={refused ? "No refusals" : "No attestations yet"} icon={ShieldCheck} />}
        columns={[
          { title: "When", cell: ({ time }) => <Time at={time} /> },
          ...(device ? [] : [board]),
          {
            title: "Verdict",
            cell: ({ code, verdict }) =>
              code ? <Tag tone="bad">{words(verdict)}</Tag> : <Tag tone="good">Accepted</Tag>,
          },
          { title: "For", wide: true, cell: purpose },
          { title: "App", wide: true, cell: ({ app }) => app ?? <None /> },
          {
            ...BUTTONS,
            cell: (entry) => (
              <Opens needs="viewer" size="compact-xs" dialog={<Details entry={entry} />}>
                Details
              </Opens>
            ),
          },
        ]}
      />
    </Panel>
  );
}

function purpose({ purpose, secret, secret_version }: Attestation) {
  if (!secret) return words(purpose);
  return `Secret ${secret}${secret_version ? `, version ${secret_version}` : ""}`;
}

function Details({ entry }: { entry: Attestation }) {
  return (
    <Dialog title={`Attestation ${entry.id}`}>
      <Stack>
        {entry.code ? (
          <Refusal entry={entry} />
        ) : (
          <Notice tone="good">The evidence was accepted.</Notice>
        )}
        {show({ time: entry.time, for: purpose(entry), ...entry.evidence })}
      </Stack>
    </Dialog>
  );
}

import { Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useInputState } from "@mantine/hooks";

import { api } from "@/api/client";
import type { Secret } from "@/generated/api";
import { BoardLink } from "@/parts/boards";
import { Dialog, Opens } from "@/parts/dialogs";
import { plural, sum } from "@/parts/format";
import { List, usePaging } from "@/parts/List";
import { Legend, Meter, type Share } from "@/parts/Meter";
import { None } from "@/parts/Page";
import { Empty, Loaded } from "@/parts/states";
import { Time } from "@/parts/values";

export function ofSecret({ app, name }: Secret) {
  return { params: { path: { app, name } } };
}

export function useReceiptCounts(secret: Secret) {
  const query = api.useQuery("get", "/v1/secrets/{app}/{name}/receipt-count", ofSecret(secret));
  return { query, boards: query.data && sum(query.data.map(({ boards }) => boards)) };
}

export function Receipts({ secret }: { secret: Secret }) {
  const { query, boards = 0 } = useReceiptCounts(secret);
  return (
    <Loaded query={query}>
      {(counts) => {
        const shares = counts.map(({ version, boards }, age): Share => ({
          label: `Version ${version}`,
          value: boards,
          tone: version === secret.version ? "good" : age < 2 ? "warn" : "plain",
        }));
        return (
          <Stack gap="xs">
            <Group justify="space-between">
              <Text fw={500}>Sent to {plural(boards, "board")}</Text>
              {boards > 0 && (
                <Opens
                  needs="viewer"
                  size="compact-xs"
                  dialog={
                    <Boards
                      secret={secret}
                      versions={counts.map(({ version }) => String(version))}
                    />
                  }
                >
                  See the boards
                </Opens>
              )}
            </Group>
            <Meter shares={shares} />
            <Legend shares={shares} />
          </Stack>
        );
      }}
    </Loaded>
  );
}

function Boards({ secret, versions }: { secret: Secret; versions: string[] }) {
  const [version, setVersion] = useInputState("Any");
  const paging = usePaging<string>(10, version);
  const query = {
    version: Number(version) || undefined,
    after: paging.cursor,
    limit: paging.limit,
  };
  const receipts = api.useQuery("get", "/v1/secrets/{app}/{name}/receipts", {
    params: { ...ofSecret(secret).params, query },
  });
  return (
    <Dialog title={`Boards that were sent “${secret.name}”`}>
      <NativeSelect
        label="Version"
        data={["Any", ...versions]}
        value={version}
        onChange={setVersion}
        mb="sm"
      />
      <List
        label="Boards"
        query={receipts}
        paging={paging}
        rowKey={({ id }) => id}
        empty={<Empty title="No board has that version" />}
        columns={[
          { title: "Board", cell: ({ id, name }) => <BoardLink id={id} name={name} /> },
          { title: "Group", cell: ({ group }) => group ?? <None /> },
          { title: "Version", cell: ({ version }) => version },
          { title: "Sent", cell: ({ time }) => <Time at={time} /> },
        ]}
      />
    </Dialog>
  );
}

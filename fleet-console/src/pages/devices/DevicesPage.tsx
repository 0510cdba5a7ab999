import { Button, Group, Select, TagsInput, Text } from "@mantine/core";
import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { createQuerySerializer } from "openapi-fetch";
import {
  Archive,
  Ban,
  Download,
  FolderInput,
  Group as GroupIcon,
  RefreshCw,
  Tags,
} from "lucide-react";
import { useState } from "react";

import { answer, api, http } from "@/api/client";
import { AddressInput } from "@/parts/AddressInput";
import { STATUSES, useGroupNames } from "@/parts/boards";
import { complain, Opens } from "@/parts/dialogs";
import { number, plural, words } from "@/parts/format";
import { Page, Panel } from "@/parts/Page";

import {
  AttestDialog,
  DecommissionDialog,
  GroupDialog,
  LabelDialog,
  RevokeDialog,
} from "./actions";
import { DeviceTable } from "./DeviceTable";
import { DEEPEST, useDeviceView, type Filter } from "./filters";
import { GroupsDialog } from "./GroupsDialog";

export function DevicesPage() {
  const { filter, change } = useDeviceView();
  const groups = useGroupNames();
  const count = api.useQuery(
    "get",
    "/v1/device-count",
    { params: { query: filter } },
    { placeholderData: keepPreviousData },
  );
  // A selection belongs to its filter, so that no action reaches boards that are out of sight.
  const view = JSON.stringify(filter);
  const [chosen, setChosen] = useState({ view, ids: [] as string[] });
  const selected = chosen.view === view ? chosen.ids : [];
  const select = (ids: string[]) => setChosen({ view, ids });
  const selectAll = useMutation({ mutationFn: () => idsMatching(filter), onError: complain });
  const total = count.data?.total;
  const bulk = { boards: selected, onDone: () => select([]) };

  const actions = (
    <>
      <Opens needs="viewer" icon={GroupIcon} dialog={<GroupsDialog />}>
        Groups
      </Opens>
      <Button
        component="a"
        download
        variant="default"
        leftSection={<Download />}
        href={`/v1/device-file?${createQuerySerializer()(filter)}`}
      >
        Export
      </Button>
    </>
  );
  return (
    <Page title="Devices" about="Every board that the verifier knows." actions={actions}>
      <div className="filters">
        <AddressInput name="search" aria-label="Search" placeholder="Name or id" />
        <Select
          aria-label="Status"
          placeholder="Any status"
          clearable
          data={Object.keys(STATUSES).map((value) => ({ value, label: words(value) }))}
          value={filter.status ?? null}
          onChange={(status) => change({ status })}
        />
        <Select
          aria-label="Group"
          placeholder="Any group"
          clearable
          searchable
          limit={100}
          data={[...new Set([...groups, ...(filter.group ? [filter.group] : [])])]}
          value={filter.group ?? null}
          onChange={(group) => change({ group })}
        />
        <TagsInput
          aria-label="Labels"
          placeholder="Label, as key=value"
          splitChars={[]}
          value={filter.label ?? []}
          onChange={(label) => change({ label })}
        />
      </div>
      <Panel flush>
        <Group gap="xs" px={20} py={8} mih={48} className="toolbar">
          <Text fw={500} role="status" mr="auto">
            {selected.length > 0
              ? `${plural(selected.length, "board")} selected`
              : count.data &&
                `${count.data.exact ? "" : "About "}${plural(count.data.total, "board")}`}
            {!selected.length && (total ?? 0) > DEEPEST && (
              <span className="dim">; the first {number(DEEPEST)} are listed</span>
            )}
          </Text>
          {selected.length > 0 && (
            <>
              <Button size="xs" variant="default" onClick={() => select([])}>
                Clear
              </Button>
              <Opens needs="operator" size="xs" icon={Tags} dialog={<LabelDialog {...bulk} />}>
                Label
              </Opens>
              <Opens
                needs="operator"
                size="xs"
                icon={FolderInput}
                dialog={<GroupDialog {...bulk} />}
              >
                Move
              </Opens>
              <Opens
                needs="operator"
                size="xs"
                icon={RefreshCw}
                dialog={<AttestDialog {...bulk} />}
              >
                Attest
              </Opens>
              <Opens
                needs="operator"
                size="xs"
                icon={Archive}
                danger
                dialog={<DecommissionDialog {...bulk} />}
              >
                Decommission
              </Opens>
              <Opens
                needs="operator"
                size="xs"
                icon={Ban}
                danger
                dialog={<RevokeDialog {...bulk} />}
              >
                Revoke
              </Opens>
            </>
          )}
        </Group>
        <DeviceTable
          count={count.isPlaceholderData ? undefined : count.data}
          selected={selected}
          onSelect={select}
          isSelectingAll={selectAll.isPending}
          onSelectAll={() => selectAll.mutate(undefined, { onSuccess: select })}
        />
      </Panel>
    </Page>
  );
}

async function idsMatching(filter: Filter) {
  const ids: string[] = [];
  for (;;) {
    const query = { ...filter, after: ids.at(-1), limit: 1000 };
    const page = await answer(http.GET("/v1/devices", { params: { query } }));
    ids.push(...page.map(({ id }) => id));
    if (ids.length > DEEPEST)
      throw new Error(`One action takes up to ${number(DEEPEST)} boards. Narrow the filter.`);
    if (page.length < query.limit) return ids;
  }
}

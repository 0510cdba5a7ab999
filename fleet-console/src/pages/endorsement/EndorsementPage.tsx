import { Box, Checkbox, Group } from "@mantine/core";
import { BadgeCheck, FileUp } from "lucide-react";
import { useState } from "react";

import { api } from "@/api/client";
import { useCan } from "@/api/me";
import type { Device } from "@/generated/api";
import { useAddress } from "@/parts/address";
import { AddressInput } from "@/parts/AddressInput";
import { isWeak, useFleetCount, Weaknesses } from "@/parts/boards";
import { Opens } from "@/parts/dialogs";
import { number, plural } from "@/parts/format";
import { BUTTONS, List, usePaging, type Column } from "@/parts/List";
import { None, Page, Panel, To } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Tag } from "@/parts/Tag";
import { Fingerprint, Time } from "@/parts/values";

import { EndorseDialog } from "./EndorseDialog";
import { ImportDialog } from "./ImportDialog";

export function EndorsementPage() {
  const search = useAddress()[0].get("search")?.replaceAll(" ", "") || undefined;
  const paging = usePaging<string>(50, search);
  const pending = api.useQuery("get", "/v1/devices", {
    params: { query: { status: "pending", search, after: paging.cursor, limit: paging.limit } },
  });
  const waiting = useFleetCount().data?.statuses.pending;
  const [ids, setIds] = useState<string[]>([]);
  const shown = pending.data?.slice(0, paging.size) ?? [];
  const selected = shown.filter(({ id }) => ids.includes(id));

  const choice: Column<Device> = {
    title: "Selected",
    width: 48,
    head: (
      <Checkbox
        size="xs"
        aria-label="Select all on this page"
        checked={selected.length === shown.length}
        indeterminate={selected.length > 0 && selected.length < shown.length}
        onChange={() => setIds(selected.length ? [] : shown.map(({ id }) => id))}
      />
    ),
    cell: ({ id }) => (
      <Checkbox
        size="xs"
        aria-label={`Select ${id}`}
        checked={ids.includes(id)}
        onChange={() =>
          setIds(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id])
        }
      />
    ),
  };
  const columns: Column<Device>[] = [
    ...(useCan()("operator") ? [choice] : []),
    {
      title: "Fingerprint",
      cell: ({ id, platform }) => (
        <>
          <To href={`/devices/${id}`}>
            <Fingerprint id={id} />
          </To>
          <Box hiddenFrom="md">
            <Weaknesses platform={platform} />
          </Box>
        </>
      ),
    },
    {
      title: "Says that it is",
      wide: true,
      cell: ({ platform }) =>
        !platform ? (
          <None />
        ) : isWeak(platform) ? (
          <Weaknesses platform={platform} />
        ) : (
          <Tag>Securely booted</Tag>
        ),
    },
    {
      title: "Firmware",
      wide: true,
      cell: ({ platform }) =>
        platform ? (
          <bdi className="anywhere">
            {platform.board}, version {platform.version}
          </bdi>
        ) : (
          <None />
        ),
    },
    { title: "Last call", wide: true, cell: ({ last_seen }) => <Time at={last_seen} /> },
    {
      ...BUTTONS,
      cell: (board) => (
        <Opens needs="operator" size="xs" dialog={<EndorseDialog boards={[board]} />}>
          Endorse
        </Opens>
      ),
    },
  ];
  return (
    <Page
      title="Endorsement"
      about="Anyone can make a key and call the verifier. Endorse only fingerprints that you know from the factory or from the board itself."
      actions={
        <Opens needs="operator" variant="filled" icon={FileUp} dialog={<ImportDialog />}>
          Import a factory list
        </Opens>
      }
    >
      <Panel
        title="Pending boards"
        about={waiting !== undefined && `${plural(waiting, "board")} waiting`}
        flush
        actions={
          <Group gap="xs">
            {selected.length > 0 && (
              <Opens
                needs="operator"
                icon={BadgeCheck}
                dialog={<EndorseDialog boards={selected} />}
              >
                Endorse {number(selected.length)} selected
              </Opens>
            )}
            <AddressInput name="search" aria-label="Search" placeholder="First 4 or more digits" />
          </Group>
        }
      >
        <List
          label="Pending boards"
          query={pending}
          paging={paging}
          columns={columns}
          rowKey={({ id }) => id}
          empty={
            <Empty
              title={search ? "No fingerprint starts so" : "No board is waiting"}
              icon={BadgeCheck}
            >
              A new board appears here when it first calls the verifier.
            </Empty>
          }
        />
      </Panel>
    </Page>
  );
}

import { Button, Checkbox, Group, Skeleton } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import {
  createColumnHelper,
  flexRender,
  functionalUpdate,
  getCoreRowModel,
  useReactTable,
  type Column,
} from "@tanstack/react-table";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp, ChevronsUpDown, CircuitBoard, SearchX } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { Link } from "wouter";

import { api } from "@/api/client";
import { useCan } from "@/api/me";
import type { Count, Device } from "@/generated/api";
import { BoardLink, Labels, StatusTag, Weaknesses } from "@/parts/boards";
import { boardName } from "@/parts/format";
import { None } from "@/parts/Page";
import { Empty, Loaded } from "@/parts/states";
import { Time } from "@/parts/values";

import { DEEPEST, ORDERS, useDeviceView } from "./filters";

const PAGE = 50;
const ROW_HEIGHT = 48;
const NARROW = ["name", "status"];

const column = createColumnHelper<Device>();
const COLUMNS = [
  column.accessor("name", {
    header: "Board",
    cell: ({ row: { original: board } }) => (
      <>
        <div className="clipped">
          <BoardLink id={board.id} name={board.name} />
        </div>
        {board.name && <div className="mono dim small">{board.id.slice(0, 12)}</div>}
      </>
    ),
  }),
  column.accessor("status", {
    header: "Status",
    cell: ({ row: { original: board } }) => (
      <Group gap="2px 4px">
        <StatusTag status={board.status} />
        <Weaknesses platform={board.platform} />
      </Group>
    ),
  }),
  column.accessor("group", {
    header: "Group",
    size: 13,
    cell: (cell) => cell.getValue() ?? <None />,
  }),
  column.accessor("labels", {
    header: "Labels",
    size: 20,
    cell: (cell) => <Labels labels={cell.getValue()} />,
  }),
  column.accessor("last_seen", {
    header: "Last seen",
    size: 11,
    cell: (cell) => <Time at={cell.getValue()} />,
  }),
  column.accessor("attested_at", {
    header: "Attested",
    size: 12,
    cell: (cell) => <Time at={cell.getValue()} />,
  }),
].map((defined) => ({
  ...defined,
  minSize: 0,
  enableSorting: ORDERS.includes(defined.accessorKey),
}));

interface Props {
  count: Count | undefined;
  selected: string[];
  onSelect: (ids: string[]) => void;
  isSelectingAll: boolean;
  onSelectAll: () => void;
}

/** Only the pages that are in sight are fetched, and kept live. */
export function DeviceTable({ count, selected, onSelect, isSelectingAll, onSelectAll }: Props) {
  const { filter, isFiltered, order, descending, change } = useDeviceView();
  const canAct = useCan()("operator");
  const scroller = useRef<HTMLDivElement>(null);
  const view = JSON.stringify([filter, order, descending]);
  const [sight, setSight] = useState({ view, first: 0, last: 0 });
  const { first, last } = sight.view === view ? sight : { first: 0, last: 0 };
  useEffect(() => {
    scroller.current?.scrollTo(0, 0);
  }, [view]);

  const { boards, isAtEnd, ...query } = useQueries({
    queries: Array.from({ length: last - first + 1 }, (_, index) =>
      api.queryOptions(
        "get",
        "/v1/sorted-devices",
        {
          params: {
            query: { ...filter, order, descending, skip: (first + index) * PAGE, limit: PAGE },
          },
        },
        { gcTime: 10_000, ...(order.includes("_") && { refetchInterval: 10_000 }) },
      ),
    ),
    combine: joinPages,
  });
  const loadedEnd = first * PAGE + boards.length;
  // An estimate may fall short, so there is room after it until a short page shows the end.
  const expected = count ? Math.ceil(count.total * (count.exact ? 1 : 1.5)) : PAGE;
  const length = Math.min(DEEPEST, isAtEnd ? loadedEnd : Math.max(expected, loadedEnd));

  const virtual = useVirtualizer({
    count: length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 3,
  });
  const items = virtual.getVirtualItems();
  const [top, bottom] = [items[0]?.index ?? 0, items.at(-1)?.index ?? -1];
  const [topPage, bottomPage] = [Math.floor(top / PAGE), Math.floor(Math.max(bottom, 0) / PAGE)];
  useEffect(() => {
    const timer = setTimeout(() => setSight({ view, first: topPage, last: bottomPage }), 40);
    return () => clearTimeout(timer);
  }, [view, topPage, bottomPage]);

  const rowSelection = useMemo(
    () => Object.fromEntries(selected.map((id) => [id, true])),
    [selected],
  );
  const sorting = [{ id: order as string, desc: descending }];
  const table = useReactTable({
    data: boards,
    columns: COLUMNS,
    state: { sorting, rowSelection },
    getRowId: ({ id }) => id,
    getCoreRowModel: getCoreRowModel(),
    manualSorting: true,
    manualPagination: true,
    enableSortingRemoval: false,
    sortDescFirst: false,
    onSortingChange(update) {
      const [next] = functionalUpdate(update, sorting);
      change({ sort: next?.id ?? null, descending: next?.desc ? "1" : null });
    },
    onRowSelectionChange: (update) => onSelect(Object.keys(functionalUpdate(update, rowSelection))),
  });
  const { rows } = table.getRowModel();
  const wide = ({ id }: Column<Device>) => (NARROW.includes(id) ? undefined : true);
  const span = COLUMNS.length + Number(canAct);
  const isAll = selected.length > 0 && selected.length === count?.total;

  return (
    <div
      className="scroller device-scroller"
      ref={scroller}
      tabIndex={0}
      role="group"
      aria-label="Boards"
    >
      <table className="table device-table" aria-label="Boards" aria-rowcount={length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {canAct && (
              <th style={{ width: 48 }}>
                <Checkbox
                  size="xs"
                  aria-label="Select all that match"
                  disabled={isSelectingAll}
                  checked={isAll}
                  indeterminate={selected.length > 0 && !isAll}
                  onChange={() => (selected.length ? onSelect([]) : onSelectAll())}
                />
              </th>
            )}
            {table.getFlatHeaders().map(({ id, column }) => {
              const way = column.getIsSorted();
              const Arrow = !way ? ChevronsUpDown : way === "asc" ? ArrowUp : ArrowDown;
              const title = String(column.columnDef.header);
              return (
                <th
                  key={id}
                  scope="col"
                  data-wide={wide(column)}
                  style={wide(column) && { width: `${column.getSize()}%` }}
                  aria-sort={way ? `${way}ending` : undefined}
                >
                  {column.getCanSort() ? (
                    <button className="sorter" onClick={column.getToggleSortingHandler()}>
                      {title} <Arrow />
                    </button>
                  ) : (
                    title
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: top * ROW_HEIGHT }} />
          {(query.data || !query.error) &&
            items.map(({ index }) => {
              const row = rows[index - first * PAGE];
              if (!row)
                return (
                  <tr key={index} aria-hidden aria-busy>
                    <td colSpan={Math.min(span, 3)}>
                      <Skeleton height={14} />
                    </td>
                  </tr>
                );
              return (
                <tr key={index} aria-rowindex={index + 2} data-selected={row.getIsSelected()}>
                  {canAct && (
                    <td>
                      <Checkbox
                        size="xs"
                        aria-label={`Select ${boardName(row.original)}`}
                        checked={row.getIsSelected()}
                        onChange={row.getToggleSelectedHandler()}
                      />
                    </td>
                  )}
                  {row.getVisibleCells().map((cell) => (
                    <td key={cell.id} data-wide={wide(cell.column)}>
                      {flexRender(cell.column.columnDef.cell, cell.getContext())}
                    </td>
                  ))}
                </tr>
              );
            })}
          {(query.data || !query.error) && (
            <tr aria-hidden style={{ height: (length - bottom - 1) * ROW_HEIGHT }} />
          )}
        </tbody>
      </table>
      {Boolean(query.error || !length) && (
        <Loaded query={query}>
          {() =>
            length ? null : isFiltered ? (
              <Empty
                title="No board matches"
                icon={SearchX}
                action={
                  <Button
                    variant="default"
                    onClick={() => change({ search: null, status: null, group: null, label: null })}
                  >
                    Clear the filters
                  </Button>
                }
              />
            ) : (
              <Empty
                title="No boards yet"
                icon={CircuitBoard}
                action={
                  <Button component={Link} href="/endorsement">
                    Go to endorsement
                  </Button>
                }
              >
                A board appears when it first calls the verifier, or when you import the factory's
                list.
              </Empty>
            )
          }
        </Loaded>
      )}
    </div>
  );
}

function joinPages(pages: { data?: Device[]; error: unknown; refetch: () => unknown }[]) {
  const missing = pages.findIndex(({ data }) => !data);
  const loaded = pages.slice(0, missing < 0 ? undefined : missing).map(({ data }) => data ?? []);
  return {
    boards: loaded.flat(),
    isAtEnd: loaded.some((page) => page.length < PAGE),
    data: pages[0]?.data,
    error: pages.find(({ error }) => error)?.error,
    refetch: () => pages.forEach(({ refetch }) => refetch()),
  };
}

import { Button, Group, VisuallyHidden } from "@mantine/core";
import { useState, type ReactNode } from "react";

import { Loaded, type Asked } from "./states";

export interface Column<T> {
  title: string;
  cell: (row: T) => ReactNode;
  /** Shown in place of the title, which is then only read aloud. */
  head?: ReactNode;
  right?: boolean;
  /** Left out on a narrow screen. */
  wide?: boolean;
  width?: number | string;
}

/** A last column, for a row's buttons. */
export const BUTTONS = { title: "Actions", head: "", right: true };

interface TableProps<T> {
  label: string;
  columns: Column<T>[];
  rowKey: (row: T) => string | number;
}

export function Table<T>({ label, columns, rowKey, rows }: TableProps<T> & { rows: T[] }) {
  const marks = ({ right, wide }: Column<T>) => ({ "data-right": right, "data-wide": wide });
  return (
    <div className="scroller" tabIndex={0} role="group" aria-label={label}>
      <table className="table" aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" style={{ width: column.width }} {...marks(column)}>
                {column.head ?? column.title}
                {column.head !== undefined && <VisuallyHidden>{column.title}</VisuallyHidden>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {columns.map((column) => (
                <td key={column.title} {...marks(column)}>
                  {column.title === BUTTONS.title ? (
                    <Group gap="xs" justify="flex-end" wrap="nowrap">
                      {column.cell(row)}
                    </Group>
                  ) : (
                    column.cell(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Ask for `limit` rows after `cursor`. The one more than a page shows that there is a next. */
export function usePaging<Cursor>(size: number, filter = "") {
  const [kept, keep] = useState({ filter, trail: [] as Cursor[] });
  const trail = kept.filter === filter ? kept.trail : [];
  return {
    size,
    limit: size + 1,
    cursor: trail.at(-1),
    page: trail.length + 1,
    back: () => keep({ filter, trail: trail.slice(0, -1) }),
    next: (cursor: Cursor) => keep({ filter, trail: [...trail, cursor] }),
  };
}

interface ListProps<T, Key> extends TableProps<T> {
  query: Asked<T[]>;
  rowKey: (row: T) => Key & (string | number);
  empty: ReactNode;
  /** A row's key is its cursor. */
  paging?: ReturnType<typeof usePaging<Key>>;
}

export function List<T, Key>({ query, empty, paging, ...table }: ListProps<T, Key>) {
  return (
    <Loaded query={query}>
      {(all) => {
        const rows = all.slice(0, paging?.size);
        const last = all.length > rows.length ? rows.at(-1) : undefined;
        return (
          <>
            {rows.length ? <Table {...table} rows={rows} /> : empty}
            {paging && (last || paging.page > 1) && (
              <div className="panel-foot">
                <span className="dim">Page {paging.page}</span>
                <Group gap="xs">
                  <Button
                    variant="default"
                    size="xs"
                    disabled={paging.page === 1}
                    onClick={paging.back}
                  >
                    Previous
                  </Button>
                  <Button
                    variant="default"
                    size="xs"
                    disabled={!last}
                    onClick={() => last && paging.next(table.rowKey(last))}
                  >
                    Next
                  </Button>
                </Group>
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

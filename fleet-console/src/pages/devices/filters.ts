import type { operations } from "@/generated/api";
import { useAddress } from "@/parts/address";
import { STATUSES, type Status } from "@/parts/boards";

type Query = NonNullable<operations["list_sorted_devices"]["parameters"]["query"]>;
export type Filter = Pick<Query, "search" | "status" | "group" | "label">;
export type Order = NonNullable<Query["order"]>;

export const ORDERS: string[] = [
  "name",
  "group",
  "status",
  "last_seen",
  "attested_at",
] satisfies Order[];
/** The verifier's limit on a sorted list, which is also the most that one action takes. */
export const DEEPEST = 10_000;

/** The list's filter and order, which live in the address so that it can be shared. */
export function useDeviceView() {
  const [parameters, change] = useAddress();
  const [status, order] = [parameters.get("status") ?? "", parameters.get("sort") ?? ""];
  const labels = parameters.getAll("label");
  const filter: Filter = {
    search: parameters.get("search") || undefined,
    status: Object.hasOwn(STATUSES, status) ? (status as Status) : undefined,
    group: parameters.get("group") || undefined,
    label: labels.length ? labels : undefined,
  };
  return {
    filter,
    isFiltered: Object.values(filter).some(Boolean),
    order: (ORDERS.includes(order) ? order : "name") as Order,
    descending: parameters.has("descending"),
    change,
  };
}

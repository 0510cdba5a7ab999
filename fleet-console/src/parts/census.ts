import { api } from "@/api/client";
import type { PlatformCount, ReleaseCount } from "@/generated/api";

import { sum } from "./format";

/** For a confirmation: every board is counted, afresh and once. Counts are undefined until then. */
export function useExactCensus() {
  const { data, error } = api.useQuery(
    "get",
    "/v1/census",
    { params: { query: { exact: true } } },
    { refetchInterval: false, gcTime: 0 },
  );
  const total = (counts: { boards: number }[]) => sum(counts.map(({ boards }) => boards));
  return {
    error,
    platforms: (which: (count: PlatformCount) => boolean) =>
      data && total(data.platforms.filter(which)),
    releases: (which: (count: ReleaseCount) => boolean) =>
      data && total(data.releases.filter(which)),
  };
}

import { SegmentedControl } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { lazy, Suspense, useState } from "react";

import { api, SLOWLY } from "@/api/client";
import type { Hour } from "@/generated/api";
import { sum } from "@/parts/format";
import { Panel } from "@/parts/Page";
import { Loaded, Loading } from "@/parts/states";

// The chart library is a third of the code, and the first screen need not wait for it.
const Charts = lazy(() => import("./Charts"));

const SPANS = { "24 hours": 24, "7 days": 7 * 24, "30 days": 30 * 24 };

function bars(hours: Hour[]) {
  const step = hours.length > 7 * 24 ? 24 : hours.length > 24 ? 6 : 1;
  return hours.flatMap(({ time }, first) => {
    const part = hours.slice(first, first + step);
    const total = (kind: "accepted" | "refused") => sum(part.map((hour) => hour[kind]));
    return first % step ? [] : [{ time, accepted: total("accepted"), refused: total("refused") }];
  });
}

export function Activity() {
  const [span, setSpan] = useState<keyof typeof SPANS>("24 hours");
  const counts = api.useQuery(
    "get",
    "/v1/attestation-counts",
    { params: { query: { hours: SPANS[span] } } },
    { ...SLOWLY, placeholderData: keepPreviousData },
  );
  const choice = (
    <SegmentedControl
      size="xs"
      aria-label="Span"
      data={Object.keys(SPANS)}
      value={span}
      onChange={(value) => setSpan(value as typeof span)}
    />
  );
  return (
    <Panel title="Attestations over time" actions={choice}>
      <Loaded query={counts}>
        {(hours) => (
          <Suspense fallback={<Loading rows={9} />}>
            <Charts bars={bars(hours)} byDay={hours.length > 24} />
          </Suspense>
        )}
      </Loaded>
    </Panel>
  );
}

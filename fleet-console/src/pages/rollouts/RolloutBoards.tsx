import { NativeSelect } from "@mantine/core";
import { useInputState } from "@mantine/hooks";

import { api, SLOWLY } from "@/api/client";
import type { BoardProgress } from "@/generated/api";
import { BoardLink } from "@/parts/boards";
import { words } from "@/parts/format";
import { List, usePaging } from "@/parts/List";
import { None, Panel } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Tag, type Tone } from "@/parts/Tag";

import { STANDINGS } from "./wording";

type Standing = BoardProgress["standing"];
const ALL: Record<Standing, [string, Tone]> = { ...STANDINGS, skipped: ["Skipped", "plain"] };
const CHOICES = [
  { value: "", label: "All boards" },
  ...Object.entries(ALL).map(([value, [label]]) => ({ value, label })),
];

export function RolloutBoards({ rollout }: { rollout: number }) {
  const [standing, setStanding] = useInputState("");
  const paging = usePaging<string>(10, standing);
  const query = {
    standing: (standing || undefined) as Standing | undefined,
    after: paging.cursor,
    limit: paging.limit,
  };
  const boards = api.useQuery(
    "get",
    "/v1/rollouts/{rollout}/boards",
    { params: { path: { rollout }, query } },
    SLOWLY,
  );
  return (
    <Panel
      title="Boards"
      flush
      actions={
        <NativeSelect
          size="xs"
          aria-label="Standing"
          data={CHOICES}
          value={standing}
          onChange={setStanding}
        />
      }
    >
      <List
        label="Boards"
        query={boards}
        paging={paging}
        rowKey={({ id }) => id}
        empty={<Empty title="No such boards" />}
        columns={[
          { title: "Board", cell: ({ id, name }) => <BoardLink id={id} name={name} /> },
          {
            title: "Standing",
            cell: ({ standing }) => <Tag tone={ALL[standing][1]}>{ALL[standing][0]}</Tag>,
          },
          { title: "Wave", cell: ({ wave }) => wave ?? <None /> },
          {
            title: "Cause",
            wide: true,
            width: "40%",
            cell: ({ cause, detail }) =>
              cause ? (
                <span className="anywhere">
                  {words(cause)}
                  {detail && `: ${detail}`}
                </span>
              ) : (
                <None />
              ),
          },
        ]}
      />
    </Panel>
  );
}

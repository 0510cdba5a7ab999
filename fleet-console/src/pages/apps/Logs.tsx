import { NativeSelect, Switch } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { SquareTerminal } from "lucide-react";
import { useLayoutEffect, useMemo, useRef } from "react";

import { answer, http } from "@/api/client";
import type { LogEntry } from "@/generated/api";
import { Panel } from "@/parts/Page";
import { Empty, Loaded } from "@/parts/states";

const MOST_ENTRIES = 300;
const MOST_LINES = 1000;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

export function Logs({ apps, device }: { apps: string[]; device?: string }) {
  const [chosen, choose] = useInputState("");
  const [isLive, setLive] = useInputState(true);
  const app = apps.includes(chosen) ? chosen : (apps[0] ?? "");
  const entries = useQuery({
    queryKey: ["logs", app, device],
    async queryFn({ client, queryKey }) {
      const had = client.getQueryData<LogEntry[]>(queryKey) ?? [];
      const query = { device, after: had.at(-1)?.id, limit: MOST_ENTRIES, newest: true };
      const added = await answer(
        http.GET("/v1/apps/{app}/logs", { params: { path: { app }, query } }),
      );
      return added.length ? [...had, ...added].slice(-MOST_ENTRIES) : had;
    },
    refetchInterval: 1500,
    enabled: (query) => isLive || !query.state.data,
    structuralSharing: false,
    gcTime: 0,
  });
  const actions = (
    <>
      {apps.length > 1 && (
        <NativeSelect size="xs" aria-label="App" data={apps} value={app} onChange={choose} />
      )}
      <Switch label="Live" checked={isLive} onChange={setLive} />
    </>
  );
  return (
    <Panel
      title="Logs"
      about={`The latest output of ${app}, as the board's Linux passed it on.`}
      actions={actions}
    >
      <Loaded query={entries}>
        {(all) =>
          all.length ? (
            <Terminal entries={all} namesBoards={!device} />
          ) : (
            <Empty title="No output yet" icon={SquareTerminal} />
          )
        }
      </Loaded>
    </Panel>
  );
}

function Terminal({ entries, namesBoards }: { entries: LogEntry[]; namesBoards: boolean }) {
  const lines = useMemo(() => linesOf(entries).slice(-MOST_LINES), [entries]);
  const box = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  return (
    <div
      className="terminal mono"
      role="log"
      aria-label="Output"
      tabIndex={0}
      ref={box}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {lines.map(({ key, entry, text }) => (
        <div key={key} className="log-line" data-stream={entry.stream}>
          <time dateTime={entry.time} title={entry.time}>
            {clock.format(new Date(entry.time))}
          </time>
          {namesBoards && <span>{entry.device.slice(0, 8)}</span>}
          <span>{text}</span>
        </div>
      ))}
    </div>
  );
}

interface Line {
  key: string;
  entry: LogEntry;
  text: string;
}

/** An entry can end within a line or a character, which its stream's next entry completes. */
function linesOf(entries: LogEntry[]) {
  const lines: Line[] = [];
  const streams = new Map<string, { decoder: TextDecoder; open?: Line }>();
  for (const entry of entries) {
    const name = `${entry.device} ${entry.run} ${entry.stream}`;
    const stream = streams.get(name) ?? { decoder: new TextDecoder() };
    streams.set(name, stream);
    const data = Uint8Array.from(atob(entry.data), (byte) => byte.charCodeAt(0));
    const pieces = stream.decoder.decode(data, { stream: true }).match(/[^\n]*\n|[^\n]+/g) ?? [];
    for (const [index, piece] of pieces.entries()) {
      const line = stream.open ?? { key: `${entry.id} ${index}`, entry, text: "" };
      if (!stream.open) lines.push(line);
      line.text += piece;
      stream.open = piece.endsWith("\n") ? undefined : line;
    }
  }
  return lines;
}

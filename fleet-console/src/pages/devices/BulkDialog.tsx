import { Button, Progress, Stack } from "@mantine/core";
import { useState, type ReactNode } from "react";

import { ApiError } from "@/api/client";
import { announce, Dialog, FormDialog, useDialog } from "@/parts/dialogs";
import { messageOf, number, plural } from "@/parts/format";
import { Table } from "@/parts/List";
import { Notice } from "@/parts/Tag";
import { Fingerprint } from "@/parts/values";

export interface Bulk {
  boards: string[];
  onDone?: () => void;
}

interface Props extends Bulk {
  verb: string;
  past: string;
  danger?: boolean;
  ready?: boolean;
  each: (device: string) => Promise<unknown>;
  children: ReactNode;
}

interface Failure {
  id: string;
  cause: string;
}

const AT_ONCE = 4;

/** One call a board, so that each has its own audit entry and one refusal stops no other. */
export function BulkDialog({ boards, onDone, verb, past, each, children, ...form }: Props) {
  const [finished, setFinished] = useState<number>();
  const show = useDialog();

  async function run() {
    const failures: Failure[] = [];
    const waiting = boards.toReversed();
    let ended = 0;
    async function work() {
      for (let id = waiting.pop(); id; id = waiting.pop()) {
        try {
          await each(id);
        } catch (error) {
          if (boards.length === 1) throw error;
          // Or it would go on, unseen, in the name of whoever signs in next.
          if (error instanceof ApiError && error.status === 401) throw error;
          if (error instanceof ApiError && error.status === 429) {
            waiting.push(id);
            await new Promise((resume) => setTimeout(resume, 1000));
            continue;
          }
          failures.push({ id, cause: messageOf(error) });
        }
        setFinished(++ended);
      }
    }
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    return failures;
  }

  function done(failures: Failure[]) {
    onDone?.();
    const summary = `${past} ${plural(boards.length - failures.length, "board")}.`;
    if (failures.length) show(<Failures summary={summary} failures={failures} />);
    else announce(summary);
  }

  const title = `${verb} ${plural(boards.length, "board")}`;
  return (
    <FormDialog title={title} submit={title} run={run} done={done} {...form}>
      {children}
      {finished !== undefined && (
        <Progress aria-label="Progress" value={(100 * finished) / boards.length} />
      )}
    </FormDialog>
  );
}

function Failures({ summary, failures }: { summary: string; failures: Failure[] }) {
  const show = useDialog();
  return (
    <Dialog title="Not every board was changed">
      <Stack>
        <Notice tone="bad">
          {summary} It failed for {number(failures.length)}
          {failures.length > 100 && "; the first 100 are listed"}.
        </Notice>
        <Table
          label="Failures"
          rows={failures.slice(0, 100)}
          rowKey={({ id }) => id}
          columns={[
            { title: "Board", cell: ({ id }) => <Fingerprint id={id} /> },
            { title: "Cause", cell: ({ cause }) => cause },
          ]}
        />
        <Button ml="auto" onClick={() => show(null)}>
          Done
        </Button>
      </Stack>
    </Dialog>
  );
}

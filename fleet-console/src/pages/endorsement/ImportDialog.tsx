import { Box, Button, Divider, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { answer, ApiError, http, upload } from "@/api/client";
import type { BadRow, Imported } from "@/generated/api";
import { announce, FormDialog } from "@/parts/dialogs";
import { FileDrop } from "@/parts/FileDrop";
import { number, plural } from "@/parts/format";
import { List, usePaging } from "@/parts/List";
import { Facts } from "@/parts/Page";
import { Notice } from "@/parts/Tag";

/** The file goes as it is: the verifier alone decides what its bytes mean. */
function send(list: Blob, dry_run: boolean) {
  return answer(
    http.POST("/v1/device-file", { params: { query: { dry_run } }, ...upload(list, "text/csv") }),
  );
}

export function ImportDialog() {
  const [file, setFile] = useState<File>();
  const [text, setText] = useState("");
  const preview = useMutation({ mutationFn: (list: Blob) => send(list, true) });
  const { data, error, variables: previewed } = preview;
  return (
    <FormDialog
      title="Import a factory list"
      submit={data ? `Endorse ${plural(data.endorsed, "board")}` : "Endorse"}
      ready={Boolean(data)}
      run={() => send(previewed as Blob, false)}
      done={({ endorsed, updated }) =>
        announce(`Endorsed ${plural(endorsed, "board")}, and updated ${number(updated)}.`)
      }
    >
      <FileDrop
        label="CSV file"
        hint="With the column public_key, and optionally name and group"
        file={file}
        busy={preview.isPending}
        onFile={(dropped) => {
          setFile(dropped);
          setText("");
          preview.mutate(dropped);
        }}
      />
      <Divider label="or" />
      <Textarea
        label="Paste the list"
        placeholder={"public_key,name,group\n04a1b2…,gate-7,Line 4"}
        rows={4}
        wrap="off"
        spellCheck={false}
        classNames={{ input: "mono" }}
        value={text}
        onChange={({ currentTarget }) => {
          setText(currentTarget.value);
          setFile(undefined);
          preview.reset();
        }}
      />
      {text && preview.isIdle && (
        <Button variant="default" onClick={() => preview.mutate(new Blob([text]))}>
          Preview
        </Button>
      )}
      {data && <Preview outcome={data} />}
      {error && <Notice tone="bad">{error.message}</Notice>}
      {error instanceof ApiError && error.rows.length > 0 && <BadRows rows={error.rows} />}
    </FormDialog>
  );
}

function Preview({ outcome }: { outcome: Imported }) {
  return (
    <Notice tone="good" title="Every row is good. Nothing is changed yet.">
      <Box mt="xs">
        <Facts
          facts={{
            "To endorse": number(outcome.endorsed),
            "To rename or move": number(outcome.updated),
            Unchanged: number(outcome.unchanged),
            "Skipped for their status": outcome.skipped ? number(outcome.skipped) : undefined,
            "Columns not used": outcome.ignored_columns.join(", ") || undefined,
          }}
        />
      </Box>
    </Notice>
  );
}

function BadRows({ rows }: { rows: BadRow[] }) {
  const paging = usePaging<number>(20);
  return (
    <div className="panel">
      <List
        label="Bad rows"
        query={{
          data: rows.filter(({ line }) => line > (paging.cursor ?? 0)),
          error: null,
          refetch: () => null,
        }}
        paging={paging}
        rowKey={({ line }) => line}
        empty={null}
        columns={[
          { title: "Line", width: 80, cell: ({ line }) => line },
          { title: "Problem", cell: ({ problem }) => <span className="anywhere">{problem}</span> },
        ]}
      />
    </div>
  );
}

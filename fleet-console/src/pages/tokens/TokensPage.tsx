import { NumberInput, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";

import { answer, api, http } from "@/api/client";
import type { Token } from "@/generated/api";
import { RightsInput, RightsTags, type Rights } from "@/pages/users/rights";
import { FormDialog, Opens, ShownOnce, useDialog } from "@/parts/dialogs";
import { BUTTONS, List, usePaging } from "@/parts/List";
import { Page, Panel } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Tag } from "@/parts/Tag";
import { Time } from "@/parts/values";

function endOf({ revoked_at, expires_at }: Token) {
  return revoked_at ? "Revoked" : new Date(expires_at) < new Date() ? "Expired" : undefined;
}

export function TokensPage() {
  const paging = usePaging<number>(50);
  const tokens = api.useQuery("get", "/v1/tokens", {
    params: { query: { after: paging.cursor, limit: paging.limit } },
  });
  return (
    <Page
      title="Tokens"
      about="For programs, such as your CI, that call the API or run watz."
      actions={
        <Opens needs="admin" variant="filled" icon={Plus} dialog={<CreateDialog />}>
          Create a token
        </Opens>
      }
    >
      <Panel flush>
        <List
          label="Tokens"
          query={tokens}
          paging={paging}
          rowKey={({ id }) => id}
          empty={<Empty title="No tokens" icon={KeyRound} />}
          columns={[
            { title: "Name", cell: ({ name }) => <Text fw={500}>{name}</Text> },
            { title: "Role", cell: (token) => <RightsTags {...token} /> },
            {
              title: "Status",
              cell: (token) => (
                <Tag tone={endOf(token) ? "plain" : "good"}>{endOf(token) ?? "Active"}</Tag>
              ),
            },
            { title: "Created", wide: true, cell: ({ created_at }) => <Time at={created_at} /> },
            {
              title: "Ends",
              wide: true,
              cell: (token) => <Time at={token.revoked_at ?? token.expires_at} />,
            },
            {
              ...BUTTONS,
              cell: (token) =>
                !endOf(token) && (
                  <Opens needs="admin" size="xs" danger dialog={<RevokeDialog token={token} />}>
                    Revoke
                  </Opens>
                ),
            },
          ]}
        />
      </Panel>
    </Page>
  );
}

function CreateDialog() {
  const show = useDialog();
  const [name, setName] = useInputState("");
  const [rights, setRights] = useState<Rights>({ role: "viewer", apps: [] });
  const [days, setDays] = useInputState<string | number>(90);
  return (
    <FormDialog
      title="Create a token"
      submit="Create"
      run={() => answer(http.POST("/v1/tokens", { body: { name, days: Number(days), ...rights } }))}
      done={({ token }) => show(<ShownOnce title={`The token ${name}`} value={token} />)}
    >
      <TextInput
        label="Name"
        placeholder="ci"
        required
        data-autofocus
        value={name}
        onChange={setName}
      />
      <RightsInput value={rights} onChange={setRights} />
      <NumberInput
        label="Days that it lasts"
        required
        min={1}
        max={366}
        allowDecimal={false}
        hideControls
        value={days}
        onChange={setDays}
      />
    </FormDialog>
  );
}

function RevokeDialog({ token }: { token: Token }) {
  return (
    <FormDialog
      title={`Revoke ${token.name}`}
      submit="Revoke"
      danger
      run={() => http.DELETE("/v1/tokens/{token}", { params: { path: { token: token.id } } })}
      done={`Revoked ${token.name}.`}
    >
      <Text>
        It stops working at once, as do the sessions that its links began. No board is touched.
      </Text>
    </FormDialog>
  );
}

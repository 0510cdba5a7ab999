import { Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Plus, Users } from "lucide-react";
import { useState } from "react";

import { answer, api, http } from "@/api/client";
import { useMe, type Role } from "@/api/me";
import type { Account } from "@/generated/api";
import { FormDialog, Opens } from "@/parts/dialogs";
import { BUTTONS, List, usePaging } from "@/parts/List";
import { Page, Panel } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Time } from "@/parts/values";

import { RightsInput, RightsTags, type Rights } from "./rights";

export function UsersPage() {
  const me = useMe();
  const paging = usePaging<string>(50);
  const accounts = api.useQuery("get", "/v1/accounts", {
    params: { query: { after: paging.cursor, limit: paging.limit } },
  });
  return (
    <Page
      title="Users"
      about="People who sign in, with a password or through your identity provider."
      actions={
        <Opens needs="admin" variant="filled" icon={Plus} dialog={<AccountDialog />}>
          Add a user
        </Opens>
      }
    >
      <Panel flush>
        <List
          label="Users"
          query={accounts}
          paging={paging}
          rowKey={({ name }) => name}
          empty={
            <Empty title="No users yet" icon={Users}>
              Give each person an account, so that the audit log names them.
            </Empty>
          }
          columns={[
            { title: "Name", cell: ({ name }) => <Text fw={500}>{name}</Text> },
            { title: "Role", cell: (account) => <RightsTags {...account} /> },
            {
              title: "Signs in with",
              wide: true,
              cell: ({ has_password, oidc }) =>
                [has_password && "A password", oidc].filter(Boolean).join(", or "),
            },
            { title: "Added", wide: true, cell: ({ created_at }) => <Time at={created_at} /> },
            {
              ...BUTTONS,
              cell: (account) => (
                <>
                  <Opens needs="admin" size="xs" dialog={<AccountDialog account={account} />}>
                    Edit
                  </Opens>
                  {me.name !== `account:${account.name}` && (
                    <Opens
                      needs="admin"
                      size="xs"
                      danger
                      dialog={<RemoveDialog name={account.name} />}
                    >
                      Remove
                    </Opens>
                  )}
                </>
              ),
            },
          ]}
        />
      </Panel>
    </Page>
  );
}

function AccountDialog({ account }: { account?: Account }) {
  const [name, setName] = useInputState(account?.name ?? "");
  const [rights, setRights] = useState<Rights>({
    role: (account?.role ?? "viewer") as Role,
    apps: account?.apps ?? [],
  });
  const [password, setPassword] = useInputState("");
  const [oidc, setOidc] = useInputState(account?.oidc ?? "");
  async function save() {
    if (!account && (await exists(name)))
      throw new Error(`There is a user called ${name} already.`);
    // What is left out stays, and so do the account's sessions.
    const changed = {
      ...(password && { password }),
      ...(oidc !== (account?.oidc ?? "") && { oidc: oidc || null }),
    };
    await http.PUT("/v1/accounts/{name}", {
      params: { path: { name } },
      body: { ...rights, ...changed },
    });
  }
  return (
    <FormDialog
      title={account ? `Edit ${name}` : "Add a user"}
      submit="Save"
      run={save}
      done={`Saved ${name}.`}
    >
      {!account && (
        <TextInput
          label="Name"
          description="Lower case, digits and . _ @ + -"
          required
          pattern="[a-z0-9][a-z0-9._@+\-]*"
          data-autofocus
          value={name}
          onChange={setName}
        />
      )}
      <RightsInput value={rights} onChange={setRights} />
      <TextInput
        label="Password"
        description={`12 characters or more.${account ? " Empty keeps the old one." : ""}`}
        type="password"
        autoComplete="new-password"
        minLength={12}
        value={password}
        onChange={setPassword}
      />
      <TextInput
        label="Identity at your provider"
        description="A verified address, or sub: and the subject"
        value={oidc}
        onChange={setOidc}
      />
    </FormDialog>
  );
}

/** The call that makes an account would also overwrite one. */
async function exists(name: string) {
  for (let after: string | undefined; ;) {
    const page = await answer(
      http.GET("/v1/accounts", { params: { query: { after, limit: 1000 } } }),
    );
    if (page.some((account) => account.name === name)) return true;
    if (!(after = page.at(-1)?.name)) return false;
  }
}

function RemoveDialog({ name }: { name: string }) {
  return (
    <FormDialog
      title={`Remove ${name}`}
      submit="Remove"
      danger
      run={() => http.DELETE("/v1/accounts/{name}", { params: { path: { name } } })}
      done={`Removed ${name}.`}
    >
      <Text>
        Their sessions end at once. No board is touched, and the audit log keeps what they did.
      </Text>
    </FormDialog>
  );
}

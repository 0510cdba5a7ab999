import { Checkbox, NativeSelect, NumberInput, TagsInput, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState, type ReactNode } from "react";

import { http, upload } from "@/api/client";
import type { Secret } from "@/generated/api";
import { useGroupNames } from "@/parts/boards";
import { FormDialog, Touches } from "@/parts/dialogs";
import { FileDrop } from "@/parts/FileDrop";

import { ofSecret, useReceiptCounts } from "./Receipts";
import { APP_NAME } from "./releases";

const ALL = "all";

function GroupsInput({
  groups,
  onChange,
}: {
  groups: string[];
  onChange: (groups: string[]) => void;
}) {
  const names = useGroupNames();
  const isAll = groups.includes(ALL);
  return (
    <>
      <Checkbox
        label="Grant it on all boards"
        checked={isAll}
        onChange={() => onChange(isAll ? [] : [ALL])}
      />
      {!isAll && (
        <TagsInput
          label="Only in these groups"
          data={names}
          limit={8}
          splitChars={[]}
          value={groups}
          onChange={onChange}
        />
      )}
    </>
  );
}

function Holders({ secret, children }: { secret: Secret; children: ReactNode }) {
  const { query, boards } = useReceiptCounts(secret);
  return (
    <Touches boards={boards} error={query.error}>
      {children}
    </Touches>
  );
}

export function SetDialog({
  app,
  secret,
  taken = [],
}: {
  app: string;
  secret?: Secret;
  taken?: string[];
}) {
  const [name, setName] = useInputState(
    secret?.name ?? (taken.includes("default") ? "" : "default"),
  );
  const [file, setFile] = useState<File>();
  const [groups, setGroups] = useState([ALL]);
  const params = { path: { app, name }, query: secret ? {} : { group: groups } };
  return (
    <FormDialog
      title={secret ? `Rotate the secret “${name}”` : "Add a secret"}
      submit="Upload"
      // With no group at all, the verifier would grant it everywhere.
      ready={Boolean(file && groups.length && !taken.includes(name))}
      run={() =>
        http.PUT("/v1/secrets/{app}/{name}", {
          params,
          ...upload(file as File, "application/octet-stream"),
        })
      }
      done={`The secret ${name} is set.`}
    >
      {!secret && (
        <TextInput
          label="Name"
          {...APP_NAME}
          value={name}
          onChange={setName}
          error={taken.includes(name) && "That secret exists. Rotate it instead."}
        />
      )}
      <FileDrop
        label="Secret"
        hint="Any file of up to 256 MiB. It is stored encrypted, and never shown again."
        file={file}
        onFile={setFile}
      />
      {secret ? (
        <Holders secret={secret}>Each gets the new version when its app next asks.</Holders>
      ) : (
        <GroupsInput groups={groups} onChange={setGroups} />
      )}
    </FormDialog>
  );
}

export function GrantDialog({ secret }: { secret: Secret }) {
  const [groups, setGroups] = useState(secret.groups ?? [ALL]);
  const [unvetted, setUnvetted] = useInputState(secret.unvetted);
  return (
    <FormDialog
      title={`Grant the secret “${secret.name}”`}
      submit="Save the grant"
      run={() =>
        http.PUT("/v1/secrets/{app}/{name}/grant", {
          ...ofSecret(secret),
          body: { groups, unvetted },
        })
      }
      done="The grant is saved."
    >
      <GroupsInput groups={groups} onChange={setGroups} />
      <Checkbox
        label="Also to releases that no operator has approved"
        description="A developer of this app can then read it."
        checked={unvetted}
        onChange={setUnvetted}
      />
      <Holders secret={secret}>
        That many were sent it. Those outside the new grant are refused when they next ask.
      </Holders>
    </FormDialog>
  );
}

export function VersionDialog({ secret }: { secret: Secret }) {
  const [version, setVersion] = useInputState(String(secret.version));
  const path = { ...ofSecret(secret).params.path, version: Number(version) };
  return (
    <FormDialog
      title={`Use another version of “${secret.name}”`}
      submit={`Use version ${version}`}
      run={() => http.POST("/v1/secrets/{app}/{name}/versions/{version}/use", { params: { path } })}
      done={`Boards now get version ${version}.`}
    >
      <NativeSelect
        label="Version"
        data={secret.versions.map(String)}
        value={version}
        onChange={setVersion}
      />
      <Holders secret={secret}>Each gets this version when its app next asks.</Holders>
    </FormDialog>
  );
}

export function LeaseDialog({ secret, lease }: { secret: Secret; lease?: number }) {
  const [hours, setHours] = useInputState<string | number>(lease ? lease / 3600 : "");
  const route = "/v1/apps/{app}/leases/{name}";
  return (
    <FormDialog
      title={`Lease of the secret “${secret.name}”`}
      submit={hours === "" && lease ? "Remove the lease" : "Set the lease"}
      ready={hours !== "" || Boolean(lease)}
      run={async () => {
        await (hours === ""
          ? http.DELETE(route, ofSecret(secret))
          : http.PUT(route, {
              ...ofSecret(secret),
              body: { seconds: Math.round(3600 * Number(hours)) },
            }));
      }}
      done="The lease is saved."
    >
      <NumberInput
        label="Hours"
        description="Empty for no lease"
        allowNegative={false}
        hideControls
        data-autofocus
        value={hours}
        onChange={setHours}
      />
      <Holders secret={secret}>
        Under a lease, the app stops on a board that has not attested for so long, even if the board
        is offline.
      </Holders>
    </FormDialog>
  );
}

export function DeleteDialog({ secret }: { secret: Secret }) {
  const { boards } = useReceiptCounts(secret);
  return (
    <FormDialog
      title={`Delete the secret “${secret.name}”`}
      submit="Delete every version"
      danger
      ready={boards !== undefined}
      run={() => http.DELETE("/v1/secrets/{app}/{name}", ofSecret(secret))}
      done={`The secret ${secret.name} is deleted.`}
    >
      <Holders secret={secret}>
        They are refused when they next ask. The verifier destroys every version, for good.
      </Holders>
    </FormDialog>
  );
}

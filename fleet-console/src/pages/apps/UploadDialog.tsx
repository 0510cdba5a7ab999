import { Autocomplete } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useLocation } from "wouter";

import { answer, api, http, upload } from "@/api/client";
import { useCan } from "@/api/me";
import { announce, FormDialog } from "@/parts/dialogs";
import { FileDrop } from "@/parts/FileDrop";
import { Facts } from "@/parts/Page";
import { Notice } from "@/parts/Tag";
import { Hash } from "@/parts/values";

import { Capabilities } from "./Capabilities";
import { APP_NAME, useReleases } from "./releases";

/** An operator approves the release. A developer goes on to roll it out, which lists it. */
export function UploadDialog({ app: given }: { app?: string }) {
  const [app, setApp] = useInputState(given ?? "");
  const isOperator = useCan()("operator");
  const [, navigate] = useLocation();
  const apps = api.useQuery("get", "/v1/apps", { params: { query: { limit: 1000 } } }).data;
  const names = apps?.map(({ name }) => name) ?? [];
  const isKnown = Boolean(given) || names.includes(app);
  const earlier = useReleases(app, { enabled: isKnown }).data;
  const compiling = useMutation({
    mutationFn: (file: File) => answer(http.POST("/v1/releases", upload(file, "application/wasm"))),
  });
  const release = compiling.data;
  const isCompared = Boolean(release && app && apps && (earlier || !isKnown));
  const path = { app, release: release?.id ?? "" };
  return (
    <FormDialog
      title={given ? `Upload a release of ${given}` : "Upload a release"}
      submit={isOperator ? "Approve the release" : "Continue to the rollout"}
      ready={isCompared}
      run={async () =>
        isOperator &&
        (await http.POST("/v1/apps/{app}/releases/{release}/approve", { params: { path } }))
      }
      done={() => {
        if (isOperator) announce(`The release is approved for ${app}.`);
        navigate(isOperator ? `/apps/${app}` : `/rollouts/new?${new URLSearchParams(path)}`);
      }}
    >
      {!given && (
        <Autocomplete
          label="App"
          {...APP_NAME}
          data={names}
          limit={6}
          value={app}
          onChange={setApp}
        />
      )}
      <FileDrop
        label="Module"
        hint="A .wasm file of up to 64 MiB. The verifier compiles and signs it."
        file={compiling.variables}
        busy={compiling.isPending}
        onFile={compiling.mutate}
      />
      {compiling.error && <Notice tone="bad">{compiling.error.message}</Notice>}
      {release && <Facts facts={{ "SHA-256": <Hash value={release.wasm_hash} whole /> }} />}
      {release && isCompared && <Capabilities manifest={release.manifest} before={earlier?.[0]} />}
    </FormDialog>
  );
}

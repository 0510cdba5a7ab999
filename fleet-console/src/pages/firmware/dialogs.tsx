import { Group, NumberInput, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";

import { http } from "@/api/client";
import type { Build } from "@/generated/api";
import { useExactCensus } from "@/parts/census";
import { FormDialog, Touches } from "@/parts/dialogs";

export function isSameBuild(a: Build, b: Build) {
  return (["board", "version", "optee_hash", "ta_hash"] as const).every((key) => a[key] === b[key]);
}

const DIGEST = {
  required: true,
  pattern: "[0-9a-fA-F]{64}",
  description: "SHA-256, in 64 hex digits",
  classNames: { input: "mono" },
};
const VERSION = { required: true, allowDecimal: false, allowNegative: false, hideControls: true };

export function AcceptDialog({ build }: { build?: Build }) {
  const [board, setBoard] = useInputState(build?.board ?? "");
  const [version, setVersion] = useInputState<string | number>(build?.version ?? "");
  const [optee_hash, setOptee] = useInputState(build?.optee_hash ?? "");
  const [ta_hash, setTa] = useInputState(build?.ta_hash ?? "");
  return (
    <FormDialog
      title="Accept firmware"
      submit="Accept"
      run={() =>
        http.POST("/v1/firmware", {
          body: { board, version: Number(version), optee_hash, ta_hash },
        })
      }
      done="The firmware is accepted. Refused boards are asked to attest again."
    >
      <Text>
        Endorsed boards that run this build can receive secrets. Take the measurements from your own
        build, or compare them with it.
      </Text>
      <Group grow>
        <TextInput
          label="Kind of board"
          placeholder="imx8mq-evk"
          required
          data-autofocus
          value={board}
          onChange={setBoard}
        />
        <NumberInput label="Version" {...VERSION} value={version} onChange={setVersion} />
      </Group>
      <TextInput label="OP-TEE measurement" {...DIGEST} value={optee_hash} onChange={setOptee} />
      <TextInput label="TA measurement" {...DIGEST} value={ta_hash} onChange={setTa} />
    </FormDialog>
  );
}

export function RetireDialog({ build }: { build: Build }) {
  const census = useExactCensus();
  const boards = census.platforms((platform) => isSameBuild(platform, build));
  const { board, version, optee_hash, ta_hash } = build;
  return (
    <FormDialog
      title={`Retire version ${version} for ${board}`}
      submit="Retire"
      danger
      ready={boards !== undefined}
      run={() =>
        http.POST("/v1/firmware/retire", { body: { board, version, optee_hash, ta_hash } })
      }
      done="The firmware is retired."
    >
      <Touches boards={boards} error={census.error}>
        Boards that run it are refused from their next attestation on.
      </Touches>
    </FormDialog>
  );
}

export function MinimumDialog({ board, current }: { board: string; current: number }) {
  const [version, setVersion] = useInputState<string | number>(current);
  const census = useExactCensus();
  const boards = census.platforms(
    (platform) => platform.board === board && platform.version < Number(version),
  );
  return (
    <FormDialog
      title={`Minimum version for ${board}`}
      submit="Set the minimum"
      danger={Boolean(boards)}
      ready={boards !== undefined}
      run={() => http.POST("/v1/firmware/minimums", { body: { board, version: Number(version) } })}
      done="The minimum is set."
    >
      <NumberInput
        label="Version"
        {...VERSION}
        data-autofocus
        value={version}
        onChange={setVersion}
      />
      <Touches boards={boards} error={census.error}>
        Boards below it are refused, even if their build is accepted.
      </Touches>
    </FormDialog>
  );
}

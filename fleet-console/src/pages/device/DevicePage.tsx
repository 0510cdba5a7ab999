import { Stack, Textarea, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Archive, BadgeCheck, Ban, Pencil, RefreshCw } from "lucide-react";

import { api, http } from "@/api/client";
import type { Device } from "@/generated/api";
import { Logs } from "@/pages/apps/Logs";
import { History } from "@/pages/attestations/History";
import { Refusal } from "@/pages/attestations/Refusal";
import {
  at,
  AttestDialog,
  DecommissionDialog,
  GroupInput,
  RevokeDialog,
} from "@/pages/devices/actions";
import { EndorseDialog } from "@/pages/endorsement/EndorseDialog";
import { ENDORSED, Labels, StatusTag, Weaknesses } from "@/parts/boards";
import { FormDialog, Opens } from "@/parts/dialogs";
import { boardName } from "@/parts/format";
import { formatPairs, parsePairs } from "@/parts/pairs";
import { Facts, Page, Panel, To } from "@/parts/Page";
import { Loaded } from "@/parts/states";
import { Fingerprint, Hash, Time } from "@/parts/values";

import { DeviceApps } from "./DeviceApps";
import { TrustChain } from "./TrustChain";
import { standingVerdicts } from "./verdicts";

const PARENT: [string, string] = ["Devices", "/devices"];

export function DevicePage({ id }: { id: string }) {
  const device = api.useQuery("get", "/v1/devices/{device}", at(id));
  if (device.data && device.error?.status !== 404) return <Board board={device.data} />;
  return (
    <Page title="Board" parent={PARENT}>
      <Panel flush>
        <Loaded query={device}>{() => null}</Loaded>
      </Panel>
    </Page>
  );
}

function Board({ board }: { board: Device }) {
  const latest = api.useQuery("get", "/v1/attestations", {
    params: { query: { device: board.id, limit: 50 } },
  });
  const verdicts = standingVerdicts(board, latest.data ?? []);
  const desired = api.useQuery("get", "/v1/devices/{device}/apps", at(board.id));
  const apps = [
    ...new Set([...(desired.data ?? []).map(({ app }) => app), ...Object.keys(board.apps)]),
  ].sort();
  const isEndorsed = ENDORSED.includes(board.status);
  const boards = [board.id];
  const actions = isEndorsed ? (
    <>
      <Opens needs="operator" icon={Pencil} dialog={<EditDialog board={board} />}>
        Edit
      </Opens>
      <Opens needs="operator" icon={RefreshCw} dialog={<AttestDialog boards={boards} />}>
        Attest now
      </Opens>
      <Opens needs="operator" icon={Archive} danger dialog={<DecommissionDialog boards={boards} />}>
        Decommission
      </Opens>
    </>
  ) : (
    <Opens
      needs="operator"
      variant="filled"
      icon={BadgeCheck}
      dialog={<EndorseDialog boards={[board]} />}
    >
      Endorse
    </Opens>
  );
  return (
    <Page
      title={boardName(board)}
      parent={PARENT}
      tags={
        <>
          <StatusTag status={board.status} />
          <Weaknesses platform={board.platform} />
        </>
      }
      actions={
        board.status !== "revoked" && (
          <>
            {actions}
            <Opens needs="operator" icon={Ban} danger dialog={<RevokeDialog boards={boards} />}>
              Revoke
            </Opens>
          </>
        )
      }
    >
      {verdicts.refusals.map((entry) => (
        <Refusal key={entry.app} entry={entry} />
      ))}
      <div className="columns">
        <TrustChain board={board} apps={verdicts.apps} />
        <Panel title="Details">
          <Facts
            facts={{
              Fingerprint: <Fingerprint id={board.id} />,
              "Public key": <Hash value={board.public_key} />,
              Group: board.group && (
                <To href={`/devices?${new URLSearchParams({ group: board.group })}`}>
                  {board.group}
                </To>
              ),
              Labels: Object.keys(board.labels).length ? (
                <Labels labels={board.labels} wrap />
              ) : null,
              "Last seen": <Time at={board.last_seen} />,
              "Kind of board": board.platform?.board ?? null,
              "Firmware version": board.platform?.version ?? null,
              "OP-TEE": board.platform && <Hash value={board.platform.optee_hash} />,
              "WATZ TA": board.platform && <Hash value={board.platform.ta_hash} />,
              "Desired state": !isEndorsed
                ? undefined
                : board.reported_sequence === board.desired_sequence
                  ? "Received"
                  : "Not received yet",
            }}
          />
        </Panel>
      </div>
      <Stack>
        <DeviceApps board={board} apps={apps} desired={desired} />
        {apps.length > 0 && <Logs apps={apps} device={board.id} />}
        <History title="Attestation history" device={board.id} />
      </Stack>
    </Page>
  );
}

function EditDialog({ board }: { board: Device }) {
  const [name, setName] = useInputState(board.name ?? "");
  const [group, setGroup] = useInputState(board.group ?? "");
  const [labels, setLabels] = useInputState(formatPairs(board.labels));
  async function save() {
    const removed = Object.fromEntries(Object.keys(board.labels).map((key) => [key, null]));
    const body = {
      name: name.trim() || null,
      group: group.trim() || null,
      labels: { ...removed, ...parsePairs(labels) },
    };
    await http.PATCH("/v1/devices/{device}", { ...at(board.id), body });
  }
  return (
    <FormDialog title="Edit the board" submit="Save" run={save} done="Saved.">
      <TextInput label="Name" data-autofocus value={name} onChange={setName} />
      <GroupInput
        description="It decides which rollouts reach the board, and which secrets it gets."
        value={group}
        onChange={setGroup}
      />
      <Textarea
        label="Labels"
        description="One key=value a line"
        rows={4}
        value={labels}
        onChange={setLabels}
      />
    </FormDialog>
  );
}

import { Button, Divider, SimpleGrid, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";

import { meaningOf, type CodeName } from "@/api/codes";
import type { Attestation, Build } from "@/generated/api";
import { AcceptDialog } from "@/pages/firmware/dialogs";
import { Opens } from "@/parts/dialogs";
import { words } from "@/parts/format";
import { Facts } from "@/parts/Page";
import { Notice } from "@/parts/Tag";
import { Hash } from "@/parts/values";

const REMEDIES: Partial<Record<CodeName, string>> = {
  device_not_endorsed: "Compare its fingerprint with your records, and endorse it if it is yours.",
  device_revoked: "A revoked key is never trusted again. Replace the board.",
  device_key_mismatch:
    "Two keys claim one id. Check the factory's list, and treat the board as hostile.",
  emulated_device: "Use a real board, or a verifier that was started for development.",
  memory_unprotected: "Install firmware that keeps secure memory from Linux.",
  secure_boot_off: "Turn secure boot on, and install the signed firmware.",
  firmware_not_accepted:
    "If you built this firmware, accept its measurements. If not, install an accepted build, or revoke the board.",
  firmware_too_old: "Update the board's firmware, or lower the minimum version.",
  release_not_approved: "Have an operator approve the release, or roll out one that is approved.",
  version_withdrawn: "Roll out a release at or above the app's minimum version.",
  secret_not_granted:
    "The release's manifest must name the secret, and the secret must be set, and granted to the board's group and to this release.",
  unknown_session:
    "The board took too long, and tries again by itself. If this repeats, check its network.",
  replayed: "A message came twice. If this repeats, someone may be replaying the board's traffic.",
  anchor_mismatch:
    "The evidence was replayed or relayed. It says nothing of the board, and nothing went out.",
  wrong_evidence_kind: "Evidence for one purpose was offered for another. Nothing went out.",
};
const NAMES: Record<string, string> = {
  optee_hash: "OP-TEE",
  ta_hash: "WATZ TA",
  wasm_hash: "Module",
  aot_hash: "Compiled code",
};
const OTHERWISE =
  "Nothing went out. If this repeats, check the board's firmware, and what lies between it and the verifier.";

/** A refusal in plain words, with expected beside observed, and what would mend it. */
export function Refusal({ entry }: { entry: Attestation }) {
  const verdict = entry.verdict as CodeName;
  return (
    <Notice
      tone="bad"
      title={`Refused${entry.app ? ` for ${entry.app}` : ""}: ${meaningOf(verdict)}`}
    >
      <Stack gap="sm" mt="sm" align="flex-start">
        {entry.claim && (
          <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm" w="100%">
            {(["expected", "observed"] as const).map((side) => (
              <div key={side} className="panel comparison" role="group" aria-label={words(side)}>
                <Text size="xs" c="dimmed" fw={600} mb={4}>
                  {words(side)} {entry.claim?.replaceAll("_", " ")}
                </Text>
                {show(entry[side])}
              </div>
            ))}
          </SimpleGrid>
        )}
        <Text>{REMEDIES[verdict] ?? OTHERWISE}</Text>
        <Remedy entry={entry} />
      </Stack>
    </Notice>
  );
}

function Remedy({ entry }: { entry: Attestation }) {
  const go = (href: string, text: string) => (
    <Button component={Link} href={href} variant="default" size="xs">
      {text}
    </Button>
  );
  switch (entry.verdict as CodeName) {
    case "firmware_not_accepted":
      return (
        <Opens needs="operator" size="xs" dialog={<AcceptDialog build={entry.observed as Build} />}>
          Accept this firmware
        </Opens>
      );
    case "firmware_too_old":
      return go("/firmware", "See the minimum versions");
    case "device_not_endorsed":
      return go(`/endorsement?search=${entry.device}`, "Go to endorsement");
    case "release_not_approved":
    case "version_withdrawn":
      return go(`/apps/${entry.app}`, "See the app's releases");
    case "secret_not_granted":
      return go(`/apps/${entry.app}?tab=secrets`, "See the app's secrets");
    default:
      return null;
  }
}

/** A claim's value, of whatever shape. */
export function show(value: unknown): ReactNode {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (value === null || (Array.isArray(value) && !value.length)) return "None";
  if (Array.isArray(value))
    return value.map((item, index) => (
      <div key={index}>
        {index > 0 && <Divider label="or" my={4} />}
        {show(item)}
      </div>
    ));
  if (typeof value === "object") {
    const claims = Object.entries(value).map(([name, inner]) => [
      NAMES[name] ?? words(name),
      show(inner),
    ]);
    return <Facts facts={Object.fromEntries(claims)} />;
  }
  const text = String(value);
  return /^[0-9a-f]{64,}$/.test(text) ? (
    <Hash value={text} />
  ) : (
    <bdi className="anywhere">{text}</bdi>
  );
}

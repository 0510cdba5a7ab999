import { Text, VisuallyHidden } from "@mantine/core";
import { Check, Minus, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";

import { api } from "@/api/client";
import { meaningOf } from "@/api/codes";
import type { Attestation, Device, KnownBuild, Platform } from "@/generated/api";
import { isSameBuild } from "@/pages/firmware/dialogs";
import { ENDORSED } from "@/parts/boards";
import { Panel } from "@/parts/Page";
import { RoundIcon } from "@/parts/Tag";
import { Time } from "@/parts/values";

const STATES = {
  good: { icon: Check, word: "holds" },
  warn: { icon: TriangleAlert, word: "is weak" },
  bad: { icon: X, word: "is broken" },
  plain: { icon: Minus, word: "is unknown" },
};
type Link = [state: keyof typeof STATES, about: ReactNode];
const UNKNOWN: Link = ["plain", "The board has sent no evidence yet."];

export function TrustChain({ board, apps }: { board: Device; apps: Attestation[] }) {
  const builds = api.useQuery("get", "/v1/firmware").data;
  const { platform } = board;
  const links: [string, Link][] = [
    ["Device key", keyLink(board)],
    ["Hardware", platform ? hardwareLink(platform) : UNKNOWN],
    [
      "Secure boot",
      !platform
        ? UNKNOWN
        : platform.secure_boot
          ? ["good", "The firmware was checked before it ran."]
          : ["bad", "It is off, so anything may have booted."],
    ],
    ["Firmware", platform ? firmwareLink(platform, builds) : UNKNOWN],
    ["Fresh evidence", freshnessLink(board)],
    ...apps.map((entry): [string, Link] => [`App ${entry.app}`, appLink(entry)]),
  ];
  return (
    <Panel title="Chain of trust">
      <ol className="chain">
        {links.map(([title, [state, about]]) => (
          <li key={title} data-tone={state}>
            <RoundIcon tone={state} icon={STATES[state].icon} />
            <div>
              <Text fw={600}>
                {title}
                <VisuallyHidden> {STATES[state].word}</VisuallyHidden>
              </Text>
              <Text c="dimmed">{about}</Text>
            </div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}

function keyLink({ status }: Device): Link {
  if (ENDORSED.includes(status)) return ["good", "An operator has endorsed it."];
  return ["bad", status === "pending" ? "It is not endorsed yet." : `It is ${status}.`];
}

function hardwareLink({ emulated, memory_protected }: Platform): Link {
  if (emulated) return ["warn", "The board is emulated, so its host can read everything."];
  return memory_protected
    ? ["good", "Linux cannot read the secure world's memory."]
    : ["bad", "Linux can read the secure world's memory."];
}

function firmwareLink(platform: Platform, builds: KnownBuild[] | undefined): Link {
  const name = `Version ${platform.version} for ${platform.board}`;
  if (!builds) return ["plain", name];
  const status = builds.find((build) => isSameBuild(build, platform))?.status;
  if (status === "accepted") return ["good", `${name} matches an accepted build.`];
  if (status === "too_old") return ["bad", `${name} is below the minimum version.`];
  return ["bad", `${name} ${status ? "is retired" : "matches no accepted build"}.`];
}

function freshnessLink({ attested_at, status }: Device): Link {
  if (!attested_at) return ["plain", "None has been accepted yet."];
  const state = status === "online" ? "good" : status === "stale" ? "warn" : "plain";
  return [
    state,
    <>
      Last accepted <Time at={attested_at} />.{status === "stale" && " The next is overdue."}
    </>,
  ];
}

function appLink({ code, verdict, secret, secret_version, time }: Attestation): Link {
  if (code) return ["bad", meaningOf(verdict)];
  const got = secret_version
    ? `, and was sent the secret “${secret}” (version ${secret_version})`
    : "";
  return [
    "good",
    <>
      It proved to be an approved release <Time at={time} />
      {got}.
    </>,
  ];
}

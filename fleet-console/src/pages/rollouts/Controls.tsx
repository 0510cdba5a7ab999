import { Checkbox, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Check, Pause, Play, Undo2, X } from "lucide-react";

import { api, http } from "@/api/client";
import type { Counts, RolloutDetail } from "@/generated/api";
import { FormDialog, Opens, Touches } from "@/parts/dialogs";

import { AMOUNT } from "./form";

function of(rollout: number) {
  return { params: { path: { rollout } } };
}

const yetToGetIt = (counts: Counts) =>
  counts.queued + counts.waiting + counts.fetching + counts.unreachable;

const HOLDS = {
  pause: {
    verb: "Pause",
    past: "paused",
    boards: yetToGetIt,
    effect: "They have not started it, and keep what they run until you resume.",
  },
  cancel: {
    verb: "Cancel",
    past: "cancelled",
    boards: yetToGetIt,
    effect: "They have not started it, and will not get it. Boards that have started it keep it.",
  },
  rollback: {
    verb: "Roll back",
    past: "rolled back",
    boards: (counts: Counts) =>
      counts.waiting + counts.fetching + counts.trial + counts.updated + counts.failed,
    effect:
      "All at once, each returns to what it would run without this rollout. Where that is nothing, the app is removed.",
  },
};

export function Controls({ rollout }: { rollout: RolloutDetail }) {
  const { id, state } = rollout;
  const isOpen = ["running", "paused", "halted"].includes(state);
  return (
    <>
      {state === "running" && rollout.waiting_for === "approval" && (
        <Opens
          needs="operator"
          variant="filled"
          icon={Check}
          dialog={<ApproveDialog rollout={rollout} />}
        >
          Approve the next wave
        </Opens>
      )}
      {state === "running" && (
        <Opens needs="developer" icon={Pause} dialog={<HoldDialog id={id} hold="pause" />}>
          Pause
        </Opens>
      )}
      {["paused", "halted", "cancelled", "rolled_back"].includes(state) && (
        <Opens needs="developer" icon={Play} dialog={<ResumeDialog rollout={rollout} />}>
          Resume
        </Opens>
      )}
      {isOpen && (
        <Opens needs="developer" icon={X} danger dialog={<HoldDialog id={id} hold="cancel" />}>
          Cancel
        </Opens>
      )}
      {state !== "rolled_back" && (
        <Opens
          needs="developer"
          icon={Undo2}
          danger
          dialog={<HoldDialog id={id} hold="rollback" />}
        >
          Roll back
        </Opens>
      )}
    </>
  );
}

function HoldDialog({ id, hold }: { id: number; hold: keyof typeof HOLDS }) {
  const { verb, past, boards, effect } = HOLDS[hold];
  const counts = api.useQuery("get", "/v1/rollouts/{rollout}", of(id)).data?.counts;
  return (
    <FormDialog
      title={`${verb} rollout ${id}`}
      submit={`${verb} the rollout`}
      danger={hold !== "pause"}
      run={() => http.POST(`/v1/rollouts/{rollout}/${hold}`, of(id))}
      done={`Rollout ${id} is ${past}.`}
    >
      <Touches boards={counts && boards(counts)}>{effect}</Touches>
    </FormDialog>
  );
}

function ApproveDialog({ rollout: { id, wave, waves } }: { rollout: RolloutDetail }) {
  return (
    <FormDialog
      title={`Approve wave ${wave + 1}`}
      submit="Approve"
      run={() => http.POST("/v1/rollouts/{rollout}/approve", of(id))}
      done={`Wave ${wave + 1} has begun.`}
    >
      <Touches boards={waves[wave]?.size}>They are offered the change now.</Touches>
    </FormDialog>
  );
}

function ResumeDialog({
  rollout: { id, state, counts, plan, boards },
}: {
  rollout: RolloutDetail;
}) {
  const [retry, setRetry] = useInputState(true);
  const [limit, setLimit] = useInputState(plan.max_failures);
  const isAfresh = state === "rolled_back";
  return (
    <FormDialog
      title={`Resume rollout ${id}`}
      submit="Resume"
      run={() =>
        http.POST("/v1/rollouts/{rollout}/resume", {
          ...of(id),
          body: { retry, max_failures: limit },
        })
      }
      done={`Rollout ${id} is resumed.`}
    >
      <Touches boards={isAfresh ? boards : yetToGetIt(counts) + (retry ? counts.failed : 0)}>
        {isAfresh ? "It starts again from its first wave." : "It goes on where it was."}
      </Touches>
      {counts.failed > 0 && !isAfresh && (
        <Checkbox label="Boards on which it failed try again" checked={retry} onChange={setRetry} />
      )}
      <TextInput label="Most failures" {...AMOUNT} value={limit} onChange={setLimit} />
    </FormDialog>
  );
}

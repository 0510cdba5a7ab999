import { Button, Group, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Rocket } from "lucide-react";
import { useLocation } from "wouter";

import { answer, http } from "@/api/client";
import { number, percent, plural } from "@/parts/format";
import { Meter } from "@/parts/Meter";
import { Panel } from "@/parts/Page";
import { Empty, Loading } from "@/parts/states";
import { Notice } from "@/parts/Tag";

import { requestOf, type Form } from "./form";
import { SkippedBoards } from "./SkippedBoards";

/** A rollout can be started only as it was previewed. */
export function Preview({ form }: { form: Form }) {
  const [, navigate] = useLocation();
  const typed = JSON.stringify(form);
  const [settled] = useDebouncedValue(typed, 400);
  const isComplete = Boolean(form.app && form.to && (form.release || form.change !== "release"));
  const preview = useQuery({
    queryKey: ["preview", typed],
    queryFn: () => answer(http.POST("/v1/rollout-preview", { body: requestOf(form) })),
    enabled: isComplete && typed === settled,
    refetchInterval: false, // it holds the fleet's lock
    gcTime: 0,
  });
  const start = useMutation({
    mutationFn: () => answer(http.POST("/v1/rollouts", { body: requestOf(form) })),
    onSuccess: ({ id }) => navigate(`/rollouts/${id}`),
  });
  const { data } = preview;
  const error = preview.error ?? start.error;
  const isDestructive = form.change === "stop" || form.change === "remove";
  return (
    <Panel title="Reach">
      <Stack>
        {!isComplete && (
          <Empty title="Choose an app and its boards" icon={Rocket}>
            You then see how many boards each wave reaches.
          </Empty>
        )}
        {isComplete && !data && !error && <Loading />}
        {data?.waves.map(({ number: wave, size }) => (
          <Stack key={wave} gap={6} role="group" aria-label={`Wave ${wave}`}>
            <Group justify="space-between">
              <Text fw={600}>Wave {wave}</Text>
              <Text>
                {plural(size, "board")} <span className="dim">({percent(size, data.boards)})</span>
              </Text>
            </Group>
            <Meter shares={[{ label: "Boards", value: size, tone: "info" }]} of={data.boards} />
          </Stack>
        ))}
        {data && data.counts.unreachable > 0 && (
          <Text c="dimmed">
            Unreachable now: {number(data.counts.unreachable)}. They follow when they return.
          </Text>
        )}
        {data && data.skipped.length > 0 && (
          <Notice tone="warn">
            <SkippedBoards skipped={data.skipped} />
          </Notice>
        )}
        {error && <Notice tone="bad">{error.message}</Notice>}
        <Button
          color={isDestructive ? "red" : undefined}
          disabled={!data}
          loading={start.isPending}
          onClick={() => start.mutate()}
        >
          {data ? `Start on ${plural(data.boards, "board")}` : "Start"}
        </Button>
      </Stack>
    </Panel>
  );
}

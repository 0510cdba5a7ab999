import { Button, Group, Modal, Stack, type ButtonProps } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useIsMutating, useMutation } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import { createContext, useContext, useState, type ReactNode } from "react";

import { useCan, type Role } from "@/api/me";

import { messageOf, plural } from "./format";
import { Notice } from "./Tag";
import { Hash } from "./values";

const DialogContext = createContext<(dialog: ReactNode) => void>(() => undefined);

/** Returns a function that shows a dialog in place of any other. Null closes it. */
export function useDialog() {
  return useContext(DialogContext);
}

export function Dialogs({ children }: { children: ReactNode }) {
  const [dialog, show] = useState<ReactNode>(null);
  const isBusy = useIsMutating() > 0;
  return (
    <DialogContext value={show}>
      {children}
      <Modal.Root
        opened={dialog !== null}
        onClose={() => isBusy || show(null)}
        closeOnClickOutside={false}
        size="lg"
        padding="lg"
        transitionProps={{ duration: 0 }}
      >
        <Modal.Overlay />
        <Modal.Content>{dialog}</Modal.Content>
      </Modal.Root>
    </DialogContext>
  );
}

export function Dialog({ title, children }: { title: string; children: ReactNode }) {
  return (
    <>
      <Modal.Header role="presentation">
        <Modal.Title fw={600} className="anywhere">
          {title}
        </Modal.Title>
        <Modal.CloseButton aria-label="Close" />
      </Modal.Header>
      <Modal.Body>{children}</Modal.Body>
    </>
  );
}

export function announce(message: string, color = "teal") {
  notifications.show({ message, color, closeButtonProps: { "aria-label": "Dismiss" } });
}

export function complain(error: unknown) {
  announce(messageOf(error), "red");
}

interface FormDialogProps<T> {
  title: string;
  submit: string;
  danger?: boolean;
  /** False keeps it from being submitted, such as until it can say what it touches. */
  ready?: boolean;
  run: () => Promise<T>;
  /** A message to announce, or what happens next. */
  done: string | ((result: T) => void);
  children: ReactNode;
}

export function FormDialog<T>({
  title,
  submit,
  danger,
  ready = true,
  run,
  done,
  children,
}: FormDialogProps<T>) {
  const show = useDialog();
  const action = useMutation({
    mutationFn: run,
    onSuccess(result) {
      show(null);
      if (typeof done === "string") announce(done);
      else done(result);
    },
  });
  return (
    <Dialog title={title}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (ready && !action.isPending) action.mutate();
        }}
      >
        <Stack>
          {children}
          {action.error && <Notice tone="bad">{messageOf(action.error)}</Notice>}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" disabled={action.isPending} onClick={() => show(null)}>
              Cancel
            </Button>
            <Button
              type="submit"
              color={danger ? "red" : undefined}
              disabled={!ready}
              loading={action.isPending}
            >
              {submit}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}

/** How many boards an action touches. Undefined while they are counted. */
export function Touches(props: {
  boards: number | undefined;
  error?: unknown;
  children: ReactNode;
}) {
  const { boards, error, children } = props;
  if (boards === undefined && error) return <Notice tone="bad">{messageOf(error)}</Notice>;
  const title =
    boards === undefined ? "Counting the boards…" : `This touches ${plural(boards, "board")}.`;
  return (
    <Notice tone={boards ? "warn" : "plain"} title={title}>
      {children}
    </Notice>
  );
}

export function ShownOnce({ title, value }: { title: string; value: string }) {
  const show = useDialog();
  return (
    <Dialog title={title}>
      <Stack>
        <Notice tone="warn">Copy it now. It is not shown again.</Notice>
        <Hash value={value} whole />
        <Button ml="auto" onClick={() => show(null)}>
          Done
        </Button>
      </Stack>
    </Dialog>
  );
}

interface OpensProps extends ButtonProps {
  dialog: ReactNode;
  /** The least role that sees the button. */
  needs: Role;
  icon?: LucideIcon;
  danger?: boolean;
}

export function Opens({ dialog, needs, icon: Icon, danger, ...button }: OpensProps) {
  const show = useDialog();
  if (!useCan()(needs)) return null;
  return (
    <Button
      variant="default"
      c={danger ? "var(--bad)" : undefined}
      leftSection={Icon && <Icon />}
      onClick={() => show(dialog)}
      {...button}
    />
  );
}

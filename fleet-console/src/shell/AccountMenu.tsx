import { Button, Menu, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { CircleUser, KeyRound, LogOut } from "lucide-react";

import { http } from "@/api/client";
import { useMe } from "@/api/me";
import { complain, FormDialog, useDialog } from "@/parts/dialogs";
import { actorName } from "@/parts/format";

export function AccountMenu() {
  const me = useMe();
  const show = useDialog();
  const signOut = useMutation({
    mutationFn: () => http.POST("/v1/sign-out"),
    onSuccess: () => location.assign("/console/"),
    onError: complain,
  });
  return (
    <Menu position="bottom-end" width={220} withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <Button
          variant="default"
          size="compact-sm"
          h={32}
          maw={180}
          fw={500}
          leftSection={<CircleUser />}
        >
          <Text span truncate>
            {actorName(me.name)}
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Role: {me.role}</Menu.Label>
        {me.name.startsWith("account:") && (
          <Menu.Item leftSection={<KeyRound />} onClick={() => show(<PasswordDialog />)}>
            Change password
          </Menu.Item>
        )}
        <Menu.Item leftSection={<LogOut />} onClick={() => signOut.mutate()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function PasswordDialog() {
  const [old, setOld] = useInputState("");
  const [fresh, setFresh] = useInputState("");
  const [again, setAgain] = useInputState("");
  return (
    <FormDialog
      title="Change password"
      submit="Change password"
      ready={fresh === again}
      run={() => http.PUT("/v1/me/password", { body: { old, new: fresh } })}
      done="Your password is changed, and your other sessions have ended."
    >
      <TextInput
        label="Old password"
        type="password"
        autoComplete="current-password"
        required
        data-autofocus
        value={old}
        onChange={setOld}
      />
      <TextInput
        label="New password"
        type="password"
        autoComplete="new-password"
        required
        value={fresh}
        onChange={setFresh}
      />
      <TextInput
        label="New password again"
        type="password"
        autoComplete="new-password"
        required
        value={again}
        onChange={setAgain}
        error={again && again !== fresh && "The two differ."}
      />
    </FormDialog>
  );
}

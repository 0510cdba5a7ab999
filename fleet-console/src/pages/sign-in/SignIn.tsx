import { Button, Center, Code, Divider, Stack, Text, TextInput, Title } from "@mantine/core";
import { useDocumentTitle, useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";

import { http } from "@/api/client";
import { Notice } from "@/parts/Tag";
import logo from "@/shell/logo.svg";

import { hasProvider, leaveForProvider } from "./oidc";

interface Props {
  expired: boolean;
  failure?: string;
  onSignedIn: () => void;
}

export function SignIn({ expired, failure, onSignedIn }: Props) {
  useDocumentTitle("Sign in · WATZ");
  const [name, setName] = useInputState("");
  const [password, setPassword] = useInputState("");
  const signIn = useMutation({
    mutationFn: () =>
      http.POST("/v1/session", { body: { name: name.trim().toLowerCase(), password } }),
    onSuccess: onSignedIn,
  });
  const leave = useMutation({ mutationFn: leaveForProvider });
  const problem = (signIn.error ?? leave.error)?.message ?? failure;
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w={400} maw="100%">
        <Stack align="center" gap={6} mb="xs">
          <img src={logo} alt="" width={48} height={48} />
          <Title>Sign in to WATZ</Title>
          <Text c="dimmed">Attested WebAssembly, across your fleet</Text>
        </Stack>
        <form
          className="panel"
          onSubmit={(event) => {
            event.preventDefault();
            signIn.mutate();
          }}
        >
          <Stack p="xl">
            {expired && (
              <Notice tone="info" title="Your session has ended">
                Sign in to return to where you were.
              </Notice>
            )}
            {problem && <Notice tone="bad">{problem}</Notice>}
            <TextInput
              label="Name"
              autoComplete="username"
              autoCapitalize="none"
              pattern="\s*[\w.@+\-]+\s*"
              required
              withAsterisk={false}
              autoFocus
              value={name}
              onChange={setName}
            />
            <TextInput
              label="Password"
              type="password"
              autoComplete="current-password"
              required
              withAsterisk={false}
              value={password}
              onChange={setPassword}
            />
            <Button type="submit" loading={signIn.isPending}>
              Sign in
            </Button>
            {hasProvider && (
              <>
                <Divider label="or" />
                <Button variant="default" loading={leave.isPending} onClick={() => leave.mutate()}>
                  Use single sign-on
                </Button>
              </>
            )}
          </Stack>
        </form>
        <Text c="dimmed" ta="center">
          With a token, <Code>watz console</Code> prints a one-time link.
        </Text>
      </Stack>
    </Center>
  );
}

import { Center, Loader } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useState, type ReactNode } from "react";

import { api, http, queries, SLOWLY } from "@/api/client";
import { link, useLink } from "@/api/link";
import { MeContext } from "@/api/me";
import { messageOf } from "@/parts/format";
import { Loaded } from "@/parts/states";

import { takeAuthorization } from "./oidc";
import { SignIn } from "./SignIn";

const LINK = "#link=";

/** Use the one-time link or the provider's answer in the address, and say why if that fails. */
async function arrive() {
  try {
    const code = location.hash.startsWith(LINK) && location.hash.slice(LINK.length);
    if (code) history.replaceState(null, "", location.pathname + location.search);
    const body = code ? { link: code } : takeAuthorization();
    if (body) await http.POST("/v1/session", { body });
    return {};
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

const arriving = arrive();

/** Shows its children only during a session. The address stays, so signing in returns there. */
export function Gate({ children }: { children: ReactNode }) {
  const [arrival, setArrival] = useState<{ failure?: string }>();
  useEffect(() => void arriving.then(setArrival), []);
  // A link that is pasted into an open console loads no page by itself.
  useWindowEvent("hashchange", () => location.hash.startsWith(LINK) && location.reload());
  const { signedOut } = useLink();
  const me = api.useQuery(
    "get",
    "/v1/me",
    {},
    { ...SLOWLY, enabled: Boolean(arrival) && !signedOut },
  );

  if (signedOut) {
    const enter = () => {
      queries.clear(); // it may be another person
      setArrival({});
      link.set({ signedOut: false });
    };
    return <SignIn expired={Boolean(me.data)} failure={arrival?.failure} onSignedIn={enter} />;
  }
  if (me.data) return <MeContext value={me.data}>{children}</MeContext>;
  return (
    <Center component="main" h="100dvh">
      {me.error ? (
        <Loaded query={me}>{() => null}</Loaded>
      ) : (
        <Loader role="status" aria-label="Loading" />
      )}
    </Center>
  );
}

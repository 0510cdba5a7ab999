import "@fontsource-variable/inter/wght.css";
import "@mantine/core/styles.css";
import "@mantine/dropzone/styles.css";
import "@mantine/notifications/styles.css";
import "./styles.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";

import { queries } from "@/api/client";
import { Gate } from "@/pages/sign-in/Gate";
import { Pages } from "@/shell/Pages";
import { colours, theme } from "@/theme";

const nonce = document.documentElement.dataset.styleNonce ?? "";
setNonce(nonce);

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider
    theme={theme}
    cssVariablesResolver={colours}
    defaultColorScheme="auto"
    getStyleNonce={() => nonce}
  >
    <QueryClientProvider client={queries}>
      <Notifications />
      <Router base="/console">
        <Gate>
          <Pages />
        </Gate>
      </Router>
    </QueryClientProvider>
  </MantineProvider>,
);

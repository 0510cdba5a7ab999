import { Page } from "@/parts/Page";

import { History } from "./History";

export function AttestationsPage() {
  return (
    <Page title="Attestations" about="Each time that a board proved what it runs, and the verdict.">
      <History title="Latest first" />
    </Page>
  );
}

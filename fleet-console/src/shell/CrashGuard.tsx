import { Button } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";

import { Empty } from "@/parts/states";

/** Keeps the frame when a page throws, as it does if the verifier was upgraded under it. */
export class CrashGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Load the console again</Button>;
    return (
      <Empty title="This page could not be shown" icon={CircleAlert} tone="bad" action={reload}>
        {this.state.error.message}
      </Empty>
    );
  }
}

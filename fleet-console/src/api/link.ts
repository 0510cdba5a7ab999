import { useSyncExternalStore } from "react";

let state = { lost: false, signedOut: false };
const listeners = new Set<() => void>();

/** What the latest calls have shown about the connection and the session. */
export const link = {
  set(change: Partial<typeof state>) {
    const next = { ...state, ...change };
    if (next.lost === state.lost && next.signedOut === state.signedOut) return;
    state = next;
    listeners.forEach((listener) => listener());
  },
};

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useLink() {
  return useSyncExternalStore(subscribe, () => state);
}

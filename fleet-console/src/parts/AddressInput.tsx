import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useState } from "react";

import { useAddress } from "./address";

/** A search field whose text is a parameter of the address. */
export function AddressInput({ name, ...input }: TextInputProps & { name: string }) {
  const [parameters, change] = useAddress();
  const [typed, setTyped] = useState<string>();
  const store = useDebouncedCallback((text: string) => change({ [name]: text.trim() }), 30);
  return (
    <TextInput
      type="search"
      maxLength={256}
      leftSection={<Search />}
      value={typed ?? parameters.get(name) ?? ""}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        store(value);
      }}
      onBlur={() => {
        store.flush();
        setTyped(undefined);
      }}
      {...input}
    />
  );
}

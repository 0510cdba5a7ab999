import { Stack, Text } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { FileCheck, Upload } from "lucide-react";

import { bytes } from "./format";
import { RoundIcon } from "./Tag";

interface Props {
  label: string;
  hint: string;
  file?: File;
  busy?: boolean;
  onFile: (file: File) => void;
}

export function FileDrop({ label, hint, file, busy, onFile }: Props) {
  return (
    <Dropzone
      multiple={false}
      loading={busy}
      onDrop={([dropped]) => dropped && onFile(dropped)}
      inputProps={{ "aria-label": label }}
    >
      <Stack align="center" gap={4} py="xs" ta="center">
        <RoundIcon tone={file ? "good" : "info"} icon={file ? FileCheck : Upload} />
        <Text fw={500} className="anywhere">
          {file ? file.name : `${label}: drop it here, or choose a file`}
        </Text>
        <Text size="xs" c="dimmed">
          {file ? bytes(file.size) : hint}
        </Text>
      </Stack>
    </Dropzone>
  );
}

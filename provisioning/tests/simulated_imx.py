"""An i.MX board behind a pseudo-terminal, as U-Boot's source and `watzctl station` word things.

It stands in for hardware that no test can have. tests/board/test_factory.py has a real board.
"""

import collections
import contextlib
import dataclasses
import os
import re
import select
import threading
import tty

from watz_provisioning.factory.station import station_anchor
from watz_sdk.formats.evidence import Evidence, Firmware, Kind
from watz_sdk.formats.keys import new_key, point_of

PRODUCTION = Firmware("imx8mq", 3, b"o" * 32, b"t" * 32)
FACTORY = dataclasses.replace(PRODUCTION, board="imx8mq-factory")
PROMPT = "u-boot=> "


class SimulatedImx:
    def __init__(self):
        self.fuses = collections.defaultdict(int, {(0, 0): 0xC000_0003, (1, 3): 0x0000_2000})
        self.registers = self.fuses.copy()  # the fuses at the last reset
        self.firmware, self.image_is_signed, self.in_linux = FACTORY, True, False
        self.keys = {"open": new_key(), "closed": new_key()}
        self.rpmb_key = None
        self.heard = []
        self.change_evidence = lambda evidence: evidence.sign(self.key)

    @property
    def closed(self):
        return bool(self.registers[1, 3] & 1 << 25)

    @property
    def key(self):
        return self.keys["closed" if self.closed else "open"]

    def burn(self, text):
        """What a person does with the printed commands."""
        for bank, word, value in re.findall(r"fuse prog (\d) (\d) (0x\w+)", text):
            self.fuses[int(bank), int(word)] |= int(value, 16)

    def reset(self):
        self.registers = self.fuses.copy()

    @contextlib.contextmanager
    def connected(self):
        ours, theirs = os.openpty()
        tty.setraw(theirs)
        self.port, done = os.ttyname(theirs), threading.Event()
        thread = threading.Thread(target=self._serve, args=(ours, done))
        thread.start()
        try:
            yield self
        finally:
            done.set()
            thread.join()
            os.close(ours)
            os.close(theirs)

    def _serve(self, line, done):
        typed = ""
        while not done.is_set():
            if not select.select([line], [], [], 0.02)[0]:
                continue
            for key in os.read(line, 4096).decode():
                if key == "\x03":
                    typed, said = "", f"<INTERRUPT>\n{PROMPT}"
                elif key == "\n":
                    self.heard.append(typed)
                    typed, said = "", f"{typed}\n{self._answer(typed)}"
                else:
                    typed, said = typed + key, ""
                os.write(line, said.replace("\n", "\r\n").encode())

    def _answer(self, line):
        if self.in_linux:
            return self._station(*line.split()[1:]) if line else ""
        return "".join(self._u_boot(*command.split()) for command in line.split(";")) + PROMPT

    def _u_boot(self, *words):
        match words:
            case ("echo", *rest):
                return " ".join(rest) + "\n"
            case ("reset",):
                self.reset()
                return "resetting ...\n\nU-Boot SPL 2025.04\nHit any key to stop autoboot:  0\n"
            case ("hab_status",):
                event = "--------- HAB Event 1 -----------------\nevent data:\n\t0xdb 0x00\n"
                return (
                    f"\nSecure boot {'en' if self.closed else 'dis'}abled\n"
                    "\nHAB Configuration: 0xf0, HAB State: 0x66\n"
                    + ("No HAB Events Found!\n\n" if self.image_is_signed else event)
                )
            case ("fuse", "read", bank, word):
                value = self.registers[int(bank), int(word)]
                return f"Reading bank {bank}:\n\nWord {int(word):#010x}: {value:08x}\n"
        return "Unknown command\n"

    def _station(self, request, nonce):
        if request == "prove":
            facts = point_of(self.key), self.firmware, self.closed, False, True
            evidence = Evidence(station_anchor(nonce), Kind.PLATFORM, *facts)
            answer = f"ok {self.change_evidence(evidence).hex()}"
        else:
            # Unlike the real image, it has no guard of its own: the station alone keeps the order.
            if self.firmware == FACTORY and self.rpmb_key is None:
                self.rpmb_key = self.key
            answer = "ok " if self.rpmb_key is self.key else "failed failed"
        return f"[    4.2] a kernel message\nWATZ! {nonce} {answer}.\n"

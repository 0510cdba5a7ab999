"""Emulated boards: QEMU processes with fuses, a disk and a development channel."""

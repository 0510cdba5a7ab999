"""The formats of docs/protocol.md, with no I/O.

A value that exists is valid: constructors refuse what a reader would, with the same code.
"""

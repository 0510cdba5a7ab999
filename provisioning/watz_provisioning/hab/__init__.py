"""Secure boot on the i.MX 8M family: HABv4 keys, signed boot images and fuse commands."""

"""The firmware measurements that are accepted."""

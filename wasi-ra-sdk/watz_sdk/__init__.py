"""The WATZ SDK: formats, compiler, API client and the developer commands."""

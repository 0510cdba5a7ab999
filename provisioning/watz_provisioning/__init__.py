"""Keys, image signing, emulated boards and the development fleet."""

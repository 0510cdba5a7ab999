"""The keys that the verifier holds, and what follows when they change."""

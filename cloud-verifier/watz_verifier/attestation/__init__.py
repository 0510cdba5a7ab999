"""The boards' side of the API: handshake, evidence and enrolment."""

"""Groups of boards, and which of them are protected."""

from ..board.conftest import client, fleet, large, large_firmware, new_board  # noqa: F401

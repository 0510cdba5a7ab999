"""`watzctl doctor`, with the real OP-TEE."""


def verdicts(bench):
    result = bench.board.run("watzctl", "doctor")
    return result.status, [line.partition(":")[0] for line in result.stdout.decode().splitlines()]


def test_a_sound_board_passes_every_check(small):
    checks = ["tee", "secure-boot", "memory", "records", "clock", "network"]
    assert verdicts(small) == (0, [f"ok {name}" for name in checks])


def test_secure_memory_that_root_can_read_is_reported(large):
    status, lines = verdicts(large)
    assert (status, [line for line in lines if line.startswith("FAILED")]) == (1, ["FAILED memory"])

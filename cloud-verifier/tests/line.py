"""A group of simulated boards, which a test takes through rollouts step by step."""

from watz_sdk.codes import Code
from watz_sdk.formats import mqtt
from watz_sdk.formats.channel import LAUNCH
from watz_sdk.formats.evidence import SealedIdentity

from .fleet import eventually, module, unique


class Line:
    def __init__(self, fleet, app):
        self.fleet, self.client, self.app = fleet, fleet.client, app
        self.group, self.boards, self._wasm_hashes = unique("line"), [], {}

    def add(self, count=1, *, online=True, **capacity):
        """Boards come in the order in which waves take them."""
        added = sorted(
            (self.fleet.board(group=self.group) for _ in range(count)), key=lambda b: b.id
        )
        self.boards += added
        for board in added * online:
            self.connect(board, **capacity)
        return added

    def connect(self, board, **capacity):
        (board if board.mqtt else board.connect()).send("state", mqtt.State(0, **capacity))
        board.next_desired()

    def disconnect(self, board):
        board.disconnect()
        eventually(lambda: self.fleet.status(board) == "offline")

    def push(self, name, *, wasm=None, client=None, **request):
        """The release's one argument is its name."""
        release = (client or self.client).upload(wasm or module(name.encode()))
        self._wasm_hashes[bytes.fromhex(release["id"])] = bytes.fromhex(release["wasm_hash"])
        return self.start(release=release["id"], arguments=[name], client=client, **request)

    def start(self, client=None, **request):
        request = {"app": self.app, "to": self.group} | request
        return (client or self.client).start_rollout(request)["id"]

    def established(self, name, count):
        boards = self.add(count)
        self.succeed(self.push(name), *boards)
        return boards

    def told(self):
        """Which release each board is told to run, online or not."""
        rows = self.fleet.sql(
            """SELECT device_id, arguments[1] FROM assignments a
               JOIN launches ON sequence = launch_sequence WHERE a.app = $1""",
            self.app,
        )
        return [dict(map(tuple, rows)).get(board.id) for board in self.boards]

    def launch(self, board):
        return board.launch_of(*self.fleet.desired(board).apps)

    def attest(self, board, secret=LAUNCH, launch=None):
        launch = launch or self.launch(board)
        hashes = launch.release, self._wasm_hashes[launch.release], bytes(32), launch.hash
        board.identity = SealedIdentity(self.app, *hashes, launch.sequence, 0)
        return board.attest(secret)

    def report(self, board, phase, **outcome):
        board.report(self.fleet.desired(board), phase, **outcome)

    def succeed(self, rollout, *boards):
        for board in boards:
            self.attest(board)
            self.report(board, "running")
        return self.show(rollout)

    def fail(self, rollout, board, code=Code.TRAPPED, **outcome):
        self.report(board, "rolled_back", code=code.value, **outcome)
        return self.show(rollout)

    def show(self, rollout):
        """Once the app's rollouts have taken a step that knows of all that the boards have sent."""
        if connected := [board for board in self.boards if board.mqtt]:
            self.fleet.settle(connected[0])
        eventually(lambda: not self.fleet.sql("SELECT FROM board_news"))
        self.fleet.sql(
            """UPDATE rollouts SET step_at = 'epoch'
               WHERE id = $1 OR app = $2 AND step_at IS NOT NULL""",
            *(rollout, self.app),
        )
        eventually(lambda: not self.fleet.sql("SELECT FROM rollouts WHERE step_at = 'epoch'"))
        return self.client.rollout(rollout)

    def control(self, rollout, action, **options):
        return self.client.control_rollout(rollout, action, **options)

    def let_pass(self, rollout, column):
        """Move one of the rollout's moments, such as the end of its soak, to now."""
        self.fleet.sql(f"UPDATE rollouts SET {column} = now() WHERE id = $1", rollout)
        return self.show(rollout)


def counts(shown):
    return {standing: boards for standing, boards in shown["counts"].items() if boards}


def stage(shown):
    return shown["state"], shown["wave"], shown["waiting_for"]

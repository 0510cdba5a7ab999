"""What an app wrote but never synced outlasts an orderly stop, and a long wait."""

from .harness import STOPPED, c_app, unique

WAITS = ("sleep", "read")


def wait_then(bench, ending):
    """Start an app for each way to wait, run `ending`, and return what each then finds."""
    apps = [unique("app") for _ in WAITS]
    script = "cd $(mktemp -d); mkfifo input\n"
    for app, wait in zip(apps, WAITS, strict=True):
        run = bench.install(bench.documents(c_app("unsynced"), wait, app=app))
        script += f"""{run} <>input >{app} &
            pids="$pids $!"; folders="$folders /data/watz/volumes/{app}"
            until [ -s {app} ]; do sleep 0.1; done\n"""
    statuses = bench.shell(f"{script}{ending}\nfor pid in $pids; do wait $pid; echo $?; done")
    return statuses.split(), [bench.run(c_app("unsynced"), app=app).stdout for app in apps]


def test_a_stop_commits_the_volume_of_a_waiting_app(small):
    assert wait_then(small, "kill $pids") == ([str(STOPPED)] * 2, [b"kept\n"] * 2)


def test_a_long_wait_commits_it_too(small):
    # The volume's file has content only once it is written to, and the app then waits again.
    ending = """sleep 30
        for folder in $folders; do
            until [ "$(cat $folder/* | wc -c)" -gt 0 ]; do sleep 1; done; done
        sleep 10; kill -KILL $pids"""
    assert wait_then(small, ending) == (["137"] * 2, [b"kept\n"] * 2)

"""Run on a booted watz-image-dev, by `bitbake -c testimage`."""

from oeqa.core.decorator.depends import OETestDepends
from oeqa.runtime.case import OERuntimeTestCase
from oeqa.runtime.decorator.package import OEHasPackage


class WatzTest(OERuntimeTestCase):
    def output_of(self, command):
        status, output = self.target.run(command)
        self.assertEqual(status, 0, f"{command}: {output}")
        return output

    @OETestDepends(["ssh.SSHTest.test_ssh"])
    @OEHasPackage(["watz-agent"])
    def test_the_tee_and_its_records_answer(self):
        report = self.output_of("watzctl doctor tee records")
        self.assertRegex(report, r"ok tee: board [0-9a-f]{32}")

    @OETestDepends(["watz.WatzTest.test_the_tee_and_its_records_answer"])
    def test_the_agent_runs_and_feeds_its_watchdog(self):
        self.output_of("systemctl start watzd")
        fed_at = self.output_of("systemctl show --value -p WatchdogTimestampMonotonic watzd")
        self.assertGreater(int(fed_at), 0)

    @OETestDepends(["watz.WatzTest.test_the_agent_runs_and_feeds_its_watchdog"])
    def test_apps_can_be_given_a_share_of_the_cpu(self):
        group = "/sys/fs/cgroup/system.slice/watzd.service"
        self.assertIn("cpu", self.output_of(f"cat {group}/cgroup.subtree_control").split())

    @OETestDepends(["watz.WatzTest.test_the_tee_and_its_records_answer"])
    def test_site_settings_are_on_the_data_partition(self):
        self.output_of("grep -q ' /data ext4 ' /proc/mounts")
        self.assertEqual(self.output_of("readlink -f /etc/watz/watz.conf"), "/data/site/watz.conf")

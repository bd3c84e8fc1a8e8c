"""shm-inspect's command line, and the texts that describe it."""

import os
import re
import subprocess

from shm_inspect_support import HOSTILE, ShmInspect
from support import PATIENCE, SOURCE, main, setting

COMMANDS = (
    "domains participants topics pools graph top echo hz latency pub call type verify doctor config"
    " clean"
)


class Usage(ShmInspect):
    def test_each_help_has_an_example_and_fits_80_columns(self):
        listed = re.findall(r"^  (\w+) {2,}", self.inspect("--help").stdout, re.MULTILINE)
        self.assertCountEqual(listed, COMMANDS.split())
        for command in [()] + [(name,) for name in listed]:
            text = self.inspect(*command, "--help").stdout
            self.assertRegex(text, r"Examples?:\s+shm-inspect " + " ".join(command))
            self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_the_manual_and_the_man_page_have_every_command_and_option(self):
        helps = [self.inspect(*name.split(), "--help").stdout for name in ["", *COMMANDS.split()]]
        options = set(re.findall(r"--[a-z-]+", "".join(helps)))
        manual = (SOURCE / "docs/shm-inspect.md").read_text()
        page = (SOURCE / "tools/shm-inspect/shm-inspect.1").read_text().replace("\\-", "-")
        for text, before_command in (manual, "`"), (page, r"\.TP\n(?:\.BI? |\\fB)"):
            self.assertEqual(options - set(re.findall(r"--[a-z-]+", text)), set())
            commands = set(re.findall(before_command + r"(\w+)", text))
            self.assertEqual(set(COMMANDS.split()) - commands, set())

    def test_wrong_usage_gives_status_2(self):
        for arguments in (
            ["--nonsense"],
            ["nonsense"],
            [HOSTILE],
            ["--domain"],
            ["--domain", "no/slashes"],
            ["config"],
            ["config", "--headroom", "5", "file"],
            ["clean", "--dry-run", "--domain", ""],
            ["clean", "--dry-run", "--domain", "*"],
            ["doctor", "--domain", "no/slashes"],
            ["verify"],
            ["top", "--interval", "0"],
            ["top", "--interval", "nan"],
            ["hz", "t", "--count", "-1"],
            ["echo", "t", "--hex", "--text"],
            ["echo", ""],
            ["pub", "t"],
            ["pub", "t", "--hex", "abc"],
            ["pub", "t", "--hex", "zz"],
            ["config", "one", "two"],
        ):
            with self.subTest(arguments):
                result = self.inspect(*arguments, status=2)
                self.assertEqual(result.stdout, "")
                self.assertIn("shm-inspect: ", result.stderr)
                self.assert_harmless(result.stderr)

    def test_output_that_cannot_be_written_is_a_problem(self):
        with open(os.devnull, "rb") as read_only:
            command = [setting("SHM_INSPECT"), "--help"]
            result = subprocess.run(
                command, stdout=read_only, stderr=subprocess.PIPE, timeout=PATIENCE
            )
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"cannot write", result.stderr)


if __name__ == "__main__":
    main()

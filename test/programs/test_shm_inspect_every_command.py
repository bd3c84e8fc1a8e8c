"""What holds for all of shm-inspect's commands."""

import json
import os
import signal

from shm_inspect_support import HOSTILE, SMALL, ShmInspect
from support import PATIENCE, main, objects_of, setting


class EveryCommand(ShmInspect):
    def looking(self, topic):
        """The commands that do not join, each with its exit status beside one fault."""
        plain = "", "participants", "topics", "pools", "graph", "config --suggest", "top -n1 -i.01"
        return [(command.split(), 0) for command in plain] + [
            (["domains", "-d", self.domain], 0),
            (["type", topic], 0),
            (["type", topic, "--as=cpp"], 0),
            (["verify", topic], 1 if setting("QNX") else 0),  # There it cannot tell.
            (["doctor", "-d", self.domain], 1),
            (["clean", "-d", self.domain], 1),
        ]

    def test_a_missing_domain_is_named_and_not_created(self):
        for command in (
            "", "--json", "participants", "topics", "pools", "graph", "top", "verify t", "echo t",
            "hz t", "pub t x", "call s", "type t", "config --suggest", f"clean -d {self.domain}",
            f"domains -d {self.domain}",
        ):
            result = self.inspect(*command.split(), status=1)
            self.assertEqual(result.stdout, "")
            self.assertIn(self.domain, result.stderr)
            self.assertEqual(objects_of(self.domain), [])

    def test_hostile_names_stay_text(self):
        self.member(HOSTILE, "await-reading", HOSTILE + b" ", "serve", HOSTILE, "listen", HOSTILE)
        self.member(HOSTILE, "publish", HOSTILE, HOSTILE, "subscribe", HOSTILE)
        joining = ["echo", HOSTILE, "--history=1", "-n1"], ["pub", HOSTILE, "four"]
        for command, status in self.looking(HOSTILE) + [(command, 0) for command in joining]:
            with self.subTest(command):
                result = self.inspect(*command, status=status)
                self.assert_harmless(result.stdout + result.stderr)
                text = self.inspect(*command, "--json", status=status).stdout
                self.assert_harmless(text)
                self.assertTrue(text.isascii() and json.loads(text))

    def stop_inside_the_registry(self, process):
        """Until an endpoint cannot be created, which is what `pub` then says."""

        def attempt():
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            probe = self.launch("pub", "probe", "x")
            _, error = probe.communicate(timeout=PATIENCE)
            if probe.returncode != 0:
                return error.decode()
            process.send_signal(signal.SIGCONT)
            self.inspect("config", "--suggest")  # Lets it run on to some other instant.
            return None

        return self.wait_until(attempt)

    def test_a_process_stopped_inside_the_registry_stops_no_command(self):
        self.configure(SMALL)
        writer = self.member("writer", "offer", "t", "plain")
        running = self.launch("echo", "t", "--hex")
        self.wait_until(lambda: len(self.json("topics")["topics"][0]["subscribers"]) == 1)
        self.tell(writer, "send 1 100")
        stuck = self.member("stuck", "churn")
        culprit = f"(pid {stuck.pid})"
        self.assertIn(culprit, self.stop_inside_the_registry(stuck))

        late, hz = self.launch("echo", "t"), self.launch("hz", "t", "--json", "-i.05")
        commands = [(self.launch(*command), status) for command, status in self.looking("t")]
        for process, status in commands:
            self.assertTrue(self.finish(process, status).stdout)
        self.assertIn(culprit, self.finish(late, status=1).stderr)

        self.read_until(hz, "samples")
        self.tell(writer, "send 1 16")
        self.read_until(hz, '"samples":1,')
        self.read_until(running, "16 bytes")
        for process in hz, running:
            process.terminate()
            self.finish(process)


if __name__ == "__main__":
    main()

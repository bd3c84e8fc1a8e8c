"""Hosts, gateways and applications for the gateway's tests."""

import json
import os
import pathlib
import select
import signal
import sys
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
sys.path += [str(SOURCE / "test/programs"), str(SOURCE / "tools/bench/gateway")]

import hosts  # noqa: E402
import support  # noqa: E402
from support import main, setting  # noqa: E402, F401

needs_gateway = unittest.skipUnless(setting("GATEWAY"), "floe-gateway is not built")


class Program:
    """A process on a host that prints lines of JSON."""

    def __init__(self, test, host, *words, env=None):
        self.test = test
        self.process = test.start(*host.command(*words), env=env)
        self.buffer = b""

    def read(self):
        while b"\n" not in self.buffer:
            ready, _, _ = select.select([self.process.stdout], [], [], support.PATIENCE)
            self.test.assertTrue(ready, f"{self.process.args} says nothing")
            data = self.process.stdout.read(65536)
            if not data:
                self.test.fail(f"{self.process.args} ended: {self.process.stderr.read()!r}")
            self.buffer += data
        line, self.buffer = self.buffer.split(b"\n", 1)
        return json.loads(line)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Application(Program):
    def tell(self, line):
        self.process.stdin.write(line.encode() + b"\n")

    def ask(self, line="report"):
        self.tell(line)
        return self.read()

    def close(self):
        self.test.finish(self.process)

    def wait_for(self, key, count):
        self.test.wait_until(lambda: self.ask()[key] == count)

    def end_stream(self):
        self.ask()
        self.read()

    def runs(self, sender=1):
        """The [first, end) of each unbroken run of that sender's samples."""
        report = self.ask()
        self.test.assertEqual((report["damaged"], report["errors"]), (0, 0))
        return [run[1:] for run in report["runs"] if run[0] == sender]

    def runs_up_to(self, end, sender=1):
        """Waits until it has the sample before `end`."""
        self.test.wait_until(lambda: any(run[1] >= end for run in self.runs(sender)))
        return self.runs(sender)


class Gateway(Program):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.events = []
        self.next_event("started")

    def next_event(self, kind):
        while True:
            self.events.append(self.read())
            if self.events[-1]["event"] == kind:
                return self.events[-1]

    def summary(self, number=signal.SIGUSR1):
        """Each topic's counts, with the drops that are not 0."""
        self.process.send_signal(number)
        topics = {topic.pop("name"): topic for topic in self.next_event("summary")["topics"]}
        for topic in topics.values():
            topic["dropped"] = {why: count for why, count in topic["dropped"].items() if count}
        return topics

    def wait_for(self, topic, key, value):
        self.test.wait_until(lambda: self.summary().get(topic, {}).get(key) == value)

    def stop(self):
        """The last summary, whose drops the log lines must have shown too."""
        topics = self.summary(signal.SIGTERM)
        self.test.finish(self.process)
        logged = {name: {} for name in topics}
        for event in self.events:
            if event["event"] == "dropped":
                counts = logged[event["subject"]]
                counts[event["reason"]] = counts.get(event["reason"], 0) + event["count"]
        self.test.assertEqual(logged, {name: topic["dropped"] for name, topic in topics.items()})
        return topics

    def heap(self):
        """Resident bytes that are neither files nor shared memory."""
        status = pathlib.Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0]) * 1024


def shared_memory(host):
    usage = os.statvfs(f"/proc/{host.pid}/root/dev/shm")
    return (usage.f_blocks - usage.f_bfree) * usage.f_frsize


def received_bytes(host):
    devices = pathlib.Path(f"/proc/{host.pid}/net/dev").read_text()
    return int(devices.split("eth0:")[1].split()[0])


def total(runs):
    return sum(end - first for first, end in runs)


@needs_gateway
@unittest.skipUnless(os.geteuid() == 0, "needs root for network namespaces")
class Scene(support.ProgramTest):
    """Starts with the hosts `a` and `b`."""

    def setUp(self):
        super().setUp()
        self.env.pop("CYCLONEDDS_URI", None)
        try:
            self.lan = self.enterContext(hosts.Lan())
            self.a = self.lan.add_host()
        except hosts.HostError as error:
            self.skipTest(str(error))
        self.b = self.lan.add_host()
        self.gateways = []

    def tearDown(self):
        """A gateway that has crashed, or that a sanitizer objects to, fails the test."""
        running = [gateway for gateway in self.gateways if gateway.process.returncode is None]
        for gateway in running:
            gateway.process.terminate()
        for gateway in running:
            self.finish(gateway.process)

    def gateway(self, host, *options):
        words = [setting("GATEWAY"), "--json", "--interface=eth0", f"--name={host.address}"]
        self.gateways.append(Gateway(self, host, *words, *options))
        return self.gateways[-1]

    def application(self, host, *words):
        application = Application(self, host, setting("APPLICATION"), *words)
        application.ask()
        return application

    def publisher(self, host, topic="t", kind="small", history=0, sender=1, flags=()):
        return self.application(host, "publish", kind, topic, history, sender, *flags)

    def subscriber(self, host, topic="t", kind="small", history=0):
        return self.application(host, "subscribe", kind, topic, history)

    def link(self, *options, kind="small", history=0):
        """Topic "t" from `a` to `b`, ready to carry samples."""
        self.sender = self.gateway(self.a, "--send=t", *options)
        self.receiver = self.gateway(self.b, "--receive=t", *options)
        subscriber = self.subscriber(self.b, kind=kind, history=history)
        publisher = self.publisher(self.a, kind=kind, history=history)
        subscriber.wait_for("publishers", 1)
        return publisher, subscriber

    def configure_pools(self, *pools):
        """For every host. Each pool is (size, count)."""
        path = self.scratch() / "floe.toml"
        tables = "".join(f"[[segment.mempool]]\nsize = {s}\ncount = {c}\n" for s, c in pools)
        path.write_text(f'[general]\nversion = 1\n[[segment]]\ncommit = "lazy"\n{tables}')
        self.env["FLOE_CONFIG"] = str(path)

    def assert_rising(self, runs):
        """No sample came twice or out of order."""
        for before, after in zip(runs, runs[1:]):
            self.assertLess(before[1], after[0], runs)

"""shm-inspect verify, checked against the file and the addresses themselves."""

import os
import pathlib
import subprocess

from shm_inspect_support import SMALL, ShmInspect
from support import main, not_on_qnx, objects_of, setting

NEW_PID_NAMESPACE = "unshare", "--pid", "--fork", "--kill-child", "--mount-proc"


@not_on_qnx("needs Linux's /proc")
class Verify(ShmInspect):
    def verdicts(self, status, **options):
        (sample,) = self.json("verify", "t", status=status, **options)["samples"]
        return {side["name"]: side["verdict"] for side in sample["sides"]}

    def writer(self, **options):
        return self.member("writer", "offer", "t", "plain", "send", "1", "200", **options)

    def need_pid_namespaces(self):
        if subprocess.run([*NEW_PID_NAMESPACE, "true"], capture_output=True).returncode != 0:
            self.skipTest("needs root, for a PID namespace")
        probe = self.member("probe")
        posix = any(path.endswith(".locks") for path in objects_of(self.domain))
        self.finish(probe)
        if posix:
            self.skipTest("the posix back end keeps a domain within one PID namespace")

    def test_it_names_the_bytes_and_the_address_that_the_subscriber_reads(self):
        writer = self.member("writer", "offer", "t", "plain", "send", "3", "199")
        reader = self.member("reader", "await", "t", "keep_latest", "1")
        self.tell(writer, "send 1 200")
        address = int(self.tell(reader, "take").split()[1])

        (sample,) = self.json("verify", "t")["samples"]
        path = pathlib.Path(sample["object"])
        self.assertEqual(path.stat().st_ino, sample["inode"])
        with path.open("rb") as file:
            file.seek(sample["offset"])
            self.assertEqual(file.read(sample["size"]), bytes(range(200)))
        self.assertEqual([side["pid"] for side in sample["sides"]], [writer.pid, reader.pid])
        self.assertEqual(sample["sides"][1]["address"], address)
        rows = self.rows("verify", "t")
        self.assertIn(f"subscriber reader {reader.pid} yes {address:#x} read-write", rows)
        self.assertIn("is zero-copy", rows[-1])

    def test_it_says_what_is_missing(self):
        reader = self.member("reader", "await", "t", "keep_latest", "1")
        self.assertIn("no topic", self.inspect("verify", "other", status=1).stderr)
        self.assertIn("no publisher", self.inspect("verify", "t", status=1).stdout)
        writer = self.member("writer", "offer", "t", "plain")
        self.assertIn("nothing has been published", self.inspect("verify", "t", status=1).stdout)
        self.tell(writer, "send 1 96")
        self.assertIn("floe copies", self.inspect("verify", "t", status=1).stdout)
        self.tell(writer, "send 1 200")
        self.assertEqual(self.verdicts(1), {"writer": "maps", "reader": "not_mapped"})
        self.finish(reader)
        self.assertIn("no subscriber", self.inspect("verify", "t", status=1).stdout)

    def test_a_refused_subscriber_is_no_proof_although_it_maps_the_pool(self):
        self.configure(SMALL)
        self.member("picky", "await-reading", "t")
        self.writer()
        self.assertEqual(self.verdicts(1), {"writer": "maps", "picky": "refused"})

    def test_it_cannot_tell_for_another_user_and_shows_a_reader_read_only(self):
        reader = self.stranger(61002)
        self.configure(SMALL + f'writer = "{os.getgid()}"\nreader = "61002"\n')
        self.writer()
        self.member("reader", "await", "t", "keep_latest", "1", **reader)
        self.assertEqual(self.verdicts(1, **reader), {"writer": "unknown", "reader": "maps"})
        text = self.inspect("verify", "t", status=1, **reader).stdout
        self.assertIn("may not read its mappings", text)
        (sample,) = self.json("verify", "t")["samples"]
        self.assertEqual([side["writable"] for side in sample["sides"]], [True, False])

    def test_it_cannot_tell_from_inside_a_pid_namespace(self):
        self.need_pid_namespaces()
        self.writer()
        inside = *NEW_PID_NAMESPACE, setting("SHM_INSPECT"), "verify", "t"
        self.assertRegex(self.run_program(*inside, status=1).stdout, r"(?s)cannot tell.*namespace")

    def test_from_outside_it_finds_containers_but_mistakes_none_for_its_namesake(self):
        self.need_pid_namespaces()
        writer = self.writer(under=NEW_PID_NAMESPACE)
        reader = self.member("reader", "await", "t", "keep_latest", "1", under=NEW_PID_NAMESPACE)
        self.assertEqual(self.verdicts(1), {"writer": "unknown", "reader": "unknown"})
        self.tell(writer, "send 1 200")
        self.tell(reader, "take")
        self.assertEqual(self.verdicts(0), {"writer": "maps", "reader": "maps"})
        self.finish(reader)
        self.finish(writer)


if __name__ == "__main__":
    main()

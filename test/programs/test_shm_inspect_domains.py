"""shm-inspect domains and clean. Without --domain they only ever see a private /dev/shm."""

import os
import pathlib
import signal

from shm_inspect_support import ShmInspect
from support import main, not_on_qnx, objects_of


class Domains(ShmInspect):
    def member_of(self, domain, **options):
        env = dict(self.env, FLOE_DOMAIN=domain)
        return self.member("member", "publish", "t", "T", env=env, **options)

    def one_of_each(self):
        self.use_private_shm()
        self.member_of("lab")
        self.member_of("stopped").send_signal(signal.SIGSTOP)
        self.crash(self.member_of("lab-dead"))
        self.member_of("cut")
        os.unlink("/dev/shm/floe.cut")
        pathlib.Path("/dev/shm/floe.orphan.1.0.2").write_bytes(b"x" * 4096)
        pathlib.Path("/dev/shm/floes").touch()

    def by_name(self, key, *arguments, **options):
        return {one["name"]: one[key] for one in self.json(*arguments, **options)["domains"]}

    @not_on_qnx("needs Linux's /proc")
    def test_domains_lists_each_with_its_state_and_memory(self):
        self.one_of_each()
        self.assertEqual(
            self.by_name("state", "domains"),
            dict(cut="deleted", lab="live", stopped="live", orphan="dead", **{"lab-dead": "dead"}),
        )
        files = objects_of("lab")
        memory = sum(os.stat(path).st_blocks * 512 for path in files)
        self.assertEqual(self.by_name("bytes", "domains", "-d", "lab"), {"lab": memory})
        rows = self.rows("domains")
        self.assertIn(f"lab live root 1 {len(files)} {memory / 1024:.1f} KiB", rows)
        self.assertRegex(rows[-1], "^/dev/shm: .* of 32.0 MiB in use")

    @not_on_qnx("needs Linux's /proc")
    def test_clean_removes_every_dead_domain_and_nothing_else(self):
        self.one_of_each()
        before = set(os.listdir("/dev/shm"))
        dead = {os.path.basename(path) for path in objects_of("lab-dead") + objects_of("orphan")}
        kept = dict.fromkeys(["cut", "lab", "stopped"], "kept")
        for option, action, left in (
            (["--dry-run"], "would_remove", before),
            ([], "removed", before - dead),
        ):
            self.assertEqual(
                self.by_name("action", "clean", *option),
                {**kept, "lab-dead": action, "orphan": action},
            )
            self.assertEqual(set(os.listdir("/dev/shm")), left)

    def test_clean_spares_live_and_stopped_members_on_any_system(self):
        self.one_of_each()
        self.inspect("clean")
        for name, stays in {"lab": True, "stopped": True, "lab-dead": False}.items():
            self.assertEqual(bool(objects_of(name)), stays, name)

    def test_the_option_narrows_clean(self):
        self.one_of_each()
        text = self.inspect("clean", "-d", "orphan").stdout
        self.assertRegex(text, r"^Removed orphan \(.*\)\.\n$")
        self.assertNotEqual(objects_of("lab-dead"), [])

    def test_an_empty_machine_is_fine(self):
        self.use_private_shm()
        for command in "domains", "clean":
            self.assertEqual(self.rows(command)[0], "There is no domain.")

    def test_another_users_domain_is_named_and_left_alone(self):
        self.use_private_shm()
        stranger = self.stranger()
        self.crash(self.member_of("roots"))
        self.crash(self.member_of("theirs", **stranger))
        files = objects_of("roots")
        self.assertEqual(self.by_name("state", "domains", **stranger)["roots"], "unknown")
        actions = self.by_name("action", "clean", **stranger)
        self.assertEqual(actions, {"roots": "kept", "theirs": "removed"})
        self.assertEqual(objects_of("roots"), files)

    def test_a_named_domain_is_refused_until_it_is_dead(self):
        member = self.member_of(self.domain)
        files = objects_of(self.domain)
        text = self.inspect("clean", "-d", self.domain, status=1).stdout
        self.assertIn("1 live participant", text)
        self.assertEqual(objects_of(self.domain), files)
        self.crash(member)
        self.inspect("clean", "-d", self.domain)
        self.assertEqual(objects_of(self.domain), [])


if __name__ == "__main__":
    main()

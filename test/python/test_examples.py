"""The manual's programs, and the package's hints and docstrings."""

import ast
import inspect
import os
import sys

import floe
from with_floe import SOURCE, WithFloe, main, needs, setting

EXAMPLES = SOURCE / "examples/python"


class Examples(WithFloe):
    @needs("EXAMPLES", "examples")
    def test_the_viewer_shows_the_cpp_cameras_frames(self):
        viewer = self.start(sys.executable, EXAMPLES / "viewer.py")
        self.run_program(os.path.join(setting("EXAMPLES"), "camera_publisher"))
        last = self.finish(viewer).stdout.splitlines()[-1]
        self.assertEqual(last, f"frame 10 |{' ' * 32}###{' ' * 25}|")

    def test_the_tour_prints_what_it_should(self):
        kept = SOURCE / "test/recording/version-1.mcap"
        done = self.run_program(sys.executable, "-X", "dev", EXAMPLES / "tour.py", kept)
        self.assertRegex(
            done.stdout,
            r"^time is int64, and cannot take 7.5; .*\nbase\n0 copies\nthe square is 144\n"
            r"Event\(id=3, .*\n(\d{19} \d+.5\n)+$",
        )
        self.assertEqual(done.stderr, "")

    def test_every_public_name_has_a_docstring(self):
        for name in floe.__all__:
            public = getattr(floe, name)
            members = [(name, public)] + list(vars(public).items())
            for member, value in members:
                if member[0] != "_" and (callable(value) or isinstance(value, property)):
                    self.assertTrue(inspect.getdoc(value) or member == "close", f"{name}.{member}")

    def test_the_stub_lists_what_the_native_module_has(self):
        stub = ast.parse((SOURCE / "lib/adapters/python/floe/_native.pyi").read_text())
        classes = [one for one in stub.body if isinstance(one, ast.ClassDef)]
        self.assertGreater(len(classes), 10)
        for declared in classes:
            names = {one.name for one in declared.body if isinstance(one, ast.FunctionDef)}
            names |= {one.target.id for one in declared.body if isinstance(one, ast.AnnAssign)}
            real = vars(getattr(floe._native, declared.name))
            self.assertEqual({n for n in names if n[0] != "_"}, {n for n in real if n[0] != "_"})


if __name__ == "__main__":
    main()

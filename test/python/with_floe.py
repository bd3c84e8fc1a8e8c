"""What the tests of the Python package share."""

import contextlib
import gc
import sys
import textwrap

import floe
from support import PATIENCE, SOURCE, ProgramTest, main, needs, objects_of, setting

__all__ = ["PATIENCE", "SOURCE", "WithFloe", "main", "needs", "objects_of", "setting"]


class WithFloe(ProgramTest):
    """Gives each test a participant, `node`."""

    def setUp(self):
        super().setUp()
        self.addCleanup(gc.collect)
        self.node = self.join("test")

    def join(self, name):
        node = floe.Participant.join(name, domain=self.domain)
        self.addCleanup(node.close)
        return node

    def pair(self, type, topic="t", **options):
        """A publisher, and a subscriber that declares nothing."""
        out = self.node.publisher(topic, type, **options)
        return out, self.node.subscriber(topic, floe.lossless(128))

    def start_typed(self):
        """The C++ peer in test/programs/typed.cpp."""
        peer = self.start(setting("TYPED"))
        self.read_until(peer, "ready")
        return peer

    def kept_by_peer(self, topic):
        return self.node.subscriber(topic, floe.keep_latest(1), history=1).take()

    def start_python(self, code, *arguments):
        source = "import floe\n" + textwrap.dedent(code)
        return self.start(sys.executable, "-u", "-X", "dev", "-c", source, *arguments)

    @contextlib.contextmanager
    def fails(self, code, words=""):
        with self.assertRaises(floe.Error) as caught:
            yield
        self.assertEqual(caught.exception.code, code, caught.exception.message)
        self.assertIn(words, str(caught.exception))

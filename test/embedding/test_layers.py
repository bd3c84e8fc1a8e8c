"""No part of the library includes one that lies above it."""

import re
import unittest

from support import SOURCE, main

LAYERS = """
    base format platform types config pool protocol reclaim registry memory inspect
    core/participant core/wait core/topic core/service core/discovery api
""".split()


def layer_of(path):
    return next((at for at, name in enumerate(LAYERS) if path.startswith(name + "/")), None)


def includes(path):
    return re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)


class Layers(unittest.TestCase):
    def test_each_includes_only_itself_and_those_below(self):
        for path in (SOURCE / "lib").rglob("*.?pp"):
            name = path.relative_to(SOURCE / "lib").as_posix()
            own = layer_of(name)
            self.assertEqual(own is None, name.startswith("adapters/"), name)
            for header in includes(path):
                with self.subTest(file=name, header=header):
                    if header == "floe/participant.hpp":
                        self.assertIn(own, (None, LAYERS.index("api")))
                    elif layer_of(header) is not None:
                        self.assertIsNotNone(own, "an adapter may see only the public headers")
                        self.assertLessEqual(layer_of(header), own)


if __name__ == "__main__":
    main()

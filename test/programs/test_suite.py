"""Meson runs these files one class at a time, so a class that it is not told of would never run."""

import ast
import unittest

from support import SOURCE, main


def classes_with_tests(path):
    return [
        node.name
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef)
        and node.bases
        and any(getattr(member, "name", "").startswith("test_") for member in node.body)
    ]


class Suite(unittest.TestCase):
    def test_meson_names_every_class_of_tests(self):
        found = [
            (path, name)
            for path in SOURCE.glob("test/*/test_*.py")
            for name in classes_with_tests(path)
        ]
        self.assertIn("Suite", [name for _, name in found])
        forgotten = [
            f"{path.name}: {name}"
            for path, name in found
            if f"'{name}'" not in path.with_name("meson.build").read_text(encoding="utf-8")
        ]
        self.assertEqual(forgotten, [])


if __name__ == "__main__":
    main()

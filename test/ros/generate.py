"""Usage: generate.py INTERFACE_FILES OUTPUT MESSAGE...

Makes the package test_msgs with rosidl, from ROS's test interfaces and the other messages.
OUTPUT gets its files, and test_msgs.c, test_msgs.cpp and test_msgs.hpp, which include them all.
"""

import pathlib
import shutil
import subprocess
import sys
import tempfile

GENERATORS = ["-t", "c", "-t", "cpp", "-ts", "introspection_c", "-ts", "introspection_cpp"]


def including(paths: list[pathlib.Path], root: pathlib.Path) -> str:
    return "".join(f"#include <{path.relative_to(root)}>\n" for path in paths)


def main(interfaces: pathlib.Path, output: pathlib.Path, *others: pathlib.Path) -> None:
    paths = [*interfaces.glob("msg/*.msg"), *interfaces.glob("srv/*.srv"), *others]
    files = [f"{path.resolve().parents[1]}:{path.parent.name}/{path.name}" for path in paths]
    package = output / "test_msgs"
    with tempfile.TemporaryDirectory() as scratch:
        command = ["rosidl", "generate", "-o", scratch, *GENERATORS, "test_msgs", *files]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        shutil.rmtree(package, ignore_errors=True)
        for part in pathlib.Path(scratch).iterdir():
            shutil.copytree(part, package, dirs_exist_ok=True)
    for suffix in ("c", "cpp"):
        # A message must come after those in it, which here have fewer in them.
        sources = sorted(package.rglob("*." + suffix), key=lambda p: p.read_text().count("handle<"))
        (output / f"test_msgs.{suffix}").write_text(including(sources, output))
    headers = sorted([*package.glob("*/*.h"), *package.glob("*/*.hpp")])
    (output / "test_msgs.hpp").write_text(including(headers, output))


if __name__ == "__main__":
    main(*map(pathlib.Path, sys.argv[1:]))

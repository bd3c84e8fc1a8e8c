"""Types across compilers and standards, those that must not compile, and generated declarations."""

import concurrent.futures
import json
import os
import re
import string
import subprocess
import unittest

from embedded import HERE, EmbeddingTest, needs_programs
from support import SOURCE, main, needs, setting

EIGEN = "/usr/include/eigen3"
WARNINGS = "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror".split()
ADDRESS = "means nothing in another process. Use floe::String"

# Each is the definition of `T`, and words of its error.
REFUSED = {
    "using T = std::string_view;": ADDRESS,
    "struct I { int a; char* p; }; struct T { std::array<I, 2> all[3]; };": ADDRESS,
    "struct T { float big[999]; int& r; };": ADDRESS,
    "struct T { int& r; int a[2]; int& s; };": ADDRESS,
    "struct T { const int& r; };": ADDRESS,
    "struct T { std::span<const int> s; };": ADDRESS,
    "struct T { floe::Vector<floe::FixedVector<void (*)(), 2>> v; };": ADDRESS,
    "struct T { std::optional<std::string_view> o; };": ADDRESS,
    "struct B { int a; }; struct I { int a; int* p[2]; }; struct T : B { I i; };": ADDRESS,
    "struct B { std::string_view s; }; struct T : B { int b; };": ADDRESS,
    "struct T { std::atomic<int*> p; };": ADDRESS,
    "class T { int* p; friend FLOE_FIELDS(T, p); };": ADDRESS,
    "struct T { int a; std::string s; };": "Replace std::string",
    "struct T { int a, b[9]; }; FLOE_FIELDS(T, a);": "leaves out a field of T",
    "struct B { int a; }; struct T : B { int b; }; FLOE_FIELDS(T, b);": "leaves out a field",
    "struct T { int a, b; }; FLOE_FIELDS(T, a, a);": "names a field twice",
    "struct E { floe::String s; }; using T = E[];": "a struct with a floe::Vector",
}

# It succeeds if its type matches the topic's publisher or subscriber.
C_TWIN = """
#include <stdio.h>
int main(void) {
    floe_participant* self;
    floe_publisher* out = NULL;
    floe_subscriber* in = NULL;
    const floe_type* header = %s;
    size_t others = 0;
    const int failed = floe_join("c", NULL, &self) ||
        floe_publisher_open(self, "%s", %s, &(floe_publisher_options){.header = header}, &out) ||
        floe_publisher_subscriber_count(out, &others) ||
        floe_subscriber_open(self, "%s", %s, floe_keep_latest(1),
                             &(floe_subscriber_options){.header = header}, &in) ||
        (others == 0 && floe_wait_for_publishers(in, 2, 0));
    fputs(floe_error_message(), stderr);
    return floe_close(in) || floe_close(out) || floe_close(self) || failed;
}
"""


def in_parallel(function, *arguments):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, *arguments))


@needs_programs("gcc", "g++", "clang++")
class Types(EmbeddingTest):
    def link(self, compiler, source, program, *options):
        library = setting("LIBRARY")
        self.build(
            *(compiler, *options, *WARNINGS, f"-I{SOURCE}/include", source, library),
            *("-pthread", "-lrt", "-o", program, f"-Wl,-rpath,{os.path.dirname(library)}"),
        )
        return program

    @unittest.skipUnless(os.path.isdir(EIGEN), "needs Eigen")
    def test_one_source_matches_across_compilers_and_standards(self):
        def build(compiler, standard):
            options = f"-std=c++{standard}", "-fno-rtti", "-isystem", EIGEN
            program = self.root / f"{compiler}-{standard}"
            return self.link(compiler, HERE / "specimens.cpp", program, *options)

        programs = in_parallel(build, ["g++", "clang++"] * 2, [17, 17, 20, 20])
        for receiver in programs:
            subscriber = self.start(receiver)
            known = self.read_until(subscriber, "ready")
            for sender in programs:
                self.assertEqual(self.run_program(sender, "publish").stdout, "", (sender, receiver))
            self.assertEqual(self.finish(subscriber).stdout, "28\n")
            self.assertIn("@0:float32[3] ", known)
            self.assertIn(":{x@0:float64 y@8:float64 z@16:float64 w@24:float64}", known)
            self.assertRegex(known, r"float32\[3\]\[2\]\(column-major\) \w*@72:float32\[2\]\[3\]")
            for name in "pixels@4", "slip@0", "after@8", "number@1", "corners@":
                self.assertEqual(name in known, receiver.name.endswith("20"), (name, receiver))

    def test_what_cannot_cross_processes_does_not_compile_and_says_why(self):
        def errors(index, definition):
            source = f"#include <span>\n#include <floe/floe.hpp>\n{definition}\n"
            command = ["g++", "clang++"][index % 2], "-std=c++20", f"-I{SOURCE}/include"
            return subprocess.run(
                [*command, "-fsanitize=undefined", "-fsyntax-only", "-xc++", "-"],
                input=source + "auto type = floe::sample_type<T>();",
                capture_output=True,
                text=True,
                timeout=900,
            ).stderr

        self.assertEqual(errors(0, "struct Eigen { int a; }; using T = Eigen;"), "")
        for (definition, words), said in zip(
            REFUSED.items(), in_parallel(errors, range(len(REFUSED)), REFUSED)
        ):
            with self.subTest(definition):
                self.assertIn(words, next(line for line in said.splitlines() if "error" in line))

    def test_a_users_macros_of_one_letter_do_not_break_the_headers(self):
        macros = [f"-D{letter}=1" for letter in string.ascii_uppercase if letter not in "NTU"]
        header = SOURCE / "include/floe/floe.hpp"
        command = "g++", "-std=c++20", "-fsyntax-only", f"-I{SOURCE}/include", "-xc++", "-"
        both = f'#include "{header}"\n#include <floe/floe.h>'
        self.build(*command, *macros, *WARNINGS, input=both)

    def declare(self, topic, language):
        command = setting("SHM_INSPECT"), "type", topic, "--as", language
        return self.run_program(*command).stdout

    @needs("SHM_INSPECT", "tools")
    def test_a_cpp_declaration_matches_its_topic(self):
        self.read_until(self.start(setting("TYPED")), "ready")
        hostile = '*/ ??/ "\\\n\x1b#error'
        self.read_until(self.start(setting("MEMBER"), "m", "publish", "odd", hostile), "ready")

        def check(topic, standard):
            header = self.declare(topic, "cpp").replace("#pragma once", "")
            types = [line.split(": ")[1] for line in header.splitlines() if line[:6] == "// The"]
            source = self.root / f"{topic}.cpp"
            source.write_text(
                header + 'int main() { auto self = floe::Participant::join("c").value();\n'
                f'  auto theirs = *self.find("{topic}").value().at(0).type;\n'
                f"  auto ours = floe::sample_type<{', '.join(types)}>();\n"
                '  return std::printf("%s", first_difference(theirs, "", ours, "").c_str()); }'
            )
            program = self.link("g++", source, self.root / topic, f"-std=c++{standard}")
            self.run_program(program)

        in_parallel(check, ["all", "ego", "points", "number", "matrix", "odd"], [17, 20] * 3)

    @needs("SHM_INSPECT", "tools")
    def test_a_c_declaration_has_each_field_at_its_offset(self):
        self.read_until(self.start(setting("TYPED")), "ready")
        listing = self.run_program(setting("SHM_INSPECT"), "type", "all", "--json").stdout
        root = json.loads(listing)["payload"]["shape"]
        checks = [f"sizeof(All) == {root['size']}"]

        def walk(shape, path, start):
            for field in shape.get("fields", []):
                name = path + field["name"].replace("restrict", "restrict_")
                offset = start + field["offset"]
                checks.append(f"offsetof(All, {name}) == {offset}")
                checks.append(f"sizeof(((All*)0)->{name}) == {field['shape']['size']}")
                walk(field["shape"], name + ".", offset)

        walk(root, "", 0)
        self.assertGreater(len(checks), 100)
        (self.root / "all.h").write_text(self.declare("all", "c"))
        source = self.root / "all.c"
        lines = [f"typedef char check{n}[{one} ? 1 : -1];" for n, one in enumerate(checks)]
        source.write_text('#include <stddef.h>\n#include "all.h"\n' + "\n".join(lines) + "\n")
        self.build("gcc", "-std=c99", *WARNINGS, f"-I{SOURCE}/include", "-fsyntax-only", source)

    @needs("SHM_INSPECT", "tools")
    def test_a_c_declaration_matches_its_topic(self):
        self.read_until(self.start(setting("TYPED")), "ready")
        hostile = '*/ ??/ "\\\n\x1b#error'
        self.read_until(self.start(setting("MEMBER"), "m", "publish", "odd", hostile), "ready")
        topics = "all", "ego", "scene", "points", "maybes", "number", "matrix", "odd"
        for topic, compiler in zip(topics, ["gcc", "clang"] * 4):
            header = self.declare(topic, "c").replace("#pragma once", "")
            payload, user_header = (re.findall(r"described by (.*) \*/", header) + ["NULL"])[:2]
            source = self.root / f"{topic}.c"
            source.write_text(header + C_TWIN % (user_header, topic, payload, topic, payload))
            with self.subTest(topic):
                self.run_program(self.link(compiler, source, self.root / topic, "-std=c99"))
        for topic in "all", "scene", "points", "maybes", "number", "matrix":
            (self.root / f"{topic}.h").write_text(self.declare(topic, "c"))
        headers = [f"-include{path}" for path in self.root.glob("*.h")]
        command = "gcc", "-std=c99", *WARNINGS, f"-I{SOURCE}/include", "-fsyntax-only"
        self.build(*command, *headers, "-xc", "-", input="")


if __name__ == "__main__":
    main()

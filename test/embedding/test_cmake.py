"""The installed library through CMake's find_package."""

from embedded import HERE, EmbeddingTest, needs_programs
from support import main, setting


@needs_programs("cmake", "meson")
class CMake(EmbeddingTest):
    def test_find_package_gives_a_target_that_builds_and_runs(self):
        stage = self.root / "stage"
        self.build("meson", "install", "--no-rebuild", "-C", setting("BUILD_DIR"), "--destdir", stage)
        prefix = stage / setting("INCLUDEDIR").lstrip("/") / ".."
        for app in self.app, HERE / "c_app":
            build = self.scratch()
            self.build("cmake", "-G", "Ninja", "-S", app, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
            self.build("cmake", "--build", build)
            self.assert_talks(build / "single")


if __name__ == "__main__":
    main()

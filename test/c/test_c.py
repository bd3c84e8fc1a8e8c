"""Runs each case of the C program as a test."""

import subprocess

from support import ProgramTest, main, objects_of, setting

# What the C++ peer prints of what a case has sent it.
SEEN_BY_PEER = {
    "a_struct_goes_to_and_from_its_twin_in_a_peer": "1 2 3 0 5 from-c 0 0 9 0.5/1 got\n",
}


class Cases(ProgramTest):
    def run_case(self, name):
        if "peer" not in name:
            self.run_program(setting("CASES"), name)
        else:
            peer = self.start(setting("TYPED"))
            self.read_until(peer, "ready")
            self.run_program(setting("CASES"), name)
            if name in SEEN_BY_PEER:
                self.assertEqual(self.read_until(peer, "got"), SEEN_BY_PEER[name])
            self.finish(peer)
        self.assertEqual(objects_of(self.domain), [])


for case in subprocess.check_output([setting("CASES")], text=True).split():
    setattr(Cases, "test_" + case, lambda self, name=case: self.run_case(name))

if __name__ == "__main__":
    main()

"""The manual's code is code that is compiled, and its links lead somewhere."""

import re
import unittest

from support import SOURCE, main

PAGES = [SOURCE / "README.md", SOURCE / "examples/README.md", *(SOURCE / "docs").glob("*.md")]


def squeezed(code):
    return " ".join(code.split())


class Manual(unittest.TestCase):
    def test_every_block_of_code_stands_in_an_example(self):
        for language, files in {"cpp": "*.?pp", "c": "*.[ch]", "python": "*.py"}.items():
            examples = [squeezed(path.read_text()) for path in (SOURCE / "examples").rglob(files)]
            block_of = re.compile(f"```{language}\n(.*?)```", re.S)
            blocks = [block for page in PAGES for block in block_of.findall(page.read_text())]
            self.assertGreater(len(blocks), 5)
            for block in blocks:
                with self.subTest(block):
                    self.assertTrue(any(squeezed(block) in example for example in examples))

    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=path + "#" + anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                        slugs = [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
                        self.assertIn(anchor, slugs)

    def test_the_readme_lists_every_page(self):
        readme = PAGES[0].read_text()
        self.assertEqual([p.name for p in PAGES[2:] if f"(docs/{p.name})" not in readme], [])


if __name__ == "__main__":
    main()

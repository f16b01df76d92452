"""The README, the manual and the examples' pages: their links lead somewhere, their flags exist."""
import re

from harness import ROOT

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL, *ROOT.glob("examples/*/*.md"), *ROOT.glob("tests/*/*.md")]
FLAG = r"(?<![\w-])--[a-z][a-z-]*[a-z]"
# Those of the programs that wick records or works with.
FOREIGN_FLAGS = {
    "--build-snapshot", "--experimental-sea-config", "--header",
    "--interpreted-frames-native-stack", "--jitless", "--lite-mode", "--ns", "--perf-basic-prof",
    "--perf-prof", "--show", "--show-lost-events", "--v8-options"}


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links_of(page):
    """Each target within the project, as a path and an anchor."""
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    assert [f"{page.name}: {path.name}#{anchor}" for page in PAGES
            for path, anchor in links_of(page)
            if not path.exists() or anchor and anchor not in anchors_of(path)] == []


def test_the_readme_links_every_page():
    assert set(MANUAL) - {path for path, _ in links_of(ROOT / "README.md")} == set()


def test_flags_exist(wick):
    flags = {command: {"--help", *re.findall(FLAG, wick.run(command, "--help").stdout)}
             for command in re.findall(r"^  (\w+)  ", wick.run("help").stdout, re.MULTILINE)}
    known, unknown = FOREIGN_FLAGS.union(*flags.values()), []
    for page in PAGES:
        quoted = " ".join(re.findall(r"`(-[^`\n]*)`", prose_of(page)))
        unknown += [(page.name, flag) for flag in re.findall(FLAG, quoted) if flag not in known]
        # A command line ends at the recorded program, a pipe, a comment or the end of its quote.
        for command, rest in re.findall(rf"\bwick ({'|'.join(flags)})\b(.*?)(?= -- |[`|#\"\n])",
                                        page.read_text()):
            unknown += [(page.name, command, flag) for flag in re.findall(FLAG, rest)
                        if flag not in flags[command]]
    assert unknown == []

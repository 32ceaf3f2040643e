"""The examples of the reference pages run, in order, as they are written."""

import re
import shlex
import shutil

import inspector_app
from inspector_app.cli.main import COMMANDS, main

PAGES = (
    "commands.md",
    "python.md",
    "file-formats.md",
    "simulator.md",
    "cameras.md",
    "planning.md",
    "matching.md",
    "review.md",
    "rig-files.md",
    "calibrating.md",
    "../README.md",
)


def test_the_examples_run(pytestconfig, tmp_path, monkeypatch, qapp):
    root, names = pytestconfig.rootpath, {}
    shutil.copytree(root / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    for page in PAGES:
        text = (root / "docs" / page).read_text("utf-8")
        examples = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
        assert examples, page
        for language, code in examples:
            if language == "python":
                exec(code, names)
                continue
            for program, *words in map(shlex.split, code.replace("\\\n", " ").splitlines()):
                assert (program, main(words)) == ("stereo-inspector", 0), words


def test_the_commands_are_listed_and_the_listed_names_exist(pytestconfig):
    commands, python, *_ = ((pytestconfig.rootpath / "docs" / p).read_text("utf-8") for p in PAGES)
    assert [name for name in COMMANDS if f"`{name}`" not in commands] == []
    table = "".join(line for line in python.splitlines() if line.startswith("|"))
    listed = re.findall(r"`(\w+)`", table)
    assert {*listed, "__version__"} == set(inspector_app.__all__)
    assert all(callable(getattr(inspector_app, name)) for name in listed)


def test_every_link_leads_to_a_file_and_a_heading(pytestconfig):
    root = pytestconfig.rootpath
    for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        for name, anchor in links:
            target = page.parent / name if name else page
            assert target.is_file(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, name, anchor)

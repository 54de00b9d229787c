"""Runs the tests with the given ids, or else all provided ones, and writes each result as soon as it is known."""

from __future__ import annotations

import gc
import os
import re
import sys
import time
from html import escape
from pathlib import Path
from typing import Any

# Starting pytest makes little garbage, and looking for it takes a tenth of a short run.
gc.disable()
import pytest

TOP = Path.cwd()
OURS = TOP / ".judgekit"
PROVIDED = (OURS / "provided").read_text().splitlines()
SETTINGS = ("pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
MOST_CHARACTERS = 20_000
# A test may patch any of these.
write, leave, clock, times, process = os.write, os._exit, time.process_time, os.times, os.getpid


def cpu_time() -> float:
    return clock() + times().children_user + times().children_system


def quoted(value: str) -> str:
    return '"' + escape(value).replace("\n", "&#10;") + '"'


def element(tag: str, text: str, **attributes: str) -> str:
    pairs = "".join(f" {name}={quoted(value[:MOST_CHARACTERS])}" for name, value in attributes.items())
    if len(text) > 2 * MOST_CHARACTERS:
        text = f"{text[:MOST_CHARACTERS]}\n...\n{text[-MOST_CHARACTERS:]}"
    return f"<{tag}{pairs}>{escape(text)}</{tag}>"


def describe(error: BaseException) -> str:
    """Returns the element for an exception: the lines of the tests and of the student that led to it, and its words."""
    import traceback

    while isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    lines = []
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        if TOP in path.parents and OURS not in path.parents:
            lines.append(f"{path.relative_to(TOP)}:{frame.lineno}: in {frame.name}\n    {frame.line}\n")
    words = "".join(traceback.format_exception_only(type(error), error))
    is_assertion = isinstance(error, (AssertionError, pytest.fail.Exception))
    if is_assertion:
        words = str(error) or "assertion failed"
        words = re.sub(r"\n *Use -v+ to get.*", "", words)
    summary = words.strip().splitlines()[-1] if isinstance(error, SyntaxError) else words
    return element("failure" if is_assertion else "error", "".join(lines) + words, message=summary)


class Reporter:
    def __init__(self, wanted: list[str]) -> None:
        self.wanted = wanted
        self.results = os.open(OURS / "results.xml", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.process = process()
        self.is_whole = True
        self.started = 0.0
        self.outcome = ""
        self.printed = ""

    def say(self, xml: str) -> None:
        # A test may fork, and its child must not report too.
        if process() == self.process:
            write(self.results, xml.encode(errors="backslashreplace"))

    def start(self, selector: str, **attributes: object) -> None:
        file, *classes, name = selector.partition("[")[0].split("::")
        owner = ".".join([file.rpartition(".")[0].replace("/", "."), *classes])
        name += "".join(selector.partition("[")[1:])
        attributes.update(selector=selector, file=file, classname=owner, name=name)
        pairs = "".join(f" {key}={quoted(str(value))}" for key, value in attributes.items() if value is not None)
        self.say(f"<testcase{pairs}>")

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        gc.freeze()
        gc.enable()
        # The student's modules come on the path only now, so that none can stand in for pytest or for a plugin.
        homes = (OURS / "homes").read_text().splitlines()
        sys.path[:1] = [str(TOP), *(str(TOP / home) for home in homes)]

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        wanted = set(self.wanted)
        items[:] = [item for item in items if not wanted or item.nodeid in wanted]

    def pytest_runtest_logstart(self) -> None:
        self.started, self.outcome, self.printed = cpu_time(), "", ""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> None:
        # Gradescope's decorators leave these on a test.
        function = getattr(item, "function", None)
        is_hidden = getattr(function, "__visibility__", "visible") != "visible"
        self.start(item.nodeid, weight=getattr(function, "__weight__", None), hidden="true" if is_hidden else None)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Any:
        report = (yield).get_result()
        self.printed = report.capstdout
        # A test that is only expected to fail counts if the reference passes it.
        if self.wanted and call.excinfo and hasattr(report, "wasxfail"):
            self.outcome += describe(call.excinfo.value)
        elif report.skipped:
            self.outcome += "<skipped/>"
        elif report.failed:
            self.outcome += describe(call.excinfo.value) if call.excinfo else element("failure", str(report.longrepr))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str] | None:
        # The letters that show the progress of subtests would pass for the student's output.
        return ("", "", "") if self.wanted else None

    def pytest_runtest_logfinish(self) -> None:
        printed = element("system-out", self.printed)
        self.say(f"{self.outcome}{printed}<cpu>{cpu_time() - self.started:.6f}</cpu></testcase>\n")

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            self.is_whole = False
            starts = (f"{node.nodeid}::", f"{node.nodeid}/")
            for selector in filter(lambda selector: selector.startswith(starts), self.wanted):
                self.start(selector)
                self.say(f"{describe(call.excinfo.value)}</testcase>\n")


def is_test_file(name: str) -> bool:
    path = Path(name)
    if path.suffix != ".py" or path.name in ("conftest.py", "__init__.py"):
        return False
    code = path.read_text(errors="replace")
    is_usual = path.stem.startswith("test_") or path.stem.endswith("_test")
    return is_usual or ("def test" in code and ("test" in name.lower() or "TestCase" in code))


def main() -> None:
    wanted = sys.argv[1:]
    arguments = (OURS / "arguments").read_text().splitlines()
    ignored = [Path(word.partition("=")[2]) for word in arguments if word.startswith("--ignore=")]
    files = list(dict.fromkeys(selector.partition("::")[0] for selector in wanted))
    kept = (name for name in PROVIDED if {Path(name), *Path(name).parents}.isdisjoint(ignored))
    files = files or list(filter(is_test_file, kept))
    if not files:
        sys.exit("no provided file has tests")
    # Without a file of settings, pytest would look for one in the folders above.
    own = [name for usual in SETTINGS for name in PROVIDED if Path(name).name == usual]
    options = ["-c", own[0] if own else os.devnull, f"--rootdir={TOP}", f"--confcutdir={TOP}", "-p", "no:cacheprovider"]
    options += ["--continue-on-collection-errors", "--maxfail=0", "--no-header", "--tb=no" if wanted else "--tb=short"]
    reporter = Reporter(wanted)
    reporter.say("<testsuite>\n")
    # What pytest itself prints tells why no list could be made, but is no part of a student's failure.
    os.dup2(os.open(os.devnull, os.O_WRONLY) if wanted else 2, 1)
    status = pytest.main([*arguments, *options, *files], plugins=[reporter])
    if reporter.is_whole and status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        reporter.say("</testsuite>\n")
    sys.stdout.flush()
    # A thread that a test left behind must not keep the run alive.
    leave(int(status))


main()

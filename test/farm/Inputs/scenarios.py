"""scenarios.py HPDL-FARM DATABASE MPIRUN [TEST]...: what holds on either database. The current folder has the builds
`serial`, `scan` and `other` of scan.c."""

import os
import pty
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import unittest
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from compare import execute
from farms import PASSWORD, Farm, children_of, private_farm, wait_until

HERE = Path.cwd()
SCAN, OTHER = HERE / "scan", HERE / "other"
farm: Farm


def files() -> dict[str, bytes]:
    return {str(path): path.read_bytes() for path in Path().glob("*.txt")}


def calls(errors: bytes) -> dict[int, tuple[str, str]]:
    """The process and the time of each shot's call."""
    found = re.findall(r"^call (\d+) in (\d+) at (\S+)$", errors.decode(), re.M)
    return {int(shot): (process, moment) for shot, process, moment in found}


def submit(*words: object) -> int:
    return int(farm("submit", *words))


def holder_of(ticket: int) -> str | None:
    return next((one["worker_name"] for one in farm.status()["running"] if one["id"] == ticket), None)


def sql(script: str) -> None:
    if farm.postgres:
        farm.postgres.sql("SET ROLE farmer; SET search_path = hpdl_farm;" + script).check_returncode()
    else:
        with closing(sqlite3.connect(f"{farm.workspace}/workspace.db")) as database:
            database.executescript(script)


def count(rows: str) -> int:
    if farm.postgres:
        return int(farm.postgres.sql(f"SELECT count(*) FROM hpdl_farm.{rows}").stdout)
    with closing(sqlite3.connect(f"{farm.workspace}/workspace.db")) as database:
        return int(database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])


TOOL, DATABASE, MPIRUN = sys.argv[1:4]
on_one_database = unittest.skipIf(DATABASE != "sqlite", "the database plays no part")


class Scenario(unittest.TestCase):
    def setUp(self) -> None:
        folder = HERE / self.id().rpartition(".")[2]
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        os.chdir(folder)

    def tearDown(self) -> None:
        farm.end_processes()
        farm("cancel", "--all")

    def start_scan(self, *arguments: object, program: Path = SCAN, launcher: Any = ()) -> Any:
        return farm.spawn(*launcher, program, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def finish_scan(self, scan: Any, shots: int, *gain: str, mark: bytes = b"") -> dict[int, tuple[str, str]]:
        """Requires the serial output and files, and that a worker has made each call."""
        output, errors = scan.communicate(timeout=90)
        written = files()
        serial = execute([HERE / "serial", str(shots), "0", *gain])
        self.assertEqual((scan.returncode, output), (0, re.sub(rb"(shot \d+)", rb"\1" + mark, serial.stdout)), errors)
        self.assertEqual(written, files())
        self.assertNotIn(b"hpdl", errors)
        self.assertEqual(list(calls(errors)), list(range(100, 100 + shots)))
        self.assertNotIn(str(scan.pid), [process for process, _ in calls(errors).values()])
        return calls(errors)

    def kill_scan(self, *arguments: object) -> dict[int, tuple[str, str]]:
        """Returns the calls that it had got back."""
        scan = self.start_scan(*arguments)
        seen = b"".join(scan.stderr.readline() for _ in range(4))
        scan.kill()
        return calls(seen + scan.communicate()[1])

    def refusal(self, command: str, *words: object) -> str:
        result = farm.attempt(command, *words)
        self.assertEqual(result.returncode, 1, result)
        return result.stderr

    def test_a_program_finishes_with_no_worker(self) -> None:
        self.finish_scan(self.start_scan(300, 0), 300)

    def test_workers_of_the_same_build_share_the_loop(self) -> None:
        runners = [children_of(farm.work(name, program).pid)[0] for name, program in zip("abc", [SCAN, SCAN, OTHER])]
        used = {int(process) for process, _ in self.finish_scan(self.start_scan(24, 50), 24).values()}
        self.assertEqual([runner in used for runner in runners], [True, True, False])

    @on_one_database
    def test_each_rank_of_a_program_takes_tickets(self) -> None:
        made = self.finish_scan(self.start_scan(30, 50, launcher=[MPIRUN, "-np", 2]), 30)
        self.assertEqual(len({process for process, _ in made.values()}), 2)

    @on_one_database
    def test_a_worker_may_be_an_mpi_job(self) -> None:
        farm.work("job", MPIRUN, "-np", 2, SCAN)
        self.assertEqual(farm.workers()[0]["ranks"], 2)
        self.assertEqual(len({process for process, _ in self.finish_scan(self.start_scan(12, 50), 12).values()}), 2)
        self.assertEqual(farm("submit", "--wait", "add", 1, 2), "adding\n3\n")

    def test_a_second_run_reuses_only_what_still_holds(self) -> None:
        def reused(first: dict[int, tuple[str, str]], second: dict[int, tuple[str, str]]) -> int:
            return len(set(first.items()) & set(second.items()))

        first = self.kill_scan(12, 30)
        second = self.finish_scan(self.start_scan(12, 30), 12)
        self.assertEqual(reused(first, second), len(first))
        self.assertEqual(reused(second, self.finish_scan(self.start_scan(12, 30), 12)), 0, "after a whole run")
        first = self.kill_scan(12, 30)
        self.assertEqual(reused(first, self.finish_scan(self.start_scan(12, 30, 2), 12, "2")), 0, "a global")
        self.assertEqual(reused(first, self.finish_scan(self.start_scan(12, 1), 12)), 0, "an argument")
        self.assertEqual(reused(first, self.finish_scan(self.start_scan(12, 30, program=OTHER), 12, mark=b"!")), 0)
        Path("offset").write_text("1\n")
        self.assertEqual(reused(first, self.finish_scan(self.start_scan(12, 30), 12)), 0, "a new file")
        first = self.kill_scan(12, 30)
        Path("offset").write_text("2\n")
        self.assertEqual(reused(first, self.finish_scan(self.start_scan(12, 30), 12)), 0, "a changed file")

    def test_a_late_result_is_dropped(self) -> None:
        slow, ticket = farm.work("slow", SCAN), submit("pass", "gate")
        wait_until("the claim", lambda: holder_of(ticket) == "slow")
        # With SQLite, a worker that is stopped in a transaction would hold up the others.
        with closing(sqlite3.connect(":memory:" if farm.postgres else f"{farm.workspace}/workspace.db", 30)) as lock:
            lock.execute("BEGIN IMMEDIATE")
            slow.send_signal(signal.SIGSTOP)
        quick = farm.work("quick", SCAN)
        wait_until("the second claim", lambda: holder_of(ticket) == "quick")
        Path("gate").touch()
        self.assertEqual(int(farm("result", "--wait", ticket)), quick.pid)
        slow.send_signal(signal.SIGCONT)
        self.assertEqual(int(farm("submit", "--wait", "--to", "slow", "worker")), slow.pid)
        self.assertEqual((int(farm("result", ticket)), Path("passed").read_text()), (quick.pid, "gate\n"))

    def test_the_ticket_of_a_killed_worker_goes_to_another(self) -> None:
        for how in [signal.SIGKILL, signal.SIGTERM]:
            first, ticket = farm.work("first", SCAN), submit("pass", how.name)
            wait_until("the claim", lambda: holder_of(ticket))
            second = farm.work("second", SCAN)
            first.send_signal(how)
            first.wait()
            Path(how.name).touch()
            self.assertEqual(int(farm("result", "--wait", ticket)), second.pid)
            farm.end_processes()

    def test_a_ticket_that_acts_directly_is_never_repeated_unasked(self) -> None:
        first = farm.work("first", SCAN)
        self.assertEqual(farm("submit", "--wait", "shell", "echo printed"), "printed\n0\n")
        ticket = submit("shell", "test -e slept || { touch slept; sleep 1; }")
        wait_until("the command", Path("slept").exists)
        scratch = list(Path(farm.environment["TMPDIR"]).glob("hpdl-farm-*"))
        first.kill()
        first.wait()
        wait_until("the scratch folder to go", lambda: scratch and not any(path.exists() for path in scratch))
        farm.work("second", SCAN)
        self.assertIn("its worker was lost after it had begun", self.refusal("result", "--wait", ticket))
        self.assertEqual(Path("begun").read_text(), 2 * "once\n")
        farm("retry", ticket)
        self.assertEqual((farm("result", "--wait", ticket), Path("begun").read_text()), ("0\n", 3 * "once\n"))

    def test_tickets_that_update_one_file_lose_nothing(self) -> None:
        Path("count").write_text("0\n")
        for name in "ab":
            farm.work(name, SCAN)
        for ticket in [submit("increment") for _ in range(6)]:
            farm("result", "--wait", ticket)
        self.assertEqual(Path("count").read_text(), "6\n")

    def test_a_crash_fails_the_ticket_and_spares_the_worker(self) -> None:
        worker, ticket = farm.work("one", SCAN), submit("crash", "last words")
        self.assertIn("has crashed 3 times, and dies of signal 6", self.refusal("result", "--wait", ticket))
        self.assertEqual(farm("log", ticket), "last words\n")
        self.assertRegex(farm("status"), rf"\n{ticket} +crash\(last words\) +it has crashed")
        self.assertEqual(int(farm("submit", "--wait", "worker")), worker.pid)
        Path("mended").touch()
        farm("retry", ticket)
        self.assertEqual(farm("result", "--wait", ticket), "1\n")
        self.assertIn("is in the state 'done'", self.refusal("retry", ticket))

    @on_one_database
    def test_a_program_whose_call_crashes_ends_as_the_serial_one(self) -> None:
        scan = self.start_scan(0, 0)
        output, errors = scan.communicate()
        serial = execute([HERE / "serial", "0", "0"])
        self.assertEqual((128 - scan.returncode, output), (serial.status, serial.stdout))
        self.assertEqual(farm("log", int(re.findall(rb"hpdl: note: .* ticket (\d+),", errors)[0])), "last words\n")

    @on_one_database
    def test_a_program_goes_on_without_its_agent(self) -> None:
        scan = self.start_scan(10, 100)
        scan.stderr.readline()
        [agent] = [one["process"] for one in farm.status()["workers"] if one["name"].endswith(f"-{scan.pid}")]
        os.kill(agent, signal.SIGKILL)
        output, errors = scan.communicate(timeout=60)
        written = files()
        self.assertEqual((output, written), (execute([HERE / "serial", "10", "0"]).stdout, files()))
        self.assertIn(b"the program's agent, hpdl-farm, has ended", errors)

    def test_tickets_from_a_command_line(self) -> None:
        early = submit("add", -40, "2.5")
        self.assertIn("is still queued", self.refusal("result", early))
        workers = {name: farm.work(name, SCAN) for name in ["a", "b"]}
        self.assertEqual((farm("result", "--wait", early), farm("log", early)), ("-37.5\n", "adding\n"))
        for name in "abba":
            self.assertEqual(int(farm("submit", "--to", name, "--wait", "worker")), workers[name].pid)
        text = "'); DROP TABLE tickets; -- $(touch x) ?1 {now} <b> \udce9\x1b[2J\n--wait"
        self.assertEqual(farm("submit", "--wait", "echo", text), f"{text}\n{text}\n")
        for words, reason in [("add 1", "it takes 2 arguments"), ("add 1.5 2", "must be an integer of 32"),
                              ("gain 1", "never runs main"), ("--to a nothing", "no such function")]:
            self.assertIn(reason, self.refusal("submit", "--wait", *words.split()))
        self.refusal("submit", "--wait", "crash", text)
        self.assertNotIn("\x1b", farm("status"))
        self.assertIn("already has the name a", self.refusal("work", "--name", "a", "--", SCAN))
        self.assertIn("instead of serving calls", self.refusal("work", "--", "true"))

    def test_cancelling_and_stopping(self) -> None:
        worker, endless = farm.work("one", SCAN), submit("pass", "never")
        wait_until("the claim", lambda: holder_of(endless))
        last, after = submit("pass", "gate"), submit("add", 1, 1)
        farm("cancel", endless)
        wait_until("the next claim", lambda: holder_of(last))
        farm("stop", "one")
        Path("gate").touch()
        self.assertEqual((worker.wait(60), int(farm("result", last))), (0, worker.pid))
        self.assertIn("has been cancelled", self.refusal("result", endless))
        self.assertIn("is still queued", self.refusal("result", after))
        stored, scan = count("surroundings"), self.start_scan(5, 60000)
        wait_until("the loop's tickets", lambda: farm.status()["tickets"]["queued"] == 5)
        self.assertEqual(count("surroundings"), stored + 1, "the globals are stored once")
        farm("cancel", "--all")
        self.assertIn(b"has been cancelled", scan.communicate(timeout=60)[1])
        self.assertEqual(scan.returncode, 1)

    def test_started_workers_outlive_the_command_and_idle_without_spinning(self) -> None:
        farm("start", "--local", 2, "--", SCAN)
        started = [one["process"] for one in farm.workers()]
        self.assertEqual([os.getsid(process) for process in started], started)

        def wakes() -> int:
            text = Path(f"/proc/{started[0]}/status").read_text()
            return sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", text)))

        before, began = wakes(), time.monotonic()
        time.sleep(0.5)
        self.assertLess((wakes() - before) / (time.monotonic() - began), 400)
        farm("stop")
        wait_until("them to leave", lambda: not farm.workers())
        self.assertIn("cannot run", self.refusal("start", "--local", 2, "--", "no-such-program"))

    def test_a_terminal_shows_the_progress(self) -> None:
        ours, theirs = pty.openpty()
        farm.environment["TERM"] = "xterm"
        scan = farm.spawn(SCAN, 30, 60, stdout=subprocess.DEVNULL, stderr=theirs)
        os.close(theirs)
        shown = b""
        with suppress(OSError), open(ours, "rb", 0) as terminal:
            while piece := terminal.read(4096):
                shown += piece
        self.assertEqual(scan.wait(), 0)
        self.assertRegex(shown, rb"\[analyse: \d+ of 30 done, \d at work, [\d.]+ s left\]")

    def test_the_workspace_is_private(self) -> None:
        worker = farm.work("one", SCAN)
        if not farm.postgres:
            modes = [path.stat().st_mode for path in [Path(farm.workspace), *Path(farm.workspace).iterdir()]]
            self.assertEqual({mode & 0o77 for mode in modes}, {0})
            return
        farm.postgres.sql("CREATE ROLE stranger LOGIN PASSWORD 'other'").check_returncode()
        self.assertIn("permission denied", farm.postgres.sql("SET ROLE stranger; TABLE hpdl_farm.tickets").stderr)
        shown = [farm("status"), farm("status", "--json"), Path(f"/proc/{worker.pid}/cmdline").read_text(),
                 Path(f"/proc/{children_of(worker.pid)[0]}/environ").read_text()]
        for old, new, reason in [("farmer:" + PASSWORD, "stranger:other", "belongs to another user"),
                                 (PASSWORD, PASSWORD + "x", "authentication failed"),
                                 ("/farm?", "/none?", "does not exist"), (PASSWORD, PASSWORD + "%z", "not of the form"),
                                 (PASSWORD, "x@" + PASSWORD, "not of the form"), ("://", ":/", "must be a folder")]:
            shown.append(execute([farm.tool, "status", farm.workspace.replace(old, new)]).messages)
            self.assertIn(reason, shown[-1])
        self.assertNotIn(PASSWORD, "".join(shown))

    def test_the_database_may_restart(self) -> None:
        if not farm.postgres:
            self.skipTest("SQLite has no server")
        farm.work("one", SCAN)
        scan = self.start_scan(40, 50)
        for how in [signal.SIGKILL, signal.SIGINT]:
            done = farm.status()["tickets"]["done"]
            wait_until("a result", lambda: farm.status()["tickets"]["done"] > done or scan.poll() is not None)
            farm.postgres.stop(how)
            farm.postgres.start()
        self.finish_scan(scan, 40)
        self.assertEqual(farm("submit", "--wait", "add", 1, 2), "adding\n3\n")

    def test_the_stored_workspace_of_format_1_still_works(self) -> None:
        stored = (Path(__file__).parent / f"format1.{DATABASE}.sql").read_text()
        sql("DROP TABLE workspace; DROP TABLE workers; DROP TABLE tickets; DROP TABLE surroundings;" + stored)
        self.assertEqual((farm("result", 1), farm("log", 1), farm("log", 2)), ("3.5\n", "adding\n", "old words\n"))
        self.assertEqual(farm.status()["tickets"], {"queued": 1, "running": 0, "done": 1, "failed": 1, "cancelled": 0})
        farm.work("one", SCAN)
        self.assertEqual(farm("result", "--wait", 3), "still queued\n")
        self.finish_scan(self.start_scan(3, 0), 3)
        sql("UPDATE workspace SET version = 2")
        self.assertIn("has format 2, and this hpdl-farm knows only format 1", self.refusal("status"))
        sql("UPDATE workspace SET version = 1")


with private_farm(Path(TOOL), DATABASE, lease=2) as farm:
    names = [f"Scenario.{name}" for name in sys.argv[4:]]
    passed = unittest.main(argv=[sys.argv[0], "-v", *names], exit=False).result.wasSuccessful()
    os.chdir(HERE)
sys.exit(not passed)

"""Puts a build through the samples of a release, inside a lab. `record` and `check` both use it."""

import contextlib
import csv
import gzip
import io
import json
import re
import shutil
import socket
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "system"))
from in_lab import (CLIENT, FOLDER, TALLYCTL, TALLYDBD, Log, controller, daemon, eventually, lab,  # noqa
                    sql, wire)

DAY = 86400
OLD, RECENT = 1583020800, 1761696000  # the days of the purged jobs and of the others: 1 March 2020, 29 October 2025
RANGE = ["--from", f"@{RECENT}", "--to", f"@{RECENT + DAY}"]
REPORTS = [["usage", "--by", "cluster,account,user,partition,qos,day", *RANGE], ["jobs", *RANGE],
           ["jobs", *RANGE, "--gpus", "1-", "--state", "completed,failed", "--cluster", "v100"]]
# Commands on the books. Those in REPEATS have been given before, and so add nothing.
BILLING = {"invoice": "invoice 2025-10", "invoice with corrections": "invoice 2025-11",
           "invoice --jobs": "invoice 2025-11 --jobs", "budget show": "budget show --at 2025-12-01",
           "budget ledger": "budget ledger", "report utilization": "report utilization 2025-10",
           "report wait": "report wait 2025-10", "report efficiency": "report efficiency 2025-10"}
REPEATS = {"invoice close": "invoice close 2025-11",
           "budget grant": "budget grant root 5 --from 2025-10-01 --reference early",
           "budget refund": "budget refund --job 101 --reference refund", "budget undo": "budget undo late",
           "budget enforce": "budget enforce --dry-run"}
FIRST_OWN_MESSAGE, GOT_JOB_PAGE = 42001, 42004
STATE, COPY = Path("/var/lib/tallydbd"), FOLDER / "samples"
RELAY_PORT, METRICS = 6829, "127.0.0.1:9819"
# Jobs with their steps, scripts and environments.
JOBS_IN_FULL = """select id_job, job_name, account, j.state, j.time_start, j.time_end, j.tres_alloc, id_step, step_name,
    tres_usage_in_tot, md5(batch_script), md5(env_vars)
    from v100_job_table j left join v100_step_table using (job_db_inx)
    left join v100_job_script_table s on s.hash_inx = script_hash_inx
    left join v100_job_env_table e on e.hash_inx = env_hash_inx where {} order by id_job, id_step"""


def execute(*command):
    words = ["env", "TZ=UTC", *map(str, command)]
    return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)


@contextlib.contextmanager
def relay(answer):
    """Stands before the daemon. `answer(request, ask_daemon)` gives the reply to each of tallyctl's own requests."""
    def receive(peer):
        length = peer.recv(4, socket.MSG_WAITALL)
        return length and peer.recv(int.from_bytes(length, "big"), socket.MSG_WAITALL)

    def serve(client, server):
        def ask_daemon(request):
            server.sendall(wire.sized(request))
            return receive(server)

        while request := receive(client):
            is_own = wire.kind_of(request) >= FIRST_OWN_MESSAGE
            client.sendall(wire.sized(answer(request, ask_daemon) if is_own else ask_daemon(request)))

    def accept(listener):
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", 6819)) as server:
                    serve(client, server)

    with socket.create_server(("127.0.0.1", RELAY_PORT)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield
        listener.shutdown(socket.SHUT_RDWR)  # or the thread would keep the port


def begin_anew():
    lab("stop", "dbd")
    sql("drop database slurm_acct_db; create database slurm_acct_db")
    subprocess.run(["find", STATE, "-mindepth", "1", "-delete"], check=True)


def members(value, path=""):
    """Such as .rows[].user, for every member of a JSON value."""
    if isinstance(value, list):
        for item in value:
            yield from members(item, path + "[]")
    elif isinstance(value, dict):
        for name, item in value.items():
            yield f"{path}.{name}"
            yield from members(item, f"{path}.{name}")


class Survey:
    """`offers` is a set of lines, each naming something that the build has. `contents` is what it read, by label."""

    def __init__(self, samples):
        self.offers, self.contents = set(), {}
        shutil.copytree(samples, COPY)
        subprocess.run(["chown", "-R", "slurm:", COPY], check=True)
        self.help()
        self.settings()
        self.history_file()
        self.load_database()
        lab("use", f"env TZ=UTC {TALLYDBD} -D -s -v -n 1 -o DisableRollups=yes -o MetricsListen={METRICS}")
        self.tables()
        self.reports()
        self.requests()
        self.backup()
        self.upkeep()
        self.set_aside_record()
        self.archive()
        self.monitoring()
        self.ask("schema upgrade", "schema", "upgrade", "--utf8")
        if (COPY / "books").exists():  # from release 0.4.0 on
            self.space()
            self.journal()
            self.books()

    def status(self, label, *command):
        done = execute(*command)
        self.offers.add(f"exit status of {label}: {done.returncode}")
        if done.returncode and done.stderr:
            print(f"{label}: {done.stderr.strip()}", file=sys.stderr)
        return done.stdout

    def ask(self, label, *words, varying=None):
        """Notes tallyctl's status and JSON members. Given the members that are `varying`, notes the others' values."""
        result = json.loads(self.status(label, TALLYCTL, *words, "--json") or "{}")
        self.offers |= {f"JSON of {label}: {member}" for member in members(result)}
        if varying is not None:
            self.contents[label] = {name: value for name, value in result.items() if name not in varying}
        return result

    def ask_for_csv(self, label, *words):
        rows = list(csv.DictReader(io.StringIO(execute(TALLYCTL, *words, "--format", "csv").stdout)))
        self.offers |= {f"CSV column of {label}: {name}" for row in rows for name in row}
        self.contents[f"{label} as CSV"] = rows

    def help(self):
        flags = re.findall(r"^  (-\w)", self.status("tallydbd -h", TALLYDBD, "-h"), re.M)
        self.offers |= {f"flag of tallydbd: {flag}" for flag in flags}
        self.status("tallydbd -V", TALLYDBD, "-V")
        self.status("tallydbd with a bad flag", TALLYDBD, "-?")
        self.status("tallydbd with a bad setting", TALLYDBD, "-D", "-o", "DbdPort=many")
        self.status("tallyctl with a bad command", TALLYCTL, "nothing")
        commands = [[]]
        for words in commands:
            name, text = " ".join(["tallyctl", *words]), execute(TALLYCTL, *words, "--help").stdout
            self.offers.add(f"command: {name}")
            for spellings in re.findall(r"^  (-[-\w,]+)", text, re.M):
                self.offers |= {f"option of {name}: {option}" for option in spellings.split(",")}
            listed = text.partition("Subcommands:\n")[2].partition("\n\n")[0]
            commands += [[*words, word] for word in re.findall(r"^  (\w[-\w]*)", listed, re.M)]

    def settings(self):
        assert not accepts("NoSuchKey=1"), "an unknown key is accepted too, so this shows nothing"
        self.offers |= {f"setting: {line}" for line in (COPY / "settings.txt").read_text().split() if accepts(line)}

    def restore_state(self):
        subprocess.run(["cp", "-aT", COPY / "state", STATE], check=True)

    def history_file(self):
        lab("stop", "dbd")
        sql("drop database slurm_acct_db; create database slurm_acct_db")
        self.restore_state()
        log = Log()
        with daemon():
            log.expect("is empty")
            assert sql("show tables") == []
        self.ask("database accept-loss", "database", "accept-loss", varying=[])
        self.restore_state()

    def load_database(self):
        subprocess.run(CLIENT, input=gzip.decompress((COPY / "database.sql.gz").read_bytes()), check=True)
        self.status("tallydbd -u", TALLYDBD, "-u")

    def tables(self):
        columns = [name for name, *_ in sql("show columns from v100_job_tres")]
        self.offers |= {f"column of v100_job_tres: {name}" for name in columns}
        self.contents["view"] = [dict(zip(columns, row))
                                 for row in sql("select * from v100_job_tres order by job_db_inx, id_tres")]
        self.contents["purges"] = sql("select cluster, records, latest_end, rows_gone from tallydbd_purges order by 2")
        self.contents["sacct"] = lab("run", "env", "TZ=UTC", "sacct", "-anP", "-S2025-10-29", "-E2025-10-30",
                                     "-ojobid,jobname,account,state,start,end,alloctres").splitlines()

    def reports(self):
        priced = ["usage", "--by", "account,month", *RANGE, "--rates", COPY / "rates.csv"]
        for label, words in {"usage": REPORTS[0], "usage --rates": priced, "jobs": REPORTS[1]}.items():
            self.ask(label, *words, varying=["cursor"])
            self.ask_for_csv(label, *words)
        self.ask("jobs --after", "jobs", "--after", (COPY / "cursor").read_text().strip(), varying=["cursor"])
        purged = ["--from", f"@{OLD}", "--to", f"@{OLD + DAY}"]
        for command in "usage", "jobs":
            self.ask(f"{command} of purged jobs", command, *purged, varying=["cursor"])
        self.status("usage with a bad date", TALLYCTL, "usage", "--from", "soon")

    def requests(self):
        """Both ways: the release's tallyctl against this daemon, and this tallyctl against the release's daemon."""
        replies = answered_as_recorded(COPY / "requests.txt")
        with relay(lambda request, _: replies[request]):
            for number, words in enumerate(REPORTS, 1):
                self.ask(f"report {number} from the recorded reply", *words, "--port", RELAY_PORT, varying=[])

    def backup(self):
        self.ask("backup verify", "backup", "verify", COPY / "backup", varying=[])
        self.ask("restore", "restore", COPY / "backup", "--into", "slurm_copy", varying=["replay"])
        self.contents["restored jobs"] = sql("use slurm_copy;" + JOBS_IN_FULL.format("true"))
        self.ask("backup", "backup", FOLDER / "new-backup")
        with open(next(COPY.glob("backup/*/dump.sql.gz")), "ab") as dump:
            dump.write(b"damage")
        self.ask("backup verify of a damaged backup", "backup", "verify", COPY / "backup")

    def upkeep(self):
        self.offers |= {f"check of doctor: {check['check']}" for check in self.ask("doctor", "doctor")["checks"]}
        self.ask("schema status", "schema", "status")
        self.ask("purge", "purge", "--dry-run", "-o", "PurgeStepAfter=1day")
        # At its start the daemon moves the rollup's marks to the present, and DisableRollups leaves the month empty.
        eventually(lambda: sql(f"select 1 from v100_last_ran_table where monthly_rollup > {RECENT + DAY}"))
        self.ask("rollup backfill", "rollup", "backfill", *RANGE)
        self.ask("rollup verify", "rollup", "verify", *RANGE)
        sql(f"delete from v100_assoc_usage_hour_table where time_start >= {RECENT + DAY // 2};"
            f"delete from v100_usage_hour_table where time_start = {RECENT + DAY // 2}")
        self.ask("rollup status", "rollup", "status")
        self.ask("rollup verify of lost hours", "rollup", "verify", *RANGE)
        self.ask("orphans list", "orphans", "list", varying=[])
        self.ask("orphans repair", "orphans", "repair", "--without-controller")
        self.ask("orphans list after the repair", "orphans", "list", varying=[])
        for what in "man", "completion":
            assert "tallyctl" in self.status(f"generate {what}", TALLYCTL, "generate", what)

    def set_aside_record(self):
        self.ask("records list", "records", "list", varying=[])
        self.ask("records replay", "records", "replay", varying=[])
        self.contents["replayed job"] = sql(JOBS_IN_FULL.format("job_name = 'aside'"))

    def archive(self):
        for file in sorted(COPY.glob("archive/*")):
            lab("run", "sacctmgr", "-i", "archive", "load", f"file={file}")
        self.contents["archived jobs"] = sql(JOBS_IN_FULL.format(f"time_submit < {OLD + DAY}"))

    def monitoring(self):
        def get(path):
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{METRICS}{path}") as reply:
                self.offers.add(f"HTTP status of {path}: {reply.status}")
                return reply.read().decode()

        with controller.register() as link:
            link.call(wire.sized(wire.u16(4242)))  # for the count of refusals
            eventually(lambda: "tallydbd_orphaned_jobs{" in get("/metrics"))
        get("/livez")
        get("/readyz")
        text = get("/metrics")
        self.offers |= {f"metric: {name} is a {kind}" for name, kind in re.findall(r"^# TYPE (\S+) (\w+)", text, re.M)}
        for name, labels in re.findall(r"^(\w+)\{(.*)\}", text, re.M):
            self.offers |= {f"label of {name}: {label}" for label in re.findall(r'(\w+)="', labels)}

    def space(self):
        for command in "database size", "database compact --all", "rollup purge --no-archive -o PurgeStepAfter=1day":
            self.ask(" ".join(command.split()[:2]), *command.split())

    def journal(self):
        begin_anew()
        subprocess.run(["cp", "-aT", COPY / "books/state", STATE], check=True)
        self.ask("journal status", "journal", "status", varying=[])
        replay = self.ask("restore --replay", "restore", COPY / "books/backup", "--replay")["replay"]
        self.contents["replay"] = {name: replay[name] for name in ("done", "records", "changes", "gaps")}
        self.ask("journal drain", "journal", "drain")
        self.contents["jobs from the journal"] = sql(JOBS_IN_FULL.format("true"))
        self.contents["limits"] = sql("select acct, user, grp_jobs from v100_assoc_table order by id_assoc")

    def books(self):
        shutil.copy(COPY / "books/rates.toml", FOLDER / "etc")
        lab("use", f"env TZ=UTC {TALLYDBD} -D -o DisableRollups=yes")
        answered_as_recorded(COPY / "books/requests.txt")
        for label, command in BILLING.items():
            self.ask(label, *command.split(), varying=[])
            self.ask_for_csv(label, *command.split())
        for label, command in REPEATS.items():
            self.ask(label, *command.split())
        self.ask("budget enforce --off", "budget", "enforce", "--off", varying=[])


def answered_as_recorded(file):
    """Sends the daemon the requests in the file. Returns the recorded reply to each."""
    replies = dict(map(bytes.fromhex, line.split()) for line in file.read_text().splitlines())

    def timeless(reply):  # a page of jobs begins with the time for the cursor
        return reply[:4] + reply[12:] if wire.kind_of(reply) == GOT_JOB_PAGE else reply

    with wire.Connection(wire.greeting("v100")) as link:
        for request, reply in replies.items():
            assert timeless(link.call(wire.sized(request))) == timeless(reply), \
                f"another reply to request {wire.kind_of(request)} of {file}"
    return replies


def accepts(setting):
    return execute(TALLYCTL, "records", "list", "-o", setting).returncode == 0

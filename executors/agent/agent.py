"""Runs modules and programs on a host, for as long as its standard input is open.

It needs only the standard library of Python 3.7. Each request and reply is one line of JSON with an `id`.
"""

from __future__ import annotations

import atexit
import base64
import contextlib
import gc
import glob
import grp
import hashlib
import importlib
import importlib.machinery
import importlib.util
import inspect
import io
import json
import locale
import os
import pwd
import re
import runpy
import select
import shutil
import signal
import site
import stat
import subprocess
import sys
import tempfile
import time
import traceback
import types
import zipfile
from typing import Any, Callable, ClassVar

CHUNK = 1 << 20
# How long to read on after a program has exited, while something that it left behind holds its output open.
GRACE_SECONDS = 1.0
# The agent has no descriptor above those that `select` can watch.
SELECT_LIMIT = 1024


ALWAYS_NEEDED = [
    "basic",
    "_internal._ansiballz._loader",
    "_internal._json._profiles._module_legacy_c2m",
    "_internal._json._profiles._module_legacy_m2c",
]


class Job:
    """A running child, whose output is passed on as it comes."""

    def __init__(self, pid: int, pipes: dict[int, str], poll: Callable[[], int | None]) -> None:
        self.pid = pid
        self.pipes = pipes
        self.poll = poll
        self.code: int | None = None
        self.exited_at = 0.0

    def is_over(self) -> bool:
        if self.code is None:
            self.code = self.poll()
            self.exited_at = time.monotonic()
        return self.code is not None and (not self.pipes or time.monotonic() - self.exited_at > GRACE_SECONDS)

    def stop(self) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.pid, signal.SIGTERM)


def preload(names: list[str]) -> None:
    """Imports these once, for all forks. Imports leave little to collect."""
    gc.disable()
    for name in names:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    gc.freeze()
    gc.enable()


def skip_source_lines() -> None:
    """From 2.19 each deprecation asks who called, and `inspect` would read the source of every frame to say so."""

    def stack() -> list[Any]:
        walked = traceback.walk_stack(sys._getframe(1))
        return [
            inspect.FrameInfo(frame, frame.f_code.co_filename, line, frame.f_code.co_name, None, None)
            for frame, line in walked
        ]

    asker = sys.modules.get("ansible.module_utils._internal._stack")
    if asker and hasattr(asker, "_inspect"):
        vars(asker)["_inspect"] = types.SimpleNamespace(**{**vars(inspect), "stack": stack})


def fill_caches() -> None:
    """Every module sets the locale and searches its result for secrets, which is slow only the first time."""
    with contextlib.suppress(Exception):
        locale.setlocale(locale.LC_ALL, "")
    with contextlib.suppress(Exception):
        sample = {"": [None, True, 1, 1.0, "", b"", (), {""}]}
        sys.modules["ansible.module_utils.common.parameters"].remove_values(sample, [])


def touch_common_code() -> None:
    """A fork copies each page as it first uses it. A waiting one can do that while the task before it still runs."""
    # The samples mean nothing. They only lead through the code that modules share.
    fill_caches()
    json.loads(json.dumps({"a": [1]}))
    re.compile(r"^\s*(?P<a>[#;]?a)\s*(=|$).*")
    traceback.format_stack()
    with contextlib.suppress(Exception):
        spec = {"a": {"type": "path"}, "b": {"type": "bool", "default": False}, "c": {"choices": ["c"]}}
        sys.modules["ansible.module_utils.common.arg_spec"].ArgumentSpecValidator(spec).validate({"a": "a", "c": "c"})


class ReadLoader(importlib.machinery.SourceFileLoader):
    """Holds a file's code, which each fork still runs for itself."""

    def __init__(self, name: str, path: str) -> None:
        super().__init__(name, path)
        self._code = super().get_code(name)

    def get_code(self, _name: str) -> types.CodeType | None:
        return self._code


class Tree:
    """A folder of unpacked bundles. They have most of their files in common, so each is written once."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._sources: dict[str, bytes] = {}
        self._members: set[str] = set()

    def add(self, archive: zipfile.ZipFile) -> bool:
        """Refuses a bundle that has another file under a known name, as two roles may."""
        sources = {name: archive.read(name) for name in archive.namelist() if name.endswith(".py")}
        if any(self._sources.get(name, text) != text for name, text in sources.items()):
            return False
        archive.extractall(self.folder, set(archive.namelist()) - self._members)
        self._members.update(archive.namelist())
        self._sources.update(sources)
        importlib.invalidate_caches()
        return True


class Bundle:
    """An unpacked module with its module_utils. What its first run imported is made ready for the later ones."""

    # The packages that were imported from the first bundle, each with its place in any other.
    packages: ClassVar[list[tuple[types.ModuleType, str]]] = []

    def __init__(self, name: str, folder: str) -> None:
        self.folder = folder
        self._notes = os.path.join(folder, f"{name}.json")
        self._specs: dict[str, Any] = {}

    def preload_common(self) -> None:
        sys.path.insert(0, self.folder)
        preload(["ansible.module_utils." + each for each in ALWAYS_NEEDED])
        sys.path.remove(self.folder)
        skip_source_lines()
        fill_caches()
        for name, package in sys.modules.items():
            if name.partition(".")[0] == "ansible" and hasattr(package, "__path__"):
                Bundle.packages.append((package, name.replace(".", "/")))

    def learn_imports(self) -> None:
        if self._specs or not os.path.exists(self._notes):
            return
        with open(self._notes) as file:
            standard, own = json.load(file)
        for name, path in own.items():
            self._specs[name] = importlib.util.spec_from_file_location(name, path, loader=ReadLoader(name, path))
        preload(standard)

    def find_spec(self, name: str, *_where: Any) -> Any:
        return self._specs.get(name)

    def enter(self, main: str) -> None:
        """In a fork, makes imports come from here."""
        if not self._specs:
            atexit.register(self._note_imports, main, set(sys.modules))
            # This fork may be older than the bundle.
            importlib.invalidate_caches()
        sys.path.insert(0, self.folder)
        sys.meta_path.insert(0, self)
        for package, place in Bundle.packages:
            package.__path__ = [f"{self.folder}/{place}"]

    def _note_imports(self, main: str, before: set[str]) -> None:
        """Another library is not preloaded: a task may yet install or upgrade it."""
        new = [name for name in sys.modules if name not in before]
        standard = [name for name in new if name.partition(".")[0] in getattr(sys, "stdlib_module_names", ())]
        places = {name: os.path.join(self.folder, *name.split(".")) for name in [*new, main]}
        files = [(name, place + end) for name, place in places.items() for end in (".py", "/__init__.py")]
        with open(f"{self._notes}.{os.getpid()}", "w") as file:
            json.dump([standard, {name: path for name, path in files if os.path.isfile(path)}], file)
        os.replace(file.name, self._notes)


# By name. A fork that was made before a bundle arrived does not find it here.
BUNDLES: dict[str, Bundle] = {}


def run_as_main(bundle: str, folder: str, main: str, arguments: str, env: dict[str, str]) -> None:
    os.environ.update(env)
    tempfile.tempdir = None
    # An earlier task may have installed the user's first library.
    if site.ENABLE_USER_SITE and site.USER_SITE and site.USER_SITE not in sys.path:
        site.addusersitepackages(None)
    (BUNDLES.get(bundle) or Bundle(bundle, folder)).enter(main)
    params = ('{"ANSIBLE_MODULE_ARGS": ' + arguments + "}").encode()
    if os.path.exists(os.path.join(folder, "ansible/module_utils/_internal/_ansiballz/_loader.py")):
        loader = importlib.import_module("ansible.module_utils._internal._ansiballz._loader")
        loader.run_module(json_params=params, profile="legacy", module_fqn=main, modlib_path=folder, extensions={})
    vars(importlib.import_module("ansible.module_utils.basic"))["_ANSIBLE_ARGS"] = params
    runpy.run_module(main, {"_module_fqn": main, "_modlib_path": folder}, "__main__", alter_sys=True)


def run_to_the_end(work: Callable[[], None]) -> int:
    """As the interpreter would end a script, since a fork must not unwind into the agent's own code."""
    code = 0
    try:
        work()
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
        code = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return code


class ModuleFork(Job):
    """A fork that waits to be told which module to run."""

    def __init__(self) -> None:
        (order_end, self._order), (out, out_end), (err, err_end), (status, status_end) = (os.pipe() for _ in range(4))
        pid = os.fork()
        if pid == 0:
            try:
                self._work(order_end, out_end, err_end, status_end)
            finally:
                os._exit(1)
        for end in (order_end, out_end, err_end, status_end):
            os.close(end)
        self._exit_code: int | None = None
        super().__init__(pid, {out: "stdout", err: "stderr", status: "status"}, self.reap)

    def start(self, **order: Any) -> None:
        with open(self._order, "w") as pipe:
            json.dump(order, pipe)

    def reap(self) -> int | None:
        if self._exit_code is None:
            done, status = os.waitpid(self.pid, os.WNOHANG)
            if done:
                self._exit_code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        return self._exit_code

    @staticmethod
    def _work(order: int, out: int, err: int, status: int) -> None:
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        for target, source in enumerate((out, err, order, status), start=1):
            os.dup2(source, target, inheritable=target < 3)
        # A daemon that the module starts must not hold the connection open.
        os.closerange(5, SELECT_LIMIT)
        touch_common_code()
        with open(3) as pipe:
            params = json.load(pipe)
        pid = os.getpid()
        code = run_to_the_end(lambda: run_as_main(**params))
        # Tearing a process down takes a good part of a small module's time, and need not be waited for.
        if os.getpid() == pid:
            os.write(4, str(code).encode())
            os.closerange(1, 5)
        os._exit(code)


def account(find: Callable[[int], Any], number: int) -> str:
    try:
        return str(find(number)[0])
    except KeyError:
        return str(number)


class Agent:
    """Its methods without an underscore are the requests."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._jobs: dict[int, Job] = {}
        self._uploads = 0
        self._trees: list[Tree] = []
        self._spare: ModuleFork | None = None
        self._unreaped: list[ModuleFork] = []
        self._output = os.fdopen(os.dup(1), "wb")
        self._input = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def hello(self) -> dict[str, Any]:
        return {"env": dict(os.environ), "python": sys.executable}

    def load(self, name: str, data: str) -> None:
        archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(data)))
        new = Tree(os.path.join(self._folder, name))
        tree = next(each for each in [*self._trees, new] if each.add(archive))
        if tree is new:
            self._trees.append(new)
        BUNDLES[name] = Bundle(name, tree.folder)
        if "ansible" not in sys.modules:
            BUNDLES[name].preload_common()

    def module(self, bundle: str, main: str, arguments: str, env: dict[str, str]) -> Job:
        fork = self._spare or ModuleFork()
        fork.start(bundle=bundle, folder=BUNDLES[bundle].folder, main=main, arguments=arguments, env=env)
        # The next fork is made while this one works.
        BUNDLES[bundle].learn_imports()
        self._spare = ModuleFork()
        self._unreaped.append(fork)
        return fork

    def execute(self, argv: list[str], env: dict[str, str], cwd: str | None, data: str) -> Job:
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        try:
            with tempfile.TemporaryFile(dir=self._folder) if data else open(os.devnull, "w+b") as stdin:
                stdin.write(base64.b64decode(data))
                stdin.seek(0)
                whole = {**os.environ, **env}
                child = subprocess.Popen(
                    argv, stdin=stdin, stdout=out_end, stderr=err_end, env=whole, cwd=cwd, start_new_session=True
                )
        except Exception:
            os.close(out)
            os.close(err)
            raise
        finally:
            os.close(out_end)
            os.close(err_end)
        return Job(child.pid, {out: "stdout", err: "stderr"}, child.poll)

    def cancel(self, job: int) -> None:
        if job in self._jobs:
            self._jobs[job].stop()

    def matches(self, pattern: str, cwd: str) -> bool:
        return bool(glob.glob(os.path.join(glob.escape(cwd), pattern)))

    def probe(self, path: str, follow: bool) -> dict[str, Any] | None:
        try:
            stats = os.stat(path, follow_symlinks=follow)
        except (FileNotFoundError, NotADirectoryError):
            return None
        checksum = hashlib.sha1()
        is_file = stat.S_ISREG(stats.st_mode)
        is_readable = is_file and os.access(path, os.R_OK)
        if is_readable:
            with open(path, "rb") as file:
                for chunk in iter(lambda: file.read(CHUNK), b""):
                    checksum.update(chunk)
        return {
            "type": "directory" if os.path.isdir(path) else "file" if is_file else "other",
            "checksum": checksum.hexdigest() if is_readable else None,
            "mode": stat.S_IMODE(stats.st_mode),
            "size": stats.st_size,
            "uid": stats.st_uid,
            "gid": stats.st_gid,
            "owner": account(pwd.getpwuid, stats.st_uid),
            "group": account(grp.getgrgid, stats.st_gid),
        }

    def put(self, path: str | None, data: str) -> str:
        """Adds to a temporary file, or starts one."""
        if path is None:
            self._uploads += 1
            path = os.path.join(self._folder, f"upload-{self._uploads}")
        with open(path, "ab") as file:
            file.write(base64.b64decode(data))
        return path

    def discard(self, path: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(self._folder, os.path.basename(path)))

    def get(self, path: str, offset: int) -> str:
        with open(path, "rb") as file:
            file.seek(offset)
            return base64.b64encode(file.read(CHUNK)).decode()

    def _send(self, **message: Any) -> None:
        self._output.write(json.dumps(message).encode() + b"\n")
        self._output.flush()

    def _pipes(self) -> dict[int, int]:
        return {pipe: number for number, job in self._jobs.items() for pipe in job.pipes}

    def _handle(self, line: bytes) -> None:
        request = json.loads(line)
        try:
            result = getattr(self, request["method"])(**request["params"])
        except Exception as error:
            self._send(id=request["id"], error=str(error), errno=getattr(error, "errno", None))
            return
        if isinstance(result, Job):
            self._jobs[request["id"]] = result
        else:
            self._send(id=request["id"], result=result)

    def _pass_on(self, number: int, pipe: int) -> None:
        pipes = self._jobs[number].pipes
        data = os.read(pipe, CHUNK)
        if data and pipes[pipe] == "status":
            self._jobs[number].code, self._jobs[number].exited_at = int(data), time.monotonic()
        elif data:
            self._send(id=number, stream=pipes[pipe], data=base64.b64encode(data).decode())
        else:
            os.close(pipe)
            del pipes[pipe]

    def _finish_jobs(self) -> None:
        self._unreaped = [fork for fork in self._unreaped if fork.reap() is None]
        for number, job in list(self._jobs.items()):
            if job.is_over():
                for pipe in self._jobs.pop(number).pipes:
                    os.close(pipe)
                self._send(id=number, result=job.code)

    def _serve(self) -> None:
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        unread = bytearray()
        self._output.write(b"runbook-agent-ready\n")
        self._output.flush()
        try:
            while True:
                pipes = self._pipes()
                is_in_grace = any(job.code is not None for job in self._jobs.values())
                ready, _, _ = select.select([self._input, woken, *pipes], [], [], 0.1 if is_in_grace else None)
                for pipe in set(ready) & set(pipes):
                    self._pass_on(pipes[pipe], pipe)
                if woken in ready:
                    os.read(woken, CHUNK)
                self._finish_jobs()
                if self._input in ready:
                    data = os.read(self._input, CHUNK)
                    if not data:
                        return
                    unread += data
                    if b"\n" in data:
                        *lines, unread = unread.split(b"\n")
                        for line in lines:
                            self._handle(bytes(line))
        finally:
            for job in self._jobs.values():
                job.stop()


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    folder = tempfile.mkdtemp(prefix="runbook-")
    try:
        Agent(folder)._serve()
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


main()

"""Times `mstlink serve` over the loopback address, and loads it with many clients."""

from __future__ import annotations

import json
import socket
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from http.client import HTTPConnection
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlencode

import psutil

import mstlink
from mstlink.bench.origin import model_name
from mstlink.bench.process import MSTLINK, machine, measure
from mstlink.corpora.errors import MstlinkError, counted
from mstlink.corpora.io.lines import numbered_lines
from mstlink.reports.report import Report, Table

# The texts that the many clients send, in paragraphs. The last is a request of medium size.
_LOAD_PARAGRAPHS = (1, 1, 1, 1, 2, 2, 3, 3, 5, 8, 13, 150)
_HANG_UP_EVERY = 10
_MEMORY_SAMPLES = 6


class _Request(NamedTuple):
    path: str
    body: bytes | None = None
    content_type: str = "application/json"

    @classmethod
    def process(cls, text: str) -> _Request:
        form = urlencode({"tokenizer": "", "tagger": "", "parser": "", "data": text})
        return cls("/process", form.encode(), "application/x-www-form-urlencoded")

    @classmethod
    def parse(cls, text: str) -> _Request:
        return cls("/parse", json.dumps({"text": text}).encode())


@dataclass(frozen=True)
class _Server:
    process: psutil.Process
    port: int

    def connect(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port))

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    def holdings(self) -> dict[str, float]:
        """What it has in use, once it is idle or has had a minute to become so."""
        deadline = time.monotonic() + 60
        with self.connect() as connection:
            while True:
                waiting = json.loads(_ask(connection, _Request("/health")))["waiting"]
                time.sleep(0.2)
                if not waiting or time.monotonic() > deadline:
                    return {
                        "requests waiting": waiting,
                        "open files and sockets": self.process.num_fds(),
                        "threads": self.process.num_threads(),
                    }

    def hang_up(self, request: _Request, share: float) -> None:
        """Sends this share of the request's body, and leaves."""
        body = request.body or b""
        head = (
            f"POST {request.path} HTTP/1.1\r\nHost: localhost\r\n"
            f"Content-Type: {request.content_type}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with socket.create_connection(("127.0.0.1", self.port)) as client:
            client.sendall(head.encode() + body[: int(share * len(body))])
            time.sleep(0.02)


def _ask(connection: HTTPConnection, request: _Request) -> bytes:
    method = "GET" if request.body is None else "POST"
    connection.request(method, request.path, request.body, {"Content-Type": request.content_type})
    response = connection.getresponse()
    answer = response.read()
    if response.status != 200:
        raise MstlinkError(f"{request.path} answered {response.status}: {answer.decode()}")
    return answer


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@dataclass(frozen=True)
class ServerBenchmark:
    corpus: Sequence[Path]
    model: Path
    requests: int
    size: int
    rounds: int
    clients: int
    seconds: int

    @cached_property
    def _pipeline(self) -> mstlink.Pipeline:
        return mstlink.load(self.model)

    @cached_property
    def _paragraphs(self) -> list[str]:
        """An equal share of `size` bytes from each file, which is repeated if it is too short."""
        paragraphs = []
        for file in self.corpus:
            left = self.size // len(self.corpus)
            for line in cycle(line for _, line in numbered_lines(file) if line.strip()):
                paragraphs.append(line + "\n\n")
                left -= len(paragraphs[-1].encode())
                if left <= 0:
                    break
        return paragraphs

    @cached_property
    def _sentences(self) -> list[str]:
        sample = "".join(self._paragraphs[:: len(self._paragraphs) // 200 + 1])
        return [sentence.text for sentence in self._pipeline.parse(sample)]

    def _command(self, name: str, *arguments: object) -> list[str]:
        return list(map(str, [*MSTLINK, name, "-m", self.model, *arguments]))

    @contextmanager
    def _serving(self) -> Iterator[_Server]:
        # A client that has hung up may be counted for a moment longer, beside its next request.
        command = self._command("serve", "--port", 0, "--max-waiting", 2 * self.clients + 1)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                port = process.stdout.readline().rpartition(":")[2]
                if not port:
                    raise MstlinkError("The server did not start. See its message above.")
                yield _Server(psutil.Process(process.pid), int(port))
            finally:
                process.terminate()

    def _latency(self, server: _Server) -> dict[str, dict[str, float]]:
        """In milliseconds. The calls take turns, so that any noise falls on all alike."""
        times: dict[str, list[float]] = {}
        cpu_times: dict[str, list[float]] = {}
        with server.connect() as connection:
            for text in islice(cycle(self._sentences), self.requests):
                calls: dict[str, Callable[[], object]] = {
                    "python": partial(self._pipeline.parse_to_conllu, text),
                    "empty": partial(_ask, connection, _Request("/health")),
                    "/process": partial(_ask, connection, _Request.process(text)),
                    "/parse": partial(_ask, connection, _Request.parse(text)),
                }
                for name, call in calls.items():
                    server_before, client_before = server.cpu_seconds(), time.process_time()
                    times.setdefault(name, []).append(1000 * _seconds(call))
                    used = time.process_time() - client_before
                    used += server.cpu_seconds() - server_before
                    cpu_times.setdefault(name, []).append(1000 * used)
        return {
            "median": {name: median(values) for name, values in times.items()},
            # The system counts the server's time in coarse ticks, so only a mean is of use.
            "mean_cpu": {name: mean(values) for name, values in cpu_times.items()},
        }

    def _large(self, server: _Server, folder: Path) -> dict[str, Any]:
        """Median seconds, by the clock and of the CPU. The command's start-up is taken off."""
        text = "".join(self._paragraphs)
        (folder / "large").write_text(text, "utf-8")
        (folder / "small").write_text(self._sentences[0], "utf-8")
        runs: dict[str, list[tuple[float, float]]] = {}
        for _ in range(self.rounds):
            whole, start_up = (
                measure(self._command("parse", "--format", "text", folder / name))
                for name in ("large", "small")
            )
            clock = whole["seconds"] - start_up["seconds"]
            cpu = whole["cpu_seconds"] - start_up["cpu_seconds"]
            runs.setdefault("mstlink parse", []).append((clock, cpu))
            for request in (_Request.process(text), _Request.parse(text)):
                with server.connect() as connection:
                    before = server.cpu_seconds()
                    clock = _seconds(partial(_ask, connection, request))
                    runs.setdefault(request.path, []).append((clock, server.cpu_seconds() - before))
        tokenised = self._pipeline.parse_lazily(text, until="tokenizer")
        return {
            "words": sum(map(len, tokenised)),
            "seconds": {name: median(clock for clock, _ in run) for name, run in runs.items()},
            "cpu_seconds": {name: median(cpu for _, cpu in run) for name, run in runs.items()},
        }

    def _beside_large(self, server: _Server) -> dict[str, float]:
        """Milliseconds for one-sentence requests while a large one is parsed."""
        times: list[float] = []
        with ThreadPoolExecutor(1) as pool, server.connect() as one, server.connect() as other:
            large = pool.submit(_ask, other, _Request.process("".join(self._paragraphs)))
            for text in cycle(self._sentences):
                times.append(1000 * _seconds(partial(_ask, one, _Request.process(text))))
                if large.done() and len(times) > 1:
                    break
                time.sleep(0.02)
            large.result()
        p99 = quantiles(times, n=100, method="inclusive")[-1]
        return {"requests": len(times), "median": median(times), "p99": p99}

    def _load(self, server: _Server) -> dict[str, Any]:
        cases = []
        for index, count in enumerate(_LOAD_PARAGRAPHS):
            first = index * len(self._paragraphs) // (len(_LOAD_PARAGRAPHS) + 1)
            text = "".join(self._paragraphs[first : first + count])
            expected = BytesIO()
            self._pipeline.write_parsed(BytesIO(text.encode()), expected, format="text")
            cases.append((_Request.process(text), expected.getvalue().decode()))
        large = _Request.process("".join(self._paragraphs))
        with server.connect() as connection:  # starts every thread that the load will use
            for request, _ in cases:
                _ask(connection, request)
        server.hang_up(large, 1)
        before = server.holdings()
        deadline = time.monotonic() + self.seconds

        def client(number: int) -> Counter[str]:
            counts: Counter[str] = Counter()
            with server.connect() as connection:
                for turn, (request, expected) in islice(enumerate(cycle(cases)), number, None):
                    if time.monotonic() > deadline:
                        break
                    if turn % _HANG_UP_EVERY == 0:  # while sending, or while waiting
                        hang_ups = turn // _HANG_UP_EVERY + number
                        share = 0.5 if hang_ups % 2 else 1
                        server.hang_up(large if hang_ups % 25 == 0 else request, share)
                        counts["hang-ups"] += 1
                    result = json.loads(_ask(connection, request))["result"]
                    counts["equal" if result == expected else "different"] += 1
            return counts

        with ThreadPoolExecutor(self.clients) as pool:
            results = pool.map(client, range(self.clients))
            memory = []
            for _ in range(_MEMORY_SAMPLES):
                time.sleep(self.seconds / _MEMORY_SAMPLES)
                memory.append(server.process.memory_info().rss / 1e6)
            counts = sum(results, Counter[str]())
        outcomes = {name: counts[name] for name in ("equal", "different", "hang-ups")}
        return {**outcomes, "mb": memory, "before": before, "after": server.holdings()}

    def report(self) -> Report:
        with TemporaryDirectory() as folder, self._serving() as server:
            data: dict[str, Any] = {
                "latency": self._latency(server),
                "large": self._large(server, Path(folder)),
                "beside": self._beside_large(server),
            }
        with (
            self._serving() as server
        ):  # a new one, whose memory the large requests have not raised
            data["load"] = self._load(server)
        blocks = [
            f"The server has --jobs 1 and {model_name(self.model)}."
            " Its clients are Python's http.client, on the same machine. "
            f"Machine: {machine()}, with a load average of {psutil.getloadavg()[1]:.1f}.",
            *self._latency_blocks(data["latency"], data["beside"]),
            *self._large_blocks(data["large"]),
            *self._load_blocks(data["load"]),
        ]
        return Report("serve", "The server", blocks, data)

    def _latency_blocks(
        self, latency: dict[str, dict[str, float]], beside: dict[str, float]
    ) -> list[str | Table]:
        titles = {"python": "parse_to_conllu, in Python", "empty": "an empty request, to /health"}
        rows = []
        for name in latency["median"]:
            row: list[object] = [titles.get(name, name)]
            for ms in latency.values():
                row += [ms[name], None if name in titles else ms[name] - ms["python"] - ms["empty"]]
            rows.append(row)
        return [
            Table("One sentence", ["Call", "median ms", "excess", "mean CPU ms", "excess"], rows),
            f"Each call was made {self.requests:,} times, in turns, on one open connection and on "
            "sentences of the corpus. The excess is a request's time less that of the first two "
            "calls together. CPU time is the client's and the server's.",
            f"While a large request was being parsed, {beside['requests']:,} one-sentence requests "
            f"took a median of {beside['median']:.1f} ms, and 99% of them took at most "
            f"{beside['p99']:.0f} ms.",
        ]

    def _large_blocks(self, large: dict[str, Any]) -> list[str | Table]:
        rows = []
        for name in large["seconds"]:
            row = [name]
            for times in (large["seconds"], large["cpu_seconds"]):
                seconds = max(times[name], 1e-3)
                row += [round(large["words"] / seconds), times["mstlink parse"] / seconds]
            rows.append(row)
        columns = ["Call", "words/s", "ratio", "words a CPU second", "ratio"]
        return [
            Table("A large request", columns, rows),
            f"The text has {self.size / 1e6:g} MB and {large['words']:,} words. Each figure is the "
            f"median of {counted(self.rounds, 'round')}. A request is timed from its first byte "
            "to the last of its answer. The command's start-up is not counted.",
        ]

    def _load_blocks(self, load: dict[str, Any]) -> list[str | Table]:
        rows = [[name, count, load["after"][name]] for name, count in load["before"].items()]
        return [
            Table(f"{self.clients} clients at once", ["The server's", "before", "after"], rows),
            f"For {self.seconds} seconds the clients sent /process texts of from 1 to "
            f"{max(_LOAD_PARAGRAPHS)} paragraphs. Of the answers, {load['equal']:,} were byte for "
            f"byte the output of write_parsed, which is all that mstlink parse calls, "
            f"and {load['different']:,} were not. In between, "
            f"the clients hung up on {load['hang-ups']:,} other requests, large ones among them: "
            "half in mid-body, and half once all was sent.",
            f"The server's resident memory, every {self.seconds / _MEMORY_SAMPLES:.3g} seconds, "
            f"was {', '.join(f'{mb:.0f}' for mb in load['mb'])} MB.",
        ]

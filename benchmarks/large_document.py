"""Compares the time and the memory that a PDF of 500 pages takes with one of 50: python -m benchmarks.large_document"""

import threading
import time
from contextlib import suppress

import psutil

from benchmarks.conversation import DATA
from tests.support.documents import give, pdf_of
from tests.support.servers import running_servers
from tests.support.stack import STEADY, Stack

_CHARACTERS_A_PAGE = 2000


def memory_of(stack):
    total = 0
    for process in (psutil.Process(each.pid) for each in stack.processes.values()):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += each.memory_info().rss
    return total / 2**20


def measure(stack, pages):
    text = (
        " ".join((DATA / "conversation.txt").read_text("utf-8").split()).encode("latin-1", "ignore").decode("latin-1")
    )
    content = pdf_of(*(f"Page {n}. {(text * 3)[n * 7 % len(text) :][:_CHARACTERS_A_PAGE]}" for n in range(pages)))
    peaks, done = [memory_of(stack)], threading.Event()

    def watch():
        while not done.wait(0.1):
            peaks.append(memory_of(stack))

    (watcher := threading.Thread(target=watch)).start()
    user, started = stack.new_user(), time.perf_counter()
    assert give(user, content, seconds=3600)["status"] == "done"
    read = time.perf_counter()
    done.set()
    watcher.join()
    user.get("/recall", q="how was the week at work?", kind="document")
    print(f"{pages} pages: {read - started:.1f} s; a search {time.perf_counter() - read:.1f} s; ", end="")
    print(f"{peaks[0]:.0f} MB before, {max(peaks):.0f} MB at most")


if __name__ == "__main__":
    with running_servers() as servers, Stack(servers, STEADY) as stack:
        for pages in (2, 50, 500):
            measure(stack, pages)
